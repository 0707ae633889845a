// Going from value to value. Nothing here changes until the server has answered, so a failure loses nothing.

import { prepare } from "./ahead.js";
import { GONE, get } from "./api.js";
import { $, counted, element } from "./dom.js";
import { showValue } from "./editor.js";
import { memory, remember } from "./memory.js";
import { showPaper } from "./paper.js";
import { step } from "./steps.js";
import { pathBeside, showTables } from "./tables.js";

const LONGEST_TRAIL = 200;

export let view = null; // what the server last said of the place on show
let pick = null;

export const onPick = (action) => (pick = action);
export const isShowing = () => !$("notice").hidden;
export const isQueued = () => Boolean(memory.place?.queued);

function showOnly(id) {
  for (const other of ["message", "found", "notice"]) $(other).hidden = other !== id;
}

// With `quietly`, the place that is left is not one to come back to.
export function show(answer, { queued = false, turn = answer.turn, quietly = false } = {}) {
  const [last, place] = [memory.place, answer.id ? { id: answer.id, path: answer.path, queued, turn } : null];
  const isNew = !quietly && last && (last.id !== place?.id || last.path !== place.path);
  remember({ place, trail: isNew ? [...memory.trail, last].slice(-LONGEST_TRAIL) : memory.trail });
  history[isNew ? "pushState" : "replaceState"](place, "");
  $("resume").textContent = `${counted(answer.left, "value")} to review`;
  $("author").textContent = answer.author;
  view = answer.id ? answer : null;
  if (view) return showNotice();
  const held = `That is the end of the queue, with ${counted(answer.left, "value")} still held. Enter goes round again.`;
  say(answer.left ? held : "Nothing is held for review. Find a notice above to correct a published value.");
}

export function showNotice() {
  showOnly("notice");
  $("title").textContent = view.title;
  Object.assign($("file"), { textContent: view.file.split("/").at(-1), title: view.file });
  Object.assign($("verdict"), { textContent: view.reason ?? "", hidden: !view.reason });
  Object.assign($("undo"), {
    disabled: !view.undo,
    title: view.undo ? `Undo this file's last change: ${view.undo}` : "",
  });
  $("leave").textContent = isQueued() ? "Skip" : "To the queue";
  $("back-key").hidden = !isQueued();
  $("hint").textContent = isQueued() ? "↓ looks around" : "The arrows move";
  showValue(view, pick);
  showTables(view, (path) => step(() => open(view.id, path)));
  showPaper(view);
  prepare(view);
}

function say(text) {
  $("message").textContent = text;
  showOnly("message");
}

export const open = async (id, path, how) => show(await get("view", { id, path }), how);

export const move = (down, across) => open(view.id, pathBeside(view, down, across), { quietly: !isQueued() });

function showQueued(answer) {
  remember({ turn: answer.turn });
  show(answer, { queued: true });
}

export const startAgain = async () => showQueued(await get("again"));

// On with the queue. The value at which it stands comes again if it is still held, unless it is being skipped.
export async function advance(skipping = false) {
  const skip = skipping && memory.place?.turn === memory.turn;
  showQueued(await get("next", { turn: memory.turn, skip }));
}

// Shows a place again or, if its file has left the lake, goes on with the queue.
export async function revisit(place) {
  try {
    await (place ? open(place.id, place.path, { ...place, quietly: true }) : advance());
  } catch (error) {
    if (error.status !== GONE) throw error;
    await advance();
  }
}

export async function back() {
  const last = memory.trail.length - 1;
  if (last < 0) return;
  await revisit(memory.trail[last]);
  remember({ trail: memory.trail.slice(0, last) });
}

export async function list(name, given, otherwise) {
  const found = await get(name, given);
  if (!found.length) return say(otherwise);
  const button = ({ id, title }) => element("button", { onclick: () => step(() => open(id, "")) }, title);
  $("found").replaceChildren(...found.map((hit) => element("li", {}, button(hit))));
  showOnly("found");
  $("found").querySelector("button").focus();
}
