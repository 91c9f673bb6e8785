// Fetch and draw the tiles that are in sight. Until one arrives, an older or a coarser one stands in.

import { request } from "./api.js";

const KEPT = 1500;
/** More requests than this would make a fill wait behind tiles that have left the screen. */
const AT_ONCE = 4;

/** What shows through transparent and missing pixels. */
const CHECKS = (() => {
  const side = Math.round(8 * devicePixelRatio);
  const context = new OffscreenCanvas(2 * side, 2 * side).getContext("2d");
  context.fillStyle = "#fff";
  context.fillRect(0, 0, 2 * side, 2 * side);
  context.fillStyle = "#c8d2dc";
  context.fillRect(0, 0, side, side);
  context.fillRect(side, side, side, side);
  return context.createPattern(context.canvas, "repeat");
})();

export class Tiles {
  #kept = new Map();
  #loading = new Set();
  #wanted = new Map();
  /** The bitmap that each place on the canvas shows, so that only what has changed is drawn again. */
  #drawn = new Map();

  constructor(picture, onLoad) {
    this.picture = picture;
    this.onLoad = onLoad;
  }

  /** Whether everything that was last drawn is up to date. */
  get complete() {
    return !this.#wanted.size && !this.#loading.size;
  }

  /** Call before drawing a frame, and say whether the canvas has been cleared. */
  begin(cleared) {
    if (cleared) this.#drawn.clear();
    this.#wanted.clear();
  }

  /** Draw the picture with its corner at `origin` on the canvas. */
  draw(context, origin, scale, original) {
    const { side, levels } = this.picture.state.tiles;
    const level = Math.min(Math.max(Math.floor(-Math.log2(scale)), 0), levels - 1);
    const span = side * 2 ** level * scale;
    const [columns, rows] = [context.canvas.width, context.canvas.height].map((extent, axis) => {
      const first = Math.max(0, Math.floor(-origin[axis] / span));
      const end = Math.ceil(Math.min(extent - origin[axis], this.picture.state.size[axis] * scale) / span);
      return Array.from({ length: Math.max(0, end - first) }, (_, index) => first + index);
    });
    const edge = (index, axis) => Math.round(origin[axis] + index * span);
    context.imageSmoothingEnabled = scale < 2;
    for (const y of rows) {
      for (const x of columns) {
        const target = [edge(x, 0), edge(y, 1), edge(x + 1, 0) - edge(x, 0), edge(y + 1, 1) - edge(y, 1)];
        this.#drawOne(context, level, x, y, original, target);
      }
    }
    this.#loadWanted();
  }

  #drawOne(context, level, x, y, original, target) {
    const { side, levels, stamps } = this.picture.state.tiles;
    for (let up = 0; level + up < levels; up++) {
      const place = `${level + up}/${x >> up}/${y >> up}`;
      const stamp = original ? undefined : stamps[place];
      const name = `${stamp === undefined ? "original" : "current"}/${place}`;
      const kept = this.#kept.get(name);
      if (!up && (!kept || kept.stamp !== stamp)) this.#wanted.set(name, stamp);
      const tile = kept ?? this.#kept.get(`original/${place}`);
      if (!tile) continue;
      if (kept) this.#keep(name, kept);
      const spot = `${x} ${y} ${target}`;
      if (this.#drawn.get(spot) === tile.bitmap) return;
      this.#drawn.set(spot, tile.bitmap);
      const part = side / 2 ** up;
      context.fillStyle = CHECKS;
      context.fillRect(...target);
      context.drawImage(tile.bitmap, (x % 2 ** up) * part, (y % 2 ** up) * part, part, part, ...target);
      return;
    }
  }

  #loadWanted() {
    for (const [name, stamp] of this.#wanted) {
      if (this.#loading.size >= AT_ONCE) return;
      if (!this.#loading.has(name)) this.#load(name, stamp);
    }
  }

  async #load(name, stamp) {
    this.#loading.add(name);
    try {
      const response = await request(`pictures/${this.picture.key}/${name}`);
      const pixels = new Uint8ClampedArray(await response.arrayBuffer());
      const bitmap = await createImageBitmap(new ImageData(pixels, this.picture.state.tiles.side));
      this.#kept.get(name)?.bitmap.close();
      this.#keep(name, { stamp, bitmap });
    } catch (error) {
      if (error.status === 404) return; // the picture has just been closed
      throw error;
    } finally {
      this.#loading.delete(name);
    }
    this.#wanted.delete(name);
    this.#loadWanted();
    this.onLoad();
  }

  /** A map holds its keys in the order of their insertion, so the first is the least recently used. */
  #keep(name, tile) {
    this.#kept.delete(name);
    this.#kept.set(name, tile);
    if (this.#kept.size > KEPT) {
      const [oldest, { bitmap }] = this.#kept.entries().next().value;
      bitmap.close();
      this.#kept.delete(oldest);
    }
  }
}
