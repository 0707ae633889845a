// What this tab keeps through a reload, a visit elsewhere and a restart of the server.

export const memory = {
  place: null, // { id, path, queued, turn }: the value on show, and whether the queue led to it
  turn: "", // how far the queue has got
  trail: [], // the places before this one
  drafts: {}, // typing that has not been saved, by notice and path
  zoom: 1,
  ...JSON.parse(sessionStorage.getItem("review")),
};

export function remember(changes = {}) {
  sessionStorage.setItem("review", JSON.stringify(Object.assign(memory, changes)));
}
