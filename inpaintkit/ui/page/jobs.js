// Start the server's slow work. What is asked for while a job runs takes its turn after it.

import { request } from "./api.js";
import { $, element } from "./dom.js";
import { editor } from "./editor.js";
import { complain } from "./notices.js";

let turns = Promise.resolve();
let cancellations = 0;
let offered = "";

/** Resolves to whether the job ran and succeeded. A failure or a cancel also drops the jobs that wait. */
function run(action, details, isNeeded = () => true) {
  const { picture, model, domain, view } = editor;
  const order = { model, domain, wrap: view.wrap, ...details };
  const ticket = cancellations;
  const turn = turns.then(async () => {
    await picture.idle();
    if (ticket !== cancellations || !isNeeded(picture)) return false;
    await picture.send(action, order);
    await picture.idle();
    // A cancel has counted itself, and must not drop what was asked for after it.
    if (ticket === cancellations && picture.state.outcome.end !== "done") cancellations++;
    return ticket === cancellations;
  });
  turns = turn.catch(() => {});
  complain("");
  return turn;
}

// A second click finds nothing left to do.
export const fill = () => run("fill", {}, (picture) => picture.marked);
export const fillGaps = () => run("gaps", {}, (picture) => picture.state.gaps);
export const retry = () => run("retry");
export const find = (finder) => run("find", { finder });

export async function download() {
  const { picture } = editor;
  if (!(await run("write", { suffix: $("#suffix").value }))) return false;
  // The browser holds the whole file before it is offered, so the picture may be closed at once.
  const name = picture.state.written;
  const href = URL.createObjectURL(await (await request(`pictures/${picture.key}/download`)).blob());
  URL.revokeObjectURL(offered);
  offered = href;
  element("a", { href, download: name }).click();
  await picture.send("look");
  return true;
}

export function cancel() {
  cancellations++;
  if (editor.opening) return editor.opening.controller.abort();
  return editor.picture?.send("cancel");
}
