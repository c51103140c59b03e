// The sidebar: its filters, its rows, and the row that is chosen.

import { address, listPath } from "./address.js";
import { $, $$, update } from "./dom.js";
import { markSubstrings } from "./marks.js";
import { recall, remember } from "./memory.js";
import { Pane } from "./pane.js";
import { fragment } from "./server.js";

export const side = new Pane("#side");
const results = new Pane("#results");

// Of the list that is shown. `index` outlasts the chosen row, which a filter can lose.
let place = { path: null };

const rows = () => $$(".result", results.node);
const keyOf = (row) => row.dataset.id && `${row.dataset.id}/${row.dataset.item ?? ""}`;

function withMarks(content) {
  const words = (address().parameters.get("q") ?? "").split(/\s+/);
  for (const snippet of $$("[data-marks]", content)) markSubstrings(snippet, words);
  return content;
}

export async function showList() {
  const path = listPath("results");
  if (path !== place.path) remember(path, (place = recall(path) ?? { path, scrollTop: 0 }));
  const load = async (...request) => withMarks(await fragment(...request));
  await results.show(path && place.rows ? `${path}&rows=${place.rows}` : path, load);
  if (path !== place.path) return;
  results.node.scrollTop = place.scrollTop;
  markChosen();
}

export function showMoreRows(count) {
  place.rows = count;
  return showList();
}

results.node.addEventListener("scroll", () => {
  if (results.node.checkVisibility()) place.scrollTop = results.node.scrollTop;
});

// The row of what is open, or else of what was open last.
export function markChosen() {
  const { id, parameters } = address();
  const isOpen = ({ dataset }) =>
    dataset.id.startsWith(id) && (!dataset.item || dataset.item === parameters.get("item"));
  const chosen = rows().find(id ? isOpen : (row) => keyOf(row) === place.chosen);
  for (const row of rows()) row.classList.toggle("chosen", row === chosen);
  if (chosen) Object.assign(place, { chosen: keyOf(chosen), index: rows().indexOf(chosen) });
}

export function revealChosen() {
  if (!results.node.matches(":hover")) $(".chosen")?.scrollIntoView({ block: "nearest" });
}

// Rows that have not changed stay, with the focus and the pointer on them.
export async function refreshList(options) {
  const fresh = await results.reload(options);
  if (!fresh) return;
  $(".chosen")?.classList.remove("chosen");
  const old = new Map(rows().map((row) => [keyOf(row), row]));
  const nodes = [...withMarks(fresh).children].map((node) =>
    old.has(keyOf(node)) ? update(old.get(keyOf(node)), node) : node,
  );
  const focused = document.activeElement;
  for (const node of [...results.node.children]) if (!nodes.includes(node)) node.remove();
  nodes.forEach(
    (node, index) =>
      node === results.node.children[index] ||
      results.node.insertBefore(node, results.node.children[index] ?? null),
  );
  if (focused !== document.activeElement) focused.focus({ preventScroll: true }); // moving a row loses it
  markChosen();
}

export async function refreshProjects(options) {
  const fresh = await side.reload(options);
  const [old, now] = [side.node, fresh].map((root) => root && $("[name=project]", root));
  if (old && now && old.length !== now.length) old.replaceChildren(...now.options);
}

export async function chooseRow(step) {
  const target = () => {
    const from = rows().indexOf($(".chosen"));
    // Where the chosen row has gone, the next one has taken its place.
    return rows()[from >= 0 ? from + step : (place.index ?? 0) + Math.min(step, 0)];
  };
  const more = $("[data-rows]");
  if (!target() && step > 0 && more) await showMoreRows(more.dataset.rows);
  const row = target();
  row?.scrollIntoView({ block: "nearest" });
  if (row) $(".row", row).click();
}
