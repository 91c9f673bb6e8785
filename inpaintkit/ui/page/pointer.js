// The mouse, pen or finger on the picture: strokes, panning and the wheel.

import { $ } from "./dom.js";
import { activeTool, change, editor, onChange } from "./editor.js";
import { fill } from "./jobs.js";
import { wrapped } from "./marks.js";
import { say } from "./notices.js";

const KINDS = { brush: "hole", lasso: "hole", eraser: "erase", avoid: "avoid" };
const surface = $("#marks");
let pointer = null;
let panning = false;
let lastPoint = null;

function onScreen(event) {
  const { left, top } = surface.getBoundingClientRect();
  return [event.clientX - left, event.clientY - top].map((at) => at * devicePixelRatio);
}

function press(event) {
  if (!editor.picture || !event.isPrimary || event.button > 1) return;
  surface.setPointerCapture(event.pointerId);
  pointer = onScreen(event);
  const tool = activeTool();
  panning = tool === "hand" || event.button === 1;
  if (panning) return;
  const points = [editor.view.toPicture(pointer)];
  if (event.shiftKey && tool !== "lasso" && lastPoint?.picture === editor.picture) points.unshift(lastPoint.point);
  change({ original: false, stroke: { kind: KINDS[tool], size: tool === "lasso" ? 0 : editor.size, points } });
}

function move(event) {
  if (!event.isPrimary) return;
  const [before, { stroke, view }] = [pointer, editor];
  pointer = onScreen(event);
  if (panning) view.pan(pointer.map((at, axis) => at - before[axis]));
  // A slow frame must not cut the corners of a stroke.
  const steps = event.getCoalescedEvents?.() ?? [];
  stroke?.points.push(...(steps.length ? steps : [event]).map((step) => view.toPicture(onScreen(step))));
  if (panning || stroke) change();
  else showPointer();
}

function release(event) {
  if (!event.isPrimary) return;
  const { stroke, picture, view } = editor;
  panning = false;
  if (!stroke) return;
  const { kind, size, points } = stroke;
  const paths = wrapped(points, size, view.repeats);
  lastPoint = { picture, point: points.at(-1) };
  if (paths.length && (size || points.length > 2)) {
    picture.mark({ kind, size, paths });
    say(kind === "avoid" ? "Fills will not copy from the blue marks." : "");
    if (editor.atOnce && kind === "hole") fill();
  }
  change({ stroke: null });
}

function roll(event) {
  event.preventDefault();
  const { view } = editor;
  if (!view) return;
  const by = (event.deltaY || (event.shiftKey ? event.deltaX : 0)) * (event.deltaMode ? 30 : 1);
  // A pinch on a trackpad arrives in small steps, with Control.
  const speed = event.ctrlKey && Math.abs(by) < 50 ? 1 / 70 : 1 / 300;
  if (event.shiftKey) view.pan(view.size[0] > 2 * view.size[1] ? [-2 * by, 0] : [0, -2 * by]);
  else view.zoom(view.scale * 2 ** (-by * speed), onScreen(event));
  change();
}

function showPointer() {
  const [ring, tool] = [$("#ring"), activeTool()];
  surface.dataset.tool = panning ? "hand" : tool;
  const [column, row] = pointer && editor.view ? editor.view.toPicture(pointer).map(Math.floor) : [-1];
  const inside = column >= 0 && row >= 0 && column < editor.view.size[0] && row < editor.view.size[1];
  $("#where").textContent = inside ? `Column ${column}, row ${row}` : "";
  ring.hidden = !pointer || !editor.view || panning || tool === "hand" || tool === "lasso";
  if (ring.hidden) return;
  const diameter = editor.size * editor.view.scale;
  const [left, top, width] = [...pointer, diameter].map((length) => `${length / devicePixelRatio}px`);
  Object.assign(ring.style, { left, top, width, height: width });
}

surface.addEventListener("pointerdown", press);
surface.addEventListener("pointermove", move);
surface.addEventListener("pointerup", release);
surface.addEventListener("pointercancel", release);
surface.addEventListener("wheel", roll, { passive: false });
surface.addEventListener("pointerleave", (event) => {
  if (event.isPrimary) pointer = null;
  showPointer();
});
onChange(showPointer);
