// The page's mirror of a picture on the server. Orders go out one at a time, so they arrive as they were given.

import { order } from "./api.js";
import { outline } from "./marks.js";

export class Picture {
  state = null;
  /** Strokes that the server has yet to confirm. */
  pending = [];
  outlines = new Map();
  /** Whether the job has outlasted a wait. A quick one shows no progress. */
  slow = false;
  #queue = Promise.resolve();
  #watching = null;

  constructor(key, onChange) {
    this.key = key;
    this.onChange = onChange;
  }

  get marked() {
    return [...this.state.marks, ...this.pending].some((mark) => mark.kind === "hole");
  }

  send(action, details) {
    const sent = this.#queue.then(() => this.#ask(action, details));
    this.#queue = sent.catch(() => {});
    return sent;
  }

  async mark(stroke) {
    this.pending.push(stroke);
    try {
      await this.send("mark", { stroke });
    } finally {
      this.pending.shift();
      this.onChange();
    }
  }

  /** Resolves when every order has been answered and no job runs. */
  async idle() {
    await this.#queue;
    await this.#watching;
  }

  async #ask(action, details) {
    const known = this.state?.marks.map((mark) => mark.number) ?? [];
    const state = await order(this.key, { action, known, ...details });
    for (const [number, rings] of Object.entries(state.outlines)) this.outlines.set(Number(number), outline(rings));
    if (this.state && state.version < this.state.version) return;
    this.state = state;
    this.slow = Boolean(state.job) && (this.slow || action === "wait");
    if (state.job && !this.#watching) this.#watching = this.#watch();
    this.onChange();
  }

  async #watch() {
    try {
      while (this.state.job) await this.#ask("wait");
    } finally {
      this.#watching = null;
    }
  }
}
