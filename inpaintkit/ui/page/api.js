/** A refusal is thrown as an error with the server's words and its status. */
export async function request(address, options) {
  const response = await fetch(address, options).catch((error) => {
    if (error.name === "AbortError") throw error;
    throw new Error("inpaintkit does not answer. See whether it still runs in its terminal.");
  });
  if (!response.ok) throw Object.assign(new Error(await response.text()), { status: response.status });
  return response;
}

export async function order(key, body) {
  return (await request(`pictures/${key}`, { method: "POST", body: JSON.stringify(body) })).json();
}

/** The models, finders, domains and file endings that are installed. */
export const choices = await (await request("choices")).json();
