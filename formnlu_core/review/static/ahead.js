// Fetches and scales what the next two notices in the queue will need, while this one is being read.

import { cached, context, get, picture } from "./api.js";
import { fitted } from "./paper.js";

const PAUSE = 150; // milliseconds, in which the value that has just come has the processor to itself

const prepared = cached(8, async (id, path) => {
  await new Promise((resume) => setTimeout(resume, PAUSE));
  const { page, header_stamp: stamp } = await get("view", { id, path });
  await fitted(await picture(id, page));
  if (stamp) await context(id, stamp);
});

export async function prepare(view) {
  const firsts = (view.ahead ?? []).filter(({ id }, place, all) => id !== (all[place - 1] ?? view).id);
  for (const { id, path } of firsts.slice(0, 2)) await prepared(id, path).catch(() => {});
}
