// Tell the user something, or ask.

import { $, element } from "./dom.js";

export function say(text) {
  $("#status").textContent = $("#status").title = text;
}

export function complain(text) {
  $("#error p").textContent = text;
  $("#error").hidden = !text;
}

/** Resolves to the chosen one of `answers`, of which the first is the default; or to "" if the user backs out. */
export function ask(question, answers, { typed = false } = {}) {
  const dialog = $("#question");
  const input = dialog.querySelector("input");
  $("#asked").textContent = question;
  Object.assign(input, { hidden: !typed, disabled: !typed, value: "" });
  const buttons = answers.map((value, index) => element("button", { value, className: index ? "" : "primary" }, value));
  dialog.querySelector(".group").replaceChildren(...buttons, element("button", { formNoValidate: true }, "Cancel"));
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.onclose = () => resolve(typed && dialog.returnValue ? input.value : dialog.returnValue);
  });
}

$("#error button").addEventListener("click", () => complain(""));
// Every order is a promise, so this is the one place where a refusal is shown.
addEventListener("unhandledrejection", (event) => {
  event.preventDefault();
  if (event.reason.name !== "AbortError") complain(event.reason.message);
});
