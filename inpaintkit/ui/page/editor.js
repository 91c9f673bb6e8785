// What this tab shows, and how. The picture and its history belong to the server.

import { choices } from "./api.js";

const listeners = [];
const stored = JSON.parse(sessionStorage.getItem("editor")) ?? {};

export const editor = {
  picture: null,
  view: null,
  tiles: null,
  /** The stroke under the pointer. */
  stroke: null,
  /** The upload that is under way, with its `label` and `controller`. */
  opening: null,
  original: false,
  /** The tool that a held key or button lends. */
  lent: null,
  tool: "brush",
  size: 40,
  model: choices.chosen,
  domain: null,
  atOnce: false,
  ...stored.settings,
};

// The server may have been started anew, with other models.
if (!(editor.model in choices.model)) editor.model = choices.chosen;

export const activeTool = () => editor.lent ?? editor.tool;

export function onChange(listener) {
  listeners.push(listener);
}

export function change(changes) {
  Object.assign(editor, changes);
  for (const listener of listeners) listener();
}

/** How the picture was shown before a reload. */
export function storedView(key) {
  return stored.key === key ? stored.view : undefined;
}

addEventListener("pagehide", () => {
  const { tool, size, model, domain, atOnce, picture, view } = editor;
  const settings = { tool, size, model, domain, atOnce };
  const shown = view && { scale: view.scale, centre: view.centre, wrap: view.wrap, fitted: view.fitted };
  sessionStorage.setItem("editor", JSON.stringify({ settings, key: picture?.key, view: shown }));
});
