// Paint the picture and the marks, at most once a frame.

import { $ } from "./dom.js";
import { change, editor, onChange } from "./editor.js";
import { drawMarks, wrapped } from "./marks.js";

export const screen = $("#picture");
const [below, above] = [screen, $("#marks")].map((canvas) => canvas.getContext("2d"));
const checks = chequered();
let scheduled = false;
let painted = "";
let arrivals = 0;

export function tileArrived() {
  arrivals++;
  repaint();
}

function repaint() {
  screen.ariaBusy = true;
  if (!scheduled) requestAnimationFrame(paint);
  scheduled = true;
}

function paint() {
  scheduled = false;
  const { picture, view, tiles, original } = editor;
  // While the user brushes, the picture itself need not be painted again.
  const scene = JSON.stringify([picture?.key, picture?.state.edition, view, view?.extent, original, arrivals]);
  if (scene !== painted) paintPicture();
  painted = scene;
  paintMarks();
  screen.ariaBusy = Boolean(picture) && (!tiles.complete || picture.pending.length > 0);
}

function paintPicture() {
  const { view, tiles, original } = editor;
  tiles?.begin();
  forEachRepeat(below, (origin, [x, y, width, height]) => {
    below.fillStyle = checks;
    below.fillRect(x + 1, y + 1, width - 2, height - 2); // or it would glint at a soft edge
    tiles.draw(below, origin, view.scale, original);
  });
}

function paintMarks() {
  const { picture, view, stroke, original } = editor;
  const marks = [];
  if (picture && !original) {
    marks.push(...picture.state.marks.map(({ kind, number }) => ({ kind, outline: picture.outlines.get(number) })));
    marks.push(...picture.pending);
    if (stroke) marks.push({ ...stroke, paths: wrapped(stroke.points, stroke.size, view.repeats) });
  }
  forEachRepeat(above, (origin) => {
    above.setTransform(view.scale, 0, 0, view.scale, ...origin);
    drawMarks(above, marks, 1 / view.scale);
  });
}

/** Clear the canvas, and call `draw` for each repeat of the picture, clipped to it. */
function forEachRepeat(context, draw) {
  const { view } = editor;
  context.clearRect(0, 0, screen.width, screen.height);
  for (const { left, top, width, height } of view?.repeats ?? []) {
    const corner = (x, y) => [x, y].map((at, axis) => Math.round(view.origin[axis] + at * view.scale));
    const [start, end] = [corner(left, top), corner(left + width, top + height)];
    // Only the part in sight, as a canvas loses precision on the whole of a long log.
    const [x, y] = start.map((at) => Math.max(at, 0));
    const box = [x, y, Math.min(end[0], screen.width) - x, Math.min(end[1], screen.height) - y];
    if (box[2] < 0 || box[3] < 0) continue;
    context.save();
    context.beginPath();
    context.rect(...box);
    context.clip();
    draw(start, box);
    context.restore();
  }
}

/** What shows through transparent and missing pixels. */
function chequered() {
  const side = Math.round(8 * devicePixelRatio);
  const context = new OffscreenCanvas(2 * side, 2 * side).getContext("2d");
  context.fillStyle = "#fff";
  context.fillRect(0, 0, 2 * side, 2 * side);
  context.fillStyle = "#c8d2dc";
  context.fillRect(0, 0, side, side);
  context.fillRect(side, side, side, side);
  return below.createPattern(context.canvas, "repeat");
}

function resize() {
  for (const { canvas } of [below, above]) {
    canvas.width = Math.round(canvas.clientWidth * devicePixelRatio);
    canvas.height = Math.round(canvas.clientHeight * devicePixelRatio);
  }
  if (editor.view?.fitted) editor.view.fit();
  painted = "";
  change();
  paint(); // a canvas that is resized goes blank
}

onChange(repaint);
resize();
new ResizeObserver(resize).observe(screen);
