// The page and the crop. Boxes and sizes are in points, unless they are called pixels.

import { picture } from "./api.js";
import { $ } from "./dom.js";
import { memory, remember } from "./memory.js";

const PRINT_SIZE = 96 / 72; // pixels to a point, at which print is as large as on paper
const LARGEST_CROP = 2.2;
const CROP_MARGIN = 10;
const PAGE_MARGIN = 12; // pixels
const ZOOM = { least: 0.5, most: 6, step: 1.25 };

const paper = $("paper");
let view = null;
let number = 1;
let drawn = null; // the picture on the page's canvas
let cropped = null; // the picture that the value is on

export const pageNumber = () => number;
const pageWidth = () => Math.max(paper.clientWidth - 2 * PAGE_MARGIN, 0) * memory.zoom;

export function showPaper(shown) {
  const isSameFile = view?.id === shown.id;
  view = shown;
  cropped = null;
  $("crop").hidden = true;
  $("window").hidden = !view.value?.box;
  if (!isSameFile) $("leaf").hidden = true;
  // With no box to go to, as when a row is being typed in, the page stays where the person has turned it.
  showPage(isSameFile && !view.value?.box ? number : view.page);
}

export function turn(by) {
  if (view && number + by >= 1 && number + by <= view.pages) showPage(number + by);
}

async function showPage(wanted) {
  const shown = view;
  number = wanted;
  $("earlier").disabled = number <= 1;
  $("later").disabled = number >= view.pages;
  $("mark").hidden = $("row-mark").hidden = true;
  const page = await picture(view.id, number).catch((error) => error);
  if (shown !== view) return;
  if (wanted === view.page && page.image) cropped = page;
  if (wanted !== number) return drawCrop();
  $("leaf").hidden = !page.image;
  $("place").textContent = page.image ? `Page ${number} of ${view.pages}` : `The page cannot be shown. ${page.message}`;
  if (!page.image) return;
  if (drawn === page && $("leaf").offsetWidth === Math.round(pageWidth())) {
    drawCrop();
  } else {
    drawn = page;
    $("page").width = 0; // the last page must not stand in for this one while it is scaled
    paper.scrollTo(0, 0);
    layOut();
  }
  if (number !== view.page) return;
  mark($("row-mark"), view.value?.row_box);
  mark($("mark"), view.value?.box);
  revealMark();
}

function mark(outline, box) {
  outline.hidden = !box;
  if (!box) return;
  const [left, top, right, bottom] = box.map(
    (length, side) => (100 * length) / (side % 2 ? drawn.height : drawn.width),
  );
  Object.assign(outline.style, {
    left: `${left}%`,
    top: `${top}%`,
    width: `${right - left}%`,
    height: `${bottom - top}%`,
  });
}

// The page moves only if it must, so that it stands still while the person goes along a row.
function revealMark() {
  const [inner, outer] = [$("mark"), paper].map((part) => part.getBoundingClientRect());
  const isInside =
    inner.top > outer.top && inner.bottom < outer.bottom - 20 && inner.left > outer.left && inner.right < outer.right;
  if (!$("mark").hidden && !isInside) $("mark").scrollIntoView({ block: "center", inline: "center" });
}

// The picture at the size at which it is shown, since a browser shrinks a canvas too roughly for small print.
export function fitted(page) {
  const width = Math.min(Math.round(pageWidth() * devicePixelRatio), page.image.width) || page.image.width;
  if (page.fitted?.width !== width) {
    page.fitted = { width, image: createImageBitmap(page.image, { resizeWidth: width, resizeQuality: "high" }) };
  }
  return page.fitted.image;
}

async function layOut() {
  $("leaf").style.width = `${pageWidth()}px`;
  drawCrop();
  const page = drawn;
  if (!page) return;
  $("leaf").style.aspectRatio = page.width / page.height;
  const scaling = fitted(page);
  const image = await scaling;
  if (page !== drawn || scaling !== page.fitted.image) return;
  Object.assign($("page"), { width: image.width, height: image.height }).getContext("2d").drawImage(image, 0, 0);
}

// A crop that does not fit its window is scrolled, never shrunk below the print on paper or on the page beside it.
function drawCrop() {
  const { box, row_box: row } = view?.value ?? {};
  if (!box || !cropped) return;
  const [canvas, frame, around] = [$("crop"), $("window"), row ?? box];
  const [across, down] = [frame.offsetWidth - 4, frame.offsetHeight - 14]; // less the borders and a scroll bar
  const needed = [around[2] - around[0] + 2 * CROP_MARGIN, around[3] - around[1] + 2 * CROP_MARGIN];
  const fitting = Math.min(across / needed[0], down / needed[1], LARGEST_CROP);
  const pixels = Math.max(fitting, PRINT_SIZE, pageWidth() / cropped.width);
  const [width, height] = [Math.max(needed[0], across / pixels), Math.max(needed[1], down / pixels)];
  const [left, top] = [(around[0] + around[2] - width) / 2, (around[1] + around[3] - height) / 2];
  Object.assign(canvas, { width: width * cropped.scale, height: height * cropped.scale, hidden: false });
  canvas.style.width = `${Math.ceil(width * pixels)}px`;

  const pen = Object.assign(canvas.getContext("2d"), { strokeStyle: "#e8710a", lineWidth: 0.8 });
  pen.scale(cropped.scale, cropped.scale);
  pen.translate(-left, -top);
  pen.drawImage(cropped.image, 0, 0, cropped.width, cropped.height);
  pen.strokeRect(box[0] - 2, box[1] - 2, box[2] - box[0] + 4, box[3] - box[1] + 4);
  // The value is centred or, if it is larger than the window, shown from its start.
  const scrolled = (from, to, room) => Math.min(((from + to) * pixels - room) / 2, from * pixels - 8);
  frame.scrollTo(
    scrolled(box[0] - left, box[2] - left, frame.clientWidth),
    scrolled(box[1] - top, box[3] - top, frame.clientHeight),
  );
}

// By steps, or back to the page's width for 0. What is under `about` stays there: by default, the marked value.
export function zoom(steps, about) {
  const before = $("leaf").getBoundingClientRect();
  const around = ($("mark").hidden ? paper : $("mark")).getBoundingClientRect();
  const { x, y } = about ?? { x: around.x + around.width / 2, y: around.y + around.height / 2 };
  remember({ zoom: steps ? Math.min(Math.max(memory.zoom * ZOOM.step ** steps, ZOOM.least), ZOOM.most) : 1 });
  layOut();
  const after = $("leaf").getBoundingClientRect();
  const growth = after.width / before.width;
  pan(after.x + (x - before.x) * growth - x, after.y + (y - before.y) * growth - y);
}

export const pan = (across, down) => paper.scrollBy(across, down);

paper.addEventListener(
  "wheel",
  (event) => {
    if (!event.ctrlKey || !event.deltaY) return;
    event.preventDefault();
    zoom(-event.deltaY / 100, event);
  },
  { passive: false },
);
$("leaf").onpointerdown = (event) => $("leaf").setPointerCapture(event.pointerId);
$("leaf").onpointermove = (event) => event.buttons && pan(-event.movementX, -event.movementY);
addEventListener("resize", layOut);
