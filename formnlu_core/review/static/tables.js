// The notice's own values as a list, or one of its tables as a grid, and the ways from one value to the next.

import { $, element } from "./dom.js";

let allColumns = false;

const columnOf = (path) => path.split(".")[2];

function shownColumns({ grid, path }) {
  return grid.columns
    .map((column, place) => ({ ...column, place }))
    .filter(({ used, name }) => allColumns || used || name === columnOf(path));
}

export function toggleColumns() {
  allColumns = !allColumns;
  $("all-columns").ariaPressed = String(allColumns);
}

// The path that lies this many rows down and columns across, or the nearest to it.
export function pathBeside(view, down, across) {
  const nearest = (place, count) => Math.max(0, Math.min(place, count - 1));
  const { header, grid, path } = view;
  if (header) return header[nearest(header.findIndex((cell) => cell.path === path) + down, header.length)].path;
  if (!grid?.count) return path;
  const names = shownColumns(view).map(({ name }) => name);
  const name = names[nearest(names.indexOf(columnOf(path)) + across, names.length)];
  return `${grid.table}.${nearest(grid.row + down, grid.count)}.${name}`;
}

export function nextTable({ tables, grid }, by) {
  const names = ["company_name", ...tables.map(({ name }) => name)];
  return names.at((Math.max(names.indexOf(grid?.table), 0) + by) % names.length);
}

export function showTables(view, open) {
  const { tables, header, grid } = view;
  const cell = ({ path, text, held }, number) => {
    const className = `${held ? "held" : ""} ${number ? "number" : ""}`.trim();
    const made = element("td", { className, title: text, onclick: () => open(path) }, text || (held ? "?" : ""));
    made.dataset.path = path;
    if (path === view.path) made.ariaCurrent = "true";
    return made;
  };
  $("tabs").replaceChildren(...(tables ? tabs(view, open) : []));
  $("values").hidden = !tables;
  if (header) {
    const rows = header.map((value) => element("tr", {}, element("th", { scope: "row" }, value.label), cell(value)));
    $("values").replaceChildren(element("table", {}, ...rows));
  } else if (grid) {
    $("values").replaceChildren(gridTable(view, cell));
  }
  showActions(grid);
  $("values").querySelector("[aria-current]")?.scrollIntoView({ block: "nearest", inline: "nearest" });
}

function tabs({ tables, header, grid }, open) {
  const tab = (text, path, current, held) =>
    element(
      "button",
      {
        type: "button",
        className: held ? "held" : "",
        ariaCurrent: current ? "true" : null,
        onclick: () => open(path),
      },
      text,
    );
  return [
    tab("Notice", "company_name", header, false),
    ...tables.map(({ name, label, rows, unread, held }) =>
      tab(rows || unread ? `${label} (${rows || "not read"})` : label, name, name === grid?.table, held),
    ),
  ];
}

function gridTable(view, cell) {
  const { rows, start, sums } = view.grid;
  const columns = shownColumns(view);
  const running = (text) => (sums && rows.length ? [element("th", { className: "running" }, text)] : []);
  const labels = columns.map(({ label, number }) => element("th", { className: number ? "number" : "" }, label));
  const lines = rows.map((cells, row) =>
    element(
      "tr",
      {},
      element("th", { scope: "row" }, String(start + row + 1)),
      ...columns.map(({ place, number }) => cell(cells[place], number)),
      ...running(sums?.[row]),
    ),
  );
  const head = element("tr", {}, element("th", {}, rows.length ? "" : "No rows"), ...labels, ...running("Running sum"));
  return element("table", {}, element("thead", {}, head), element("tbody", {}, ...lines));
}

function showActions(grid) {
  $("row-actions").hidden = !grid;
  $("file-actions").hidden = Boolean(grid);
  $("sum").textContent = grid?.verdict ?? "";
  if (!grid) return;
  const { start, rows, count, agrees } = grid;
  $("sum").dataset.agrees = agrees;
  $("delete-row").disabled = !count;
  for (const id of ["earlier-rows", "rows", "later-rows"]) $(id).hidden = rows.length === count;
  $("rows").textContent = `Rows ${start + 1} to ${start + rows.length} of ${count}`;
}
