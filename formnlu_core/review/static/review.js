// Whatever comes from a notice reaches the page through `textContent` or `value`, and so stays text.

const $ = (id) => document.getElementById(id);
const HIGHLIGHT = "#e8710a";
const CROP_MARGIN = { x: 40, y: 14 }; // points

let queue = []; // notices with held values, the next first
let notice = null;
let current = null; // the value in the editor
let rows = []; // values of the row table that is open
let pageNumber = 1;
let busy = false;
const skipped = new Set();
const trail = []; // what was settled or skipped, for going back
const pictures = new Map();

async function call(name, given = {}, method = "GET") {
  const response = await (method === "GET"
    ? fetch(`api/${name}?${new URLSearchParams(given)}`)
    : fetch(`api/${name}`, { method, headers: { "Content-Type": "application/json" }, body: JSON.stringify(given) })
  ).catch(() => {
    throw new Error("The review server does not answer. Is `formnlu review` still running?");
  });
  if (!response.ok) throw new Error((await response.json()).error);
  return response;
}

const json = async (...request) => (await call(...request)).json();

// One step at a time: a second Enter must not confirm a value that has yet to be seen.
const step = (action) => async (event) => {
  event?.preventDefault();
  if (busy) return;
  busy = $("value").readOnly = true;
  try {
    await action();
  } catch (error) {
    if ($("notice").hidden) say(error.message);
    else $("error").textContent = error.message;
  } finally {
    busy = $("value").readOnly = false;
  }
};

function element(tag, text, onclick) {
  const made = Object.assign(document.createElement(tag), { textContent: text });
  if (onclick) made.onclick = step(onclick);
  return made;
}

function showOnly(id) {
  for (const other of ["message", "found", "notice"]) $(other).hidden = other !== id;
  $("resume").textContent = `${queue.length.toLocaleString("en")} notice${queue.length === 1 ? "" : "s"} to review`;
}

function say(text) {
  $("message").textContent = text;
  showOnly("message");
}

function titleOf({ form, holder_name: holder, company_name: company }) {
  return `Form ${form}: ${holder ?? "(holder)"} in ${company ?? "(company)"}`;
}

function labelOf(path) {
  const words = path
    .replace(/s?\.(\d+)\./, (_, row) => ` ${Number(row) + 1}: `)
    .replace("addresse ", "address ")
    .replace("pct", "voting power")
    .replace(/_id$/, " ACN or ABN")
    .replaceAll("_", " ");
  return words[0].toUpperCase() + words.slice(1);
}

// As the forms write it, so that the eye can compare.
function written({ value, kind }) {
  if (value === null) return "";
  if (kind === "date") return String(value).split("-").reverse().join("/");
  return typeof value === "number" ? value.toLocaleString("en", { maximumFractionDigits: 10 }) : value;
}

function picture(id, number) {
  const key = `${id} ${number}`;
  if (!pictures.has(key)) {
    const loading = call("page", { id, number }).then(async (response) => ({
      scale: Number(response.headers.get("Scale")),
      image: await createImageBitmap(await response.blob()),
    }));
    loading.catch(() => pictures.delete(key));
    pictures.set(key, loading);
    if (pictures.size > 6) pictures.delete(pictures.keys().next().value);
  }
  return pictures.get(key);
}

// Draws the part of the page between these corners, in points, with the box outlined.
function draw(canvas, { image, scale }, corners, box) {
  const [left, top, right, bottom] = corners.map((length) => length * scale);
  Object.assign(canvas, { width: right - left, height: bottom - top });
  const pen = canvas.getContext("2d");
  pen.translate(-left, -top);
  pen.drawImage(image, 0, 0);
  if (!box) return;
  pen.scale(scale, scale);
  Object.assign(pen, { strokeStyle: HIGHLIGHT, lineWidth: canvas === $("page") ? 1.5 : 0.6 });
  pen.strokeRect(box[0] - 3, box[1] - 3, box[2] - box[0] + 6, box[3] - box[1] + 6);
}

async function showPage(number) {
  pageNumber = number;
  $("earlier").disabled = number <= 1;
  $("later").disabled = !(number < notice.pages);
  const box = number === current.page ? current.box : null;
  try {
    const page = await picture(notice.notice_id, number);
    const [width, height] = [page.image.width / page.scale, page.image.height / page.scale];
    draw($("page"), page, [0, 0, width, height], box);
    $("page").hidden = false;
    $("place").textContent = `Page ${number} of ${notice.pages ?? number}`;
    if (!box) return;
    const { x, y } = CROP_MARGIN;
    draw($("crop"), page, [box[0] - x, box[1] - y, box[2] + x, box[3] + y], box);
    $("crop").hidden = false;
    $("paper").scrollTop = (box[1] / height) * $("page").clientHeight - $("paper").clientHeight / 2;
  } catch (error) {
    $("page").hidden = true;
    $("place").textContent = `The page cannot be shown. ${error.message}`;
  }
}

function listValues() {
  const buttons = [...notice.values, ...rows].map((value) => {
    const button = element("button", "", () => edit(value));
    button.append(element("span", labelOf(value.path)), element("span", written(value)));
    button.classList.toggle("held", Boolean(value.reason));
    if (value.path === current.path) button.setAttribute("aria-current", "true");
    return button;
  });
  $("values").replaceChildren(...buttons);
  $("values").querySelector("[aria-current]")?.scrollIntoView({ block: "nearest" });

  const [openTable, lastRow] = rows.at(-1)?.path.split(".") ?? [];
  const tables = Object.entries(notice.tables).flatMap(([table, count]) => {
    const start = table === openTable ? Number(lastRow) + 1 : 0;
    if (start >= count) return [];
    return element("button", `${labelOf(start ? `more ${table}` : table)} (${count - start})`, async () => {
      const more = await json("rows", { id: notice.notice_id, table, start });
      rows = start ? [...rows, ...more] : more;
      await edit(more[0]);
    });
  });
  $("more").replaceChildren(...tables);
}

async function edit(value) {
  current = value;
  showOnly("notice");
  $("title").textContent = titleOf(notice);
  Object.assign($("file"), { textContent: notice.file.split("/").at(-1), title: notice.file });
  $("label").textContent = labelOf(value.path);
  $("description").textContent = value.description ?? "This doubt is about no one value. Enter dismisses it.";
  const remarks = [value.reason && `Held: ${value.reason}`, ...(value.notes ?? [])];
  if (value.reason && value.text && value.text !== written(value)) remarks.push(`Read as \u201c${value.text}\u201d`);
  $("reason").textContent = remarks.filter(Boolean).join(". ");
  $("error").textContent = "";
  $("crop").hidden = true;
  $("value").value = written(value);
  listValues();
  await showPage(value.page);
  $("value").focus();
  $("value").select();
}

async function open(id) {
  notice = await json("notice", { id });
  rows = [];
}

const firstHeld = (of) => of.held.find(({ path }) => !skipped.has(`${of.notice_id} ${path}`));

async function advance() {
  while (!notice || !firstHeld(notice)) {
    queue = queue.filter((id) => id !== notice?.notice_id);
    if (!queue.length) {
      notice = null;
      const rest = skipped.size ? "Only what you skipped is still held." : "Nothing is held for review.";
      return say(`${rest} Find a notice above to correct a published value.`);
    }
    await open(queue[0]).catch((error) => {
      queue.shift(); // it may have gone from the lake, and must not block the rest
      throw error;
    });
  }
  await edit(firstHeld(notice));
  const next = queue.find((id) => id !== notice.notice_id);
  if (next) json("notice", { id: next }).then((ahead) => picture(next, ahead.held[0].page)).catch(() => {});
}

async function resume() {
  skipped.clear();
  notice = null;
  const { author, notices } = await json("queue");
  $("author").textContent = author;
  queue = notices;
  await advance();
}

async function save() {
  const { path, reason, revisited } = current;
  notice = await json("correct", { id: notice.notice_id, path, typed: $("value").value }, "POST");
  const settled = { ...current, value: notice.saved, reason: null };
  rows = rows.map((value) => (value.path === path ? settled : value));
  trail.push([notice.notice_id, settled]);
  $("status").textContent = `Saved. ${labelOf(path)}: ${written(settled) || "blank"}`;
  await (reason || revisited ? advance() : edit(latest(settled)));
}

const latest = (value) => [...notice.held, ...notice.values].find(({ path }) => path === value.path) ?? value;

async function skip() {
  if (current.reason) skipped.add(`${notice.notice_id} ${current.path}`);
  trail.push([notice.notice_id, current]);
  await advance();
}

async function back() {
  if (!trail.length) return;
  const [id, value] = trail.pop();
  await open(id);
  await edit({ ...latest(value), revisited: true });
}

async function search() {
  const found = await json("search", { text: $("words").value });
  if (!found.length) return say("No notice has all those words.");
  const items = found.map((hit) => {
    const title = `${hit.event_date ?? "Undated"} \u00b7 ${titleOf(hit)}`;
    const item = element("li", "");
    item.append(element("button", title, () => open(hit.notice_id).then(() => edit(notice.held[0] ?? notice.values[0]))));
    return item;
  });
  $("found").replaceChildren(...items);
  showOnly("found");
}

$("editor").onsubmit = step(save);
$("search").onsubmit = step(search);
$("skip").onclick = step(skip);
$("back").onclick = step(back);
$("resume").onclick = step(resume);
$("earlier").onclick = step(() => showPage(pageNumber - 1));
$("later").onclick = step(() => showPage(pageNumber + 1));
document.onkeydown = (event) => {
  if (event.target === $("words")) return;
  if (event.key === "Enter" && event.repeat) event.preventDefault(); // a key held down confirms one value, not all
  else if (event.key === "Escape" && !$("notice").hidden) step(skip)(event);
  else if (event.key === "ArrowUp" && (event.target === $("value") || $("notice").hidden)) step(back)(event);
};
step(resume)();
