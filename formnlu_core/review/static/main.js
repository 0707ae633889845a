// Ties the keys and the buttons to what they do.

import { change, leave, save, saveOffered } from "./changes.js";
import { $ } from "./dom.js";
import * as editor from "./editor.js";
import { memory } from "./memory.js";
import { pan, turn, zoom } from "./paper.js";
import * as places from "./places.js";
import { isBusy, step } from "./steps.js";
import { nextTable, toggleColumns } from "./tables.js";

const PAN = 80; // pixels

const always = (action) => () => step(action);
const inNotice = (action) => always((waited) => places.isShowing() && action(waited));
const inGrid = (action) => inNotice(() => places.view.grid && action(places.view.grid));
const inQueueOr = (queued, otherwise) => always(() => (places.isQueued() || !places.view ? queued : otherwise)());

const pick = (place) => inNotice((waited) => saveOffered(place, waited))();
const enter = always((waited) =>
  places.isShowing() ? save({ waited }) : !waited && !places.view && places.startAgain(),
);
const everywhere = inNotice((waited) => !waited && editor.hasNamesakes() && save({ all: true }));
const escape = always(() => (places.isShowing() ? leave() : places.revisit(memory.place)));
const move = (down, across) => inNotice(() => places.move(down, across));
const switchTable = (by) =>
  inNotice(() => places.view.tables && places.open(places.view.id, nextTable(places.view, by)));
const addRow = inGrid(({ table }) => change("add_row", table, "Added a row"));
const deleteRow = inGrid(({ count, row }) => count && change("delete_row", places.view.path, `Deleted row ${row + 1}`));
const undo = inNotice(() => places.view.undo && change("undo", places.view.path, `Undone: ${places.view.undo}`));

const KEYS = {
  Enter: enter,
  "Shift+Enter": everywhere,
  Escape: escape,
  ArrowUp: inQueueOr(places.back, () => places.move(-1, 0)),
  ArrowDown: move(1, 0),
  ArrowLeft: move(0, -1),
  ArrowRight: move(0, 1),
  PageUp: () => turn(-1),
  PageDown: () => turn(1),
  "Alt+KeyT": switchTable(1),
  "Alt+Shift+KeyT": switchTable(-1),
  "Alt+KeyN": addRow,
  "Alt+KeyX": deleteRow,
  "Alt+KeyZ": undo,
  "Alt+Equal": () => zoom(1),
  "Alt+Minus": () => zoom(-1),
  "Alt+Digit0": () => zoom(0),
  "Alt+Shift+ArrowUp": () => pan(0, -PAN),
  "Alt+Shift+ArrowDown": () => pan(0, PAN),
  "Alt+Shift+ArrowLeft": () => pan(-PAN, 0),
  "Alt+Shift+ArrowRight": () => pan(PAN, 0),
  "Ctrl+KeyK": () => $("words").select(),
};
for (let place = 0; place < 9; place++) KEYS[`Alt+Digit${place + 1}`] = () => pick(place);

const BUTTONS = {
  resume: always(places.startAgain),
  unread: always(() => places.list("unread", {}, "A notice was read in every file.")),
  skip: escape,
  back: always(places.back),
  everywhere,
  undo,
  "add-row": addRow,
  "delete-row": deleteRow,
  "earlier-rows": inGrid(({ start, row }) => places.move(start - row - 1, 0)),
  "later-rows": inGrid(({ start, row, rows }) => places.move(start + rows.length - row, 0)),
  "all-columns": inGrid(() => {
    toggleColumns();
    places.showNotice();
  }),
  "no-notice": inNotice(() => change("no_notice", "", "Marked as no notice. Esc goes on with the queue")),
  earlier: () => turn(-1),
  later: () => turn(1),
  smaller: () => zoom(-1),
  larger: () => zoom(1),
  fit: () => zoom(0),
};

function nameOf({ key, code, altKey, shiftKey, ctrlKey, metaKey }) {
  const held = [(ctrlKey || metaKey) && "Ctrl", altKey && "Alt", shiftKey && "Shift"].filter(Boolean);
  return [...held, ctrlKey || metaKey || altKey ? code : key].join("+"); // with Alt, `key` differs by keyboard
}

// Where a key already has a meaning, it keeps it.
function isTaken(name, target) {
  if (target === $("words")) return name !== "Escape";
  if (name === "Enter") return target instanceof HTMLButtonElement && target.checkVisibility();
  const movesAcross =
    places.view?.grid && !places.isQueued() && (isBusy() || (editor.isAllSelected() && !editor.isEdited()));
  return (name === "ArrowLeft" || name === "ArrowRight") && !movesAcross;
}

document.onkeydown = (event) => {
  const name = nameOf(event);
  const result = event.target.closest("#found li");
  if (result && (name === "ArrowUp" || name === "ArrowDown")) {
    event.preventDefault();
    result[name === "ArrowUp" ? "previousSibling" : "nextSibling"]?.firstChild.focus();
  } else if (KEYS[name] && !event.isComposing && !isTaken(name, event.target)) {
    event.preventDefault();
    if (!event.repeat || /Arrow|Page|Equal|Minus/.test(name)) KEYS[name](); // a key held down saves or skips once
  } else if (event.target !== $("words") && (event.key.length === 1 || event.key === "Backspace")) {
    const pressesButton = event.key === " " && event.target instanceof HTMLButtonElement;
    if (!pressesButton && !event.ctrlKey && !event.metaKey) typeInBox(event);
  }
};

// Typing goes in the box, wherever the last click was, and even while the box is yet to appear.
function typeInBox(event) {
  $("value").focus();
  if (document.activeElement === $("value") || !isBusy() || event.key.length > 1) return;
  event.preventDefault();
  step(() => editor.playInput({ data: event.key }), event.key);
}

$("value").onbeforeinput = (event) => {
  if (!isBusy() || !event.cancelable) return;
  event.preventDefault();
  const { inputType, data } = event;
  step(() => editor.playInput({ inputType, data }), data ?? "");
};
$("value").oninput = editor.noteTyping;

// A click leaves the caret, and what is selected, in the box.
$("notice").onmousedown = (event) => event.target.closest("button, td, #paper, #window") && event.preventDefault();
$("notice").onclick = (event) => event.target.closest("button") && $("value").focus();

$("editor").onsubmit = (event) => {
  event.preventDefault();
  enter();
};
$("search").onsubmit = (event) => {
  event.preventDefault();
  step(() => places.list("search", { text: $("words").value }, "No notice has all those words. Esc goes back."));
};
for (const [id, action] of Object.entries(BUTTONS)) $(id).onclick = action;
for (const button of document.querySelectorAll("[data-form]")) {
  button.onclick = inNotice(() => change("add_notice", button.dataset.form, `Began a Form ${button.dataset.form}`));
}
places.onPick(pick);
addEventListener("popstate", ({ state }) => step(() => places.revisit(state)));
step(() => places.revisit(memory.place));
