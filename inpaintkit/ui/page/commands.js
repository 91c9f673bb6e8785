// Everything that a button or a key can do. A command is `enabled` and `pressed` as its functions say.

import { $ } from "./dom.js";
import { activeTool, change, editor } from "./editor.js";
import * as jobs from "./jobs.js";
import { complain, say } from "./notices.js";
import { close } from "./opening.js";

const LARGEST_BRUSH = 2048;
const state = () => editor.picture.state;

const viewing = (act) => ({ run: () => change(act(editor.view)) });
const panning = (x, y) => viewing((view) => view.pan([-x * view.extent[0], -y * view.extent[1]]));

function tool(name) {
  const run = () => {
    say($(`[data-command=${name}]`).title);
    change({ tool: name });
  };
  return { run, pressed: () => activeTool() === name };
}

function editing(action, enabled) {
  const run = () => {
    say("");
    complain("");
    return editor.picture.send(action);
  };
  return { run, enabled: () => enabled() || editor.picture.pending.length > 0 };
}

export function resizeBrush(size) {
  change({ size: Math.min(Math.max(Math.round(size), 1), LARGEST_BRUSH) });
}

function toggleTiling(view) {
  view.wrap = view.wrap ? null : state().wrap.replace("none", "xy");
  if (view.wrap === "xy") view.fit();
  else view.pan([0, 0]);
  say(view.wrap ? "Fills now join the opposite edges. Brush over a seam to remove it." : "");
}

export const commands = {
  open: { run: () => $("#file").click(), anytime: true },
  keys: { run: () => $("#keys").togglePopover(), anytime: true },
  cancel: { run: jobs.cancel, anytime: true },
  close: { run: close },
  download: { run: jobs.download },
  fill: { run: jobs.fill, enabled: () => editor.picture.marked },
  gaps: { run: jobs.fillGaps, enabled: () => state().gaps },
  retry: { run: jobs.retry, enabled: () => state().fills > 0 && !state().job },
  find: { run: jobs.find, enabled: () => !state().job },
  undo: editing("undo", () => state().undo),
  redo: editing("redo", () => state().redo),
  clear: editing("clear", () => state().marks.length > 0),
  brush: tool("brush"),
  lasso: tool("lasso"),
  eraser: tool("eraser"),
  avoid: tool("avoid"),
  hand: tool("hand"),
  smaller: { run: () => resizeBrush(Math.min(editor.size / 1.25, editor.size - 1)) },
  larger: { run: () => resizeBrush(Math.max(editor.size * 1.25, editor.size + 1)) },
  original: { run: () => change({ original: !editor.original }), pressed: () => editor.original },
  tile: { ...viewing(toggleTiling), pressed: () => Boolean(editor.view?.wrap) },
  fit: viewing((view) => view.fit()),
  actual: viewing((view) => view.zoom(1)),
  zoomIn: viewing((view) => view.zoom(2 ** (Math.floor(2 * Math.log2(view.scale) + 1.01) / 2))),
  zoomOut: viewing((view) => view.zoom(2 ** (Math.ceil(2 * Math.log2(view.scale) - 1.01) / 2))),
  left: panning(-0.1, 0),
  right: panning(0.1, 0),
  up: panning(0, -0.1),
  down: panning(0, 0.1),
  pageUp: panning(0, -0.9),
  pageDown: panning(0, 0.9),
  top: viewing((view) => view.toEnd(false)),
  bottom: viewing((view) => view.toEnd(true)),
};

export function isEnabled(name) {
  const { anytime, enabled } = commands[name];
  return anytime || (Boolean(editor.picture) && (enabled?.() ?? true));
}

export function perform(name, argument) {
  if (!isEnabled(name)) return;
  // Whatever changes the picture should be seen to.
  if (["fill", "gaps", "retry", "find", "undo", "redo", "clear"].includes(name)) change({ original: false });
  commands[name].run(argument);
}
