// The box in which a value is typed, with the other readings that are on offer.

import { context } from "./api.js";
import { $, element } from "./dom.js";
import { memory, remember } from "./memory.js";

const box = $("value");
let view = null;
let offers = [];
let touched = false; // whether anything has been typed since the value was shown

const draftKey = () => `${view.id} ${view.path}`;

export const typed = () => box.value;
export const offered = (place) => offers[place];
export const isTouched = () => touched;
export const isEdited = () => Boolean(view?.value) && box.value !== view.value.text;
export const isAllSelected = () => box.selectionEnd - box.selectionStart === box.value.length;
export const hasNamesakes = () => !$("everywhere").hidden;

export function showValue(shown, pick) {
  view = shown;
  touched = false;
  $("editor").hidden = !view.value;
  offers = [];
  if (!view.value) return;
  const { label, description, text, held, unread, notes, others, stamp } = view.value;
  const draft = memory.drafts[draftKey()];
  const remarks = [held && `Held: ${held}`, ...notes];
  if (draft) remarks.push(`You typed “${draft.text}”, which is not saved. The lake has “${text}”`);
  $("label").textContent = label;
  Object.assign($("description"), { textContent: description, title: description });
  $("reason").textContent = remarks.filter(Boolean).join(". ");
  $("error").textContent = "";
  $("everywhere").hidden = true;
  box.placeholder = unread
    ? "It could not be read: type what the page says"
    : held
      ? "Type what the page says"
      : "No value";
  box.value = draft?.stamp === stamp ? draft.text : text;
  box.focus();
  if (box.value === text) box.select();
  showOffers(
    others.map((other) => ({ text: other })),
    pick,
  );
  context(view.id, view.header_stamp).then(
    (said) => view === shown && showContext(said, pick),
    () => {},
  );
}

// It arrives a moment after the value, so it is added at the end, and no key changes its meaning.
function showContext({ said, namesakes }, pick) {
  const all = new Map(view.value.others.map((text) => [text, { text }]));
  for (const statement of said[view.path] ?? []) all.set(statement.text, statement);
  showOffers([...all.values()], pick);
  const guesses = namesakes[view.path] ?? [];
  $("everywhere").hidden = !guesses.length;
  $("everywhere").title = `Read as: ${[...new Set(guesses)].join("; ")}`;
  $("namesakes").textContent = `Save in ${guesses.length + 1} places with this ACN`;
}

function showOffers(all, pick) {
  offers = all.slice(0, 9).map(({ text }) => text);
  const buttons = all
    .slice(0, 9)
    .map(({ text, source }, place) =>
      element(
        "button",
        { type: "button", onclick: () => pick(place) },
        element("kbd", {}, `Alt+${place + 1}`),
        ` ${text} `,
        element("small", {}, source ?? ""),
      ),
    );
  $("others").replaceChildren(...buttons);
}

export function fill(text) {
  box.value = text;
  noteTyping();
}

// Does to the box what the browser would have done with an input that had to wait.
export function playInput({ inputType, data }) {
  if (!view?.value || $("notice").hidden) return;
  let { selectionStart: start, selectionEnd: end } = box;
  if (start === end && inputType === "deleteContentBackward") start = Math.max(start - 1, 0);
  if (start === end && inputType === "deleteContentForward") end += 1;
  box.setRangeText(data ?? "", start, end, "end");
  noteTyping();
}

export function noteTyping() {
  touched = true;
  $("error").textContent = "";
  if (!isEdited()) return dropDraft();
  memory.drafts[draftKey()] = { text: box.value, stamp: view.value.stamp };
  remember();
}

export function dropDraft() {
  delete memory.drafts[draftKey()];
  remember();
}
