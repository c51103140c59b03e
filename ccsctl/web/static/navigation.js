// Keeping the panes in step with the address, and the browser's history with what the user does.

import { address, listPath, withFilters } from "./address.js";
import { $, $$ } from "./dom.js";
import { markChosen, revealChosen, showList, side } from "./list.js";
import { recall, remember, store } from "./memory.js";
import { main, readingPlace, showMain } from "./reader.js";
import { takeToken } from "./server.js";

// The names under which the reading place is kept: the history entry's, and the page's own.
let shownAs = [];

function rememberPlace() {
  const place = readingPlace();
  if (place) for (const name of shownAs) remember(name, place);
}

function nameEntry() {
  if (!history.state?.name) history.replaceState({ ...history.state, name: crypto.randomUUID() }, "");
  const { parameters } = address();
  // A subagent or another tab of the session is not where its row should lead back to.
  const isAside = parameters.has("tab") || parameters.get("at")?.includes("/");
  shownAs = isAside ? [history.state.name] : [history.state.name, location.pathname];
}

export async function render(place) {
  await takeToken();
  nameEntry();
  const { section, id } = address();
  Object.assign(document.body.dataset, { section, pane: id || section === "charts" ? "main" : "list" });
  for (const tab of $$(".top nav a")) tab.ariaCurrent = tab.pathname === `/${section}` ? "page" : null;
  markChosen();
  const shown = showMain(place ?? recall(history.state.name));
  // The list waits, so that a conversation's first screen has the server to itself.
  if (id) await shown;
  await Promise.all([shown, showList(), side.show(listPath("side"))]);
  revealChosen();
}

// With `resume`, a page that was read before opens where it was left.
export function go(link, { resume = false } = {}) {
  const url = withFilters(link);
  rememberPlace();
  if (url.href === location.href) {
    main.path = undefined;
    history.replaceState(null, "", url);
  } else history.pushState(null, "", url);
  return render(resume ? recall(url.pathname) : null);
}

export async function toList() {
  if (!address().id) return;
  await go(`/${address().section}`);
  if (!address().id && document.activeElement === document.body) $(".chosen .row")?.focus();
}

// Back undoes each choice of a filter, and a query as a whole.
export function filter(field) {
  const [url, isTyping] = [new URL(location), field.name === "q"];
  for (const [name, value] of new FormData(field.form)) {
    if (value) url.searchParams.set(name, value);
    else url.searchParams.delete(name);
  }
  rememberPlace();
  if (isTyping && history.state?.isTyping) history.replaceState(history.state, "", url);
  else if (url.href !== location.href) history.pushState({ isTyping }, "", url);
  nameEntry();
  side.path = listPath("side");
  return showList();
}

addEventListener("popstate", () => {
  rememberPlace();
  render();
});
addEventListener("pagehide", () => {
  rememberPlace();
  store();
});
