// One step at a time. What is typed while the server is being asked waits, and is then played in order.

import { $ } from "./dom.js";

const waiting = []; // { action, text }
let busy = false;

export const isBusy = () => busy;

// `action` is told whether it had to wait, and so whether the person can have seen what it acts on.
export function step(action, text = "") {
  waiting.push({ action, text, waited: busy });
  if (!busy) play();
}

async function play() {
  busy = true;
  document.body.ariaBusy = "true";
  while (waiting.length) {
    const { action, waited } = waiting.shift();
    try {
      $("trouble").textContent = "";
      await action(waited);
    } catch (error) {
      // What was typed ahead was meant for a value that has not come.
      const unused = waiting
        .splice(0)
        .map(({ text }) => text)
        .join("");
      const message = error.message + (unused && ` What you typed after it (“${unused}”) was not used.`);
      $(error.aboutValue ? "error" : "trouble").textContent = message;
    }
  }
  busy = false;
  document.body.ariaBusy = "false";
}
