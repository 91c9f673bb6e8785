// Paint the picture and the marks.

import { $ } from "./dom.js";
import { change, editor, onChange } from "./editor.js";
import { drawMarks, wrapped } from "./marks.js";

export const screen = $("#picture");
const [below, above] = [screen, $("#marks")].map((canvas) => canvas.getContext("2d"));
let scheduled = false;
let painted = {};

export function repaint() {
  screen.ariaBusy = true;
  if (!scheduled) requestAnimationFrame(paint);
  scheduled = true;
}

function paint() {
  scheduled = false;
  const { picture, view, tiles, original, stroke } = editor;
  const scene = JSON.stringify([picture?.key, view, view?.extent]);
  const moved = scene !== painted.scene;
  painted = { scene, edition: picture?.state.edition };
  if (moved) below.clearRect(0, 0, screen.width, screen.height);
  tiles?.begin(moved);
  forEachRepeat(below, (origin) => tiles.draw(below, origin, view.scale, original));
  // Marks stay until their fill has arrived, or what they cover would flash up once more.
  if (moved || stroke || original || !tiles || tiles.complete) paintMarks();
  screen.ariaBusy = Boolean(picture) && (!tiles.complete || picture.pending.length > 0);
}

function paintMarks() {
  const { picture, view, stroke, original } = editor;
  const marks = [];
  if (picture && !original) {
    marks.push(...picture.state.marks.map(({ kind, number }) => ({ kind, outline: picture.outlines.get(number) })));
    marks.push(...picture.pending);
    if (stroke) marks.push({ ...stroke, paths: wrapped(stroke.points, stroke.size, view.repeats) });
  }
  above.clearRect(0, 0, screen.width, screen.height);
  forEachRepeat(above, (origin) => {
    above.setTransform(view.scale, 0, 0, view.scale, ...origin);
    drawMarks(above, marks, 1 / view.scale);
  });
}

/** Call `draw` for each repeat of the picture, clipped to it. */
function forEachRepeat(context, draw) {
  const { view } = editor;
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
    draw(start);
    context.restore();
  }
}

function resize() {
  for (const { canvas } of [below, above]) {
    canvas.width = Math.round(canvas.clientWidth * devicePixelRatio);
    canvas.height = Math.round(canvas.clientHeight * devicePixelRatio);
  }
  if (editor.view?.fitted) editor.view.fit();
  painted = {};
  change();
  paint(); // a canvas that is resized goes blank
}

// After an edit, the tiles are asked for at once and not a frame later.
onChange(() => (editor.picture?.state.edition === painted.edition ? repaint() : paint()));
resize();
new ResizeObserver(resize).observe(screen);
