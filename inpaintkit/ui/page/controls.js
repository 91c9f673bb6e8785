// Keep the buttons, lists and labels in step with the editor.

import { choices } from "./api.js";
import { commands, isEnabled, perform, resizeBrush } from "./commands.js";
import { $, element } from "./dom.js";
import { change, editor, onChange } from "./editor.js";
import { complain, say } from "./notices.js";

const AUTOMATIC = "Automatic";
let shown = { picture: null };

function listChoices() {
  const models = [[null, "The default for this kind of file"], ...Object.entries(choices.model)];
  for (const [model, summary] of models) {
    const radio = element("input", { type: "radio", name: "model", checked: model === editor.model });
    radio.addEventListener("change", () => change({ model }));
    const words = [element("b", {}, model ?? AUTOMATIC), " ", element("span", { className: "dim" }, summary)];
    $("#model-list").append(element("label", {}, radio, ...words));
  }
  for (const [value, summary] of Object.entries(choices.domain)) {
    $("#domain").append(element("option", { value }, `${value}: ${summary}`));
  }
  for (const [value, title] of Object.entries(choices.finder)) {
    const button = element("button", { type: "button", value, title }, `Find defects in ${value}`);
    button.dataset.command = "find";
    $("#finders").append(button);
  }
  $("#suffixes").textContent = choices.suffixes.join(" ");
}

function updateButtons() {
  for (const button of document.querySelectorAll("[data-command]")) {
    const name = button.dataset.command;
    button.disabled = !isEnabled(name);
    if (commands[name].pressed) button.ariaPressed = commands[name].pressed();
  }
  $("[data-command=gaps]").hidden = !isEnabled("gaps");
  $("#size").value = Math.log2(editor.size);
  $("#pixels").value = `${editor.size} px`;
  $("#model-name").textContent = editor.model ?? AUTOMATIC;
  $("#domain").value = editor.domain ?? "";
  $("#at-once").checked = editor.atOnce;
}

function updateLabels() {
  const { picture, view, original, opening } = editor;
  const state = picture?.state;
  document.title = state ? `${state.unsaved ? "• " : ""}${state.name} – inpaintkit` : "inpaintkit";
  $("#facts").textContent = state ? `${state.name}, ${state.size.join(" × ")}, ${state.type}` : "";
  $("#zoom").value = view ? `${(100 * view.scale).toFixed(view.scale < 0.1 ? 1 : 0)}%` : "";
  $("#start").hidden = Boolean(picture);
  $("#suffix").disabled = !picture;
  $("#badge").hidden = !picture || !original;

  const job = opening ?? (picture?.slow ? state.job : null);
  $("#progress").hidden = !job;
  $("#progress p").textContent = job ? `${job.label}… ${job.notices ?? ""}` : "";
  if (job?.share) $("progress").value = job.share;
  else $("progress").removeAttribute("value");
}

/** A new picture brings its own endings, and a job's outcome is told once. */
function updateNews() {
  const { picture } = editor;
  const outcome = picture?.state.outcome;
  if (picture !== shown.picture) {
    $("#suffix").replaceChildren(...(picture?.state.suffixes ?? []).map((suffix) => element("option", {}, suffix)));
  } else if (picture && outcome.number !== shown.outcome) {
    (outcome.end === "failed" ? complain : say)(outcome.text);
  }
  shown = { picture, outcome: outcome?.number };
}

listChoices();
// The arrow keys also click, with a count of 0, and should leave the list open.
$("#model-list").addEventListener("click", (event) => event.detail && $("#models").togglePopover(false));
addEventListener("click", (event) => {
  const button = event.target.closest("[data-command]");
  // These would do their work twice on a double click.
  const repeated = event.detail > 1 && /^(retry|find|download|open|close)$/.test(button?.dataset.command);
  if (button && !repeated) perform(button.dataset.command, button.value);
});
$("#size").addEventListener("input", ({ target }) => resizeBrush(2 ** target.value));
$("#domain").addEventListener("change", ({ target }) => change({ domain: target.value || null }));
$("#at-once").addEventListener("change", ({ target }) => change({ atOnce: target.checked }));
$("#suffix").addEventListener("change", ({ target }) => target.blur());
for (const update of [updateButtons, updateLabels, updateNews]) onChange(update);
