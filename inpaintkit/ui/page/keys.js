// The keyboard.

import { perform } from "./commands.js";
import { $ } from "./dom.js";
import { change, editor } from "./editor.js";

const PLAIN = {
  b: "brush",
  l: "lasso",
  e: "eraser",
  a: "avoid",
  h: "hand",
  t: "tile",
  r: "retry",
  "?": "keys",
  "[": "smaller",
  "]": "larger",
  enter: "fill",
  escape: "cancel",
  delete: "clear",
  backspace: "clear",
  0: "fit",
  1: "actual",
  "+": "zoomIn",
  "=": "zoomIn",
  "-": "zoomOut",
  arrowleft: "left",
  arrowright: "right",
  arrowup: "up",
  arrowdown: "down",
  pageup: "pageUp",
  pagedown: "pageDown",
  home: "top",
  end: "bottom",
};
const WITH_CONTROL = {
  o: "open",
  s: "download",
  z: "undo",
  y: "redo",
  0: "fit",
  1: "actual",
  "+": "zoomIn",
  "=": "zoomIn",
  "-": "zoomOut",
};
/** What holds while a key is down, and after it. */
const HELD = {
  " ": [{ lent: "hand" }, { lent: null }],
  alt: [{ lent: "eraser" }, { lent: null }],
  o: [{ original: true }, { original: false }],
  "\\": [{ original: true }, { original: false }],
};
const ONCE = ["fill", "retry", "download", "open", "tile", "keys"];

/** A control that was reached with Tab keeps its own keys. */
function belongsToControl(event, key) {
  if ($("#question").open || ($(":popover-open") && key !== "?")) return true;
  return event.target !== document.body && /^( |enter|arrow.*|page.*|home|end)$/.test(key);
}

function commandFor(event, key) {
  // AltGr, with which many keyboards type brackets, arrives as Control and Alt.
  if (event.metaKey || (event.ctrlKey && !event.altKey))
    return key === "z" && event.shiftKey ? "redo" : WITH_CONTROL[key];
  return event.altKey && key.startsWith("arrow") ? undefined : PLAIN[key];
}

addEventListener("keydown", (event) => {
  const key = event.key.toLowerCase();
  if (belongsToControl(event, key)) return;
  const command = commandFor(event, key);
  if (command === "cancel" && editor.stroke) change({ stroke: null });
  else if (command && !(event.repeat && ONCE.includes(command))) perform(command);
  else if (HELD[key] && !event.metaKey) change(HELD[key][0]);
  if (command || HELD[key]) event.preventDefault();
});

addEventListener("keyup", (event) => {
  const held = HELD[event.key.toLowerCase()];
  if (held) change(held[1]);
});
addEventListener("blur", () => change({ lent: null }));

// After a click, the keys go back to the picture: Enter fills, and does not press that button again.
addEventListener("click", (event) => {
  if (event.detail && !event.target.closest("select, dialog")) document.activeElement.blur();
});
