// What writes to the lake: saving a value, and adding or taking away a row or a notice.

import { CONFLICT, GONE, UNCONFIRMED, get, post } from "./api.js";
import { $ } from "./dom.js";
import { dropDraft, fill, isEdited, isTouched, offered, typed } from "./editor.js";
import { memory } from "./memory.js";
import { pageNumber } from "./paper.js";
import { advance, isQueued, revisit, show, view } from "./places.js";

let asked = null; // the view and the text about which the person has been asked whether they are sure
let contested = null; // the view that took the place of one that somebody else had changed
let warned = null; // the view and the text about which Esc has given its warning

const aboutValue = (message) => Object.assign(new Error(message), { aboutValue: true });
const isCurrent = (noted) => noted?.view === view && noted.text === typed();

function ask(oddity) {
  asked = { view, text: typed() };
  return aboutValue(`${oddity}. Press Enter again if that is right.`);
}

export async function save({ waited = false, all = false } = {}) {
  // A second Enter must not confirm a guess that has yet to be seen.
  if (!view?.value || (waited && !isTouched())) return;
  const { id, path, value } = view;
  const sure = isCurrent(asked);
  if (contested === view && isEdited() && !sure) throw ask(`This replaces their “${value.text}”`);
  const answer = await post("save", { id, path, stamp: value.stamp, typed: typed(), sure, all }).catch(refused);
  dropDraft();
  $("status").textContent = answer.saved;
  if (isQueued()) return advance();
  const saved = await get("view", { id, path });
  show(value.held && saved.next_held ? await get("view", { id, path: saved.next_held }) : saved);
}

async function refused(error) {
  if (error.status === UNCONFIRMED) throw ask(error.message);
  if (error.status !== CONFLICT && error.status !== GONE)
    throw error.status === 400 ? aboutValue(`${error.message}.`) : error;
  const yours = typed();
  await revisit(memory.place);
  contested = view;
  const message = `${error.message} Your “${yours}” was not saved.`;
  throw error.status === CONFLICT && view?.value ? aboutValue(message) : new Error(message);
}

export async function saveOffered(place, waited) {
  if (waited || offered(place) === undefined) return;
  fill(offered(place));
  await save();
}

export async function leave() {
  if (isEdited() && !isCurrent(warned)) {
    warned = { view, text: typed() };
    throw aboutValue("This is not saved. Enter saves it. Esc again moves on, and keeps it for when you come back.");
  }
  await advance(isQueued());
}

export async function change(action, subject, done) {
  const { id, revision } = view;
  const answer = await post("change", { id, revision, action, subject, page: pageNumber() }).catch(async (error) => {
    if (error.status === CONFLICT) await revisit(memory.place);
    throw error;
  });
  $("status").textContent = done;
  show(answer);
}
