// Open, show and close pictures. The address holds the picture's key, so a reload finds it again.

import { choices, request } from "./api.js";
import { $, element } from "./dom.js";
import { change, editor, storedView } from "./editor.js";
import { download } from "./jobs.js";
import { ask, complain, say } from "./notices.js";
import { Picture } from "./picture.js";
import { repaint, screen } from "./stage.js";
import { Tiles } from "./tiles.js";
import { View } from "./view.js";

const WANTS_CHANNEL = 409;
const GONE = 404;
const REMEMBERED = "picture:";

export async function open(files) {
  if (!files.length || editor.opening || $("#question").open) return;
  // A companion's name is its file's, and more.
  const [first, ...others] = [...files].sort((one, other) => one.name.length - other.name.length);
  if (others.some((file) => !file.name.startsWith(`${first.name}.`))) {
    throw new Error("Open one picture at a time, with any companion files. Another picture can have its own tab.");
  }
  if ([...files].reduce((sum, file) => sum + file.size, 0) > choices.largest) {
    throw new Error(`${first.name} is larger than the ${choices.largest / 1e9} GB that the page takes.`);
  }
  if (!(await mayLeave())) return;
  const [left, edition] = [editor.picture, editor.picture?.state.edition];
  const key = await upload([first, ...others]);
  if (!key) return;
  await show(key);
  // A picture that was worked on during the upload stays on the start page.
  if (left && left.state.edition === edition) await discard(left.key);
}

export async function close() {
  if (!(await mayLeave())) return;
  await discard(editor.picture.key);
  await show("");
}

async function mayLeave() {
  const { picture } = editor;
  await picture?.send("look").catch(() => {});
  if (!picture || !(picture.state.unsaved || picture.marked || picture.state.job)) return true;
  const question = `${picture.state.name} has work that is not downloaded.`;
  const answer = await ask(question, ["Download first", "Discard it"]);
  if (answer === "Download first") return download();
  return Boolean(answer);
}

async function upload(files, channel = "") {
  const body = new FormData();
  for (const file of files) body.append("file", file);
  body.append("channel", channel);
  const controller = new AbortController();
  complain("");
  change({ opening: { label: `Opening ${files[0].name}`, controller } });
  const answer = await request("pictures", { method: "POST", body, signal: controller.signal })
    .catch((error) => (error.status === WANTS_CHANNEL ? error : Promise.reject(error)))
    .finally(() => change({ opening: null }));
  if (answer.ok) return (await answer.json()).key;
  const typed = await ask(answer.message, ["Open"], { typed: true });
  return typed && upload(files, typed);
}

async function discard(key) {
  localStorage.removeItem(REMEMBERED + key);
  await request(`pictures/${key}`, { method: "DELETE" }).catch(() => {});
}

/** With no key, or one that the server does not know, show the start page. */
export async function show(key) {
  const picture = new Picture(key, () => change());
  try {
    if (key) await picture.send("look");
  } catch (error) {
    await show("");
    throw error;
  }
  history.replaceState(null, "", key ? `#${key}` : ".");
  if (!key) {
    change({ picture: null, view: null, tiles: null, stroke: null });
    say("");
    return listStillOpen();
  }
  const { name, size, gaps, outcome } = picture.state;
  const resumed = storedView(key);
  const view = Object.assign(new View(size, screen), resumed);
  if (!resumed)
    Object.assign(editor, { size: Math.max(1, Math.round((36 * devicePixelRatio) / view.scale)), domain: null });
  localStorage.setItem(REMEMBERED + key, name);
  change({ picture, view, tiles: new Tiles(picture, repaint), stroke: null });
  say(
    (!outcome.number && outcome.text) ||
      `${gaps ? "Press Fill gaps, or brush" : "Brush"} over what should go, then press Fill.`,
  );
}

/** Work in a tab that was closed is not lost. */
async function listStillOpen() {
  const items = [];
  for (const [entry, name] of Object.entries(localStorage).filter(([entry]) => entry.startsWith(REMEMBERED))) {
    const key = entry.slice(REMEMBERED.length);
    try {
      await new Picture(key, () => {}).send("look");
      items.push(element("li", { className: "group" }, "Still open:", element("a", { href: `#${key}` }, name)));
    } catch (error) {
      if (error.status === GONE) localStorage.removeItem(entry);
    }
  }
  $("#still-open").replaceChildren(...items);
}

$("#file").addEventListener("change", ({ target }) => {
  const files = [...target.files];
  target.value = ""; // or the same file could not be chosen twice
  open(files);
});
addEventListener("paste", (event) => open([...event.clipboardData.files]));
addEventListener("hashchange", () => show(location.hash.slice(1)));
for (const type of ["dragover", "dragleave", "drop"]) {
  addEventListener(type, (event) => {
    event.preventDefault();
    document.body.classList.toggle("dropping", type === "dragover");
    if (type === "drop") open([...event.dataTransfer.files]);
  });
}
