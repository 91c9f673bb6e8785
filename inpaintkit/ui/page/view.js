// Where the picture lies on the screen. Lengths are in the screen's own pixels, so a scale of 1 shows the file's.

const MARGIN = 24;
const LARGEST = 64;
/** A picture this many times as tall as wide opens at its top. */
const LONG = 6;

const clamp = (value, least, most) => Math.min(Math.max(value, least), most);

export class View {
  scale = 1;
  /** The point of the picture that is in the middle of the screen. */
  centre = [0, 0];
  /** The axes along which it repeats, as the server names them. */
  wrap = null;
  /** Until the user zooms or pans, the picture follows the window's size. */
  fitted = false;

  constructor(size, screen) {
    this.size = size;
    this.screen = screen;
    this.fit();
    const [width, height] = size;
    if (height > LONG * width) {
      this.scale = Math.min(this.#fitting(0, 1), Math.max(1, screen.width / 3 / width), LARGEST);
      this.toEnd(false);
      this.fitted = false;
    }
  }

  get extent() {
    return [this.screen.width, this.screen.height];
  }

  /** The screen's position of the picture's corner, in whole pixels so that 1:1 stays sharp. */
  get origin() {
    return this.centre.map((at, axis) => Math.round(this.extent[axis] / 2 - at * this.scale));
  }

  /** The picture itself, and its neighbours if it is tiled. */
  get repeats() {
    const [width, height] = this.size;
    const [columns, rows] = [0, 1].map((axis) => (this.#wraps(axis) ? [-1, 0, 1] : [0]));
    return rows.flatMap((row) => columns.map((column) => ({ left: column * width, top: row * height, width, height })));
  }

  toPicture(point) {
    return point.map((at, axis) => (at - this.origin[axis]) / this.scale);
  }

  fit() {
    this.scale = Math.min(...[0, 1].map((axis) => this.#fitting(axis, this.#wraps(axis) ? 2 : 1)), LARGEST);
    this.centre = this.size.map((side) => side / 2);
    this.fitted = true;
  }

  /** What is at `point` on the screen stays there. */
  zoom(scale, point = this.extent.map((side) => side / 2)) {
    const before = this.scale;
    this.scale = clamp(scale, Math.min(this.#fitting(0, 4), this.#fitting(1, 4), 1), LARGEST);
    this.pan(point.map((at, axis) => (at - this.extent[axis] / 2) * (1 - this.scale / before)));
  }

  /** Show the picture's top, or its bottom. */
  toEnd(bottom) {
    const inset = Math.min(this.size[1] / 2, (this.screen.height / 2 - MARGIN) / this.scale);
    this.centre[1] = bottom ? this.size[1] - inset : inset;
  }

  /** The picture never leaves the screen. */
  pan(by) {
    this.fitted = false;
    this.centre = this.centre.map((at, axis) => {
      const beyond = (this.#wraps(axis) ? this.size[axis] : 0) + (0.4 * this.extent[axis]) / this.scale;
      return clamp(at - by[axis] / this.scale, -beyond, this.size[axis] + beyond);
    });
  }

  #wraps(axis) {
    return this.wrap?.includes("xy"[axis]);
  }

  #fitting(axis, repeats) {
    return Math.max(this.extent[axis] - 2 * MARGIN, MARGIN) / (repeats * this.size[axis]);
  }
}
