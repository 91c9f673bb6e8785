// Draw marks and strokes. The canvas that holds them is see-through as a whole, so overlaps do not darken.

const COLOURS = { hole: "#ff2d78", avoid: "#19c8ff" };

export function outline(rings) {
  const path = new Path2D();
  for (const ring of rings) {
    path.moveTo(ring[0], ring[1]);
    for (let at = 2; at < ring.length; at += 2) path.lineTo(ring[at], ring[at + 1]);
    path.closePath();
  }
  return path;
}

/** `marks` hold either the server's `outline`, or a stroke's `paths` and `size`. `hairline` is one screen pixel. */
export function drawMarks(context, marks, hairline) {
  context.lineCap = context.lineJoin = "round";
  for (const mark of marks) {
    // A hole covers what is to be avoided, whichever came first.
    const blend = { hole: "source-over", avoid: "destination-over", erase: "destination-out" }[mark.kind];
    context.globalCompositeOperation = blend;
    context.fillStyle = context.strokeStyle = COLOURS[mark.kind] ?? "#000";
    if (mark.outline) drawOutline(context, mark.outline, hairline);
    else for (const points of mark.paths) drawStroke(context, points, mark.size, hairline);
  }
}

function drawOutline(context, path, hairline) {
  context.fill(path, "evenodd");
  context.lineWidth = hairline; // keeps a thin mark in sight from afar
  context.stroke(path);
}

function drawStroke(context, points, size, hairline) {
  const path = new Path2D();
  const [x, y] = points[0];
  path.moveTo(x - 0.01, y); // a line of no length would not be drawn
  for (const point of points) path.lineTo(...point);
  if (!size) context.fill(path, "evenodd");
  context.lineWidth = Math.max(size, 2 * hairline);
  context.stroke(path);
}

/** A stroke on a tiled picture, moved from each repeat that it touches onto the picture itself. */
export function wrapped(points, size, repeats) {
  return repeats
    .filter(({ left, top, width, height }) => {
      const reaches = (axis, start, length) =>
        points.some((point) => point[axis] + size / 2 >= start) &&
        points.some((point) => point[axis] - size / 2 <= start + length);
      return reaches(0, left, width) && reaches(1, top, height);
    })
    .map(({ left, top }) => points.map(([x, y]) => [x - left, y - top]));
}
