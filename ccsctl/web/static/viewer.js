// The server renders every pane. This script keeps them in step with the address, and sends the
// token, which it holds in storage that belongs to this one port.

const FILTERS = {
  sessions: ["q", "project", "state"],
  snapshots: ["q", "store", "db", "category"],
  charts: [],
};
const SNAPSHOT_SOURCE = ["store", "db"];
const GONE = "The viewer has stopped. `ccsctl view` starts it again.";

const $ = (selector, root = document) => root.querySelector(selector);
const $$ = (selector, root = document) => [...root.querySelectorAll(selector)];
const element = (tag, fields) => Object.assign(document.createElement(tag), fields);
const panes = { side: $("#side"), results: $("#results"), main: $("#main") };
const shown = {};
const requests = {};

// Talking to the server

async function api(path, method = "GET", signal = null) {
  const headers = { Authorization: `Bearer ${localStorage.token}` };
  const response = await fetch(`/api${path}`, { method, headers, signal }).catch((error) => {
    throw signal?.aborted ? error : new Error(GONE);
  });
  if (!response.ok) throw Object.assign(new Error(await response.text()), { status: response.status });
  return response;
}

async function fragment(path, signal) {
  const response = await api(path, "GET", signal);
  const { content } = element("template", { innerHTML: await response.text() });
  for (const time of $$("time", content)) {
    const moment = new Date(time.dateTime);
    const local = moment.toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
    time[time.matches(".age") ? "title" : "textContent"] = local;
  }
  return content;
}

function failure(error) {
  const title = { 401: "This address has no valid key", 404: "Not found" }[error.status];
  const words = element("p");
  error.message.split("`").forEach((piece, index) => {
    words.append(index % 2 ? element("code", { textContent: piece }) : piece);
  });
  const box = element("div", { className: "empty", role: "alert" });
  box.append(element("h2", { textContent: title ?? "That did not work" }), words);
  if (error.status !== 401) box.append(element("a", { href: "/", textContent: "All sessions" }));
  return box;
}

// Resolves to true if the pane now shows something new.
async function fill(pane, path, again = false) {
  if (shown[pane] === path && !again) return false;
  shown[pane] = path;
  requests[pane]?.abort();
  const { signal } = (requests[pane] = new AbortController());
  try {
    panes[pane].replaceChildren(path ? await fragment(path, signal) : "");
    document.body.classList.remove("locked");
    return true;
  } catch (error) {
    if (signal.aborted) return false;
    shown[pane] = undefined;
    panes[pane].replaceChildren(pane === "side" ? "" : failure(error));
    document.body.classList.toggle("locked", error.status === 401);
    return false;
  }
}

function toast(words, isError = false) {
  const box = Object.assign($("#toast"), { textContent: words, className: isError ? "error" : "" });
  clearTimeout(toast.timer);
  toast.timer = setTimeout(() => (box.textContent = ""), isError ? 8000 : 3500);
}

// The address

function place(url = location) {
  const [section, id] = url.pathname.split("/").slice(1);
  return { section: section || "sessions", id, parameters: new URLSearchParams(url.search) };
}

function query(parameters, names) {
  return `?${new URLSearchParams([...parameters].filter(([name]) => names.includes(name)))}`;
}

function withFilters(address) {
  const url = new URL(address, location);
  const [from, to] = [place(), place(url)];
  const kept = [...SNAPSHOT_SOURCE, ...(from.section === to.section ? FILTERS[to.section] : [])];
  for (const [name, value] of from.parameters) {
    if (kept.includes(name) && !url.searchParams.has(name)) url.searchParams.set(name, value);
  }
  return url;
}

async function go(address) {
  const url = withFilters(address);
  if (url.href === location.href) shown.main = undefined;
  else history.pushState(null, "", url);
  await render();
}

async function render() {
  const token = new URLSearchParams(location.hash.slice(1)).get("token");
  if (token) {
    localStorage.token = token;
    history.replaceState(null, "", location.pathname + location.search);
  }
  const { section, id, parameters } = place();
  Object.assign(document.body.dataset, { section, pane: id || section === "charts" ? "main" : "list" });
  for (const tab of $$(".top nav a")) tab.ariaCurrent = tab.pathname === `/${section}` ? "page" : null;
  const wanted = query(parameters, ["at", "mark", "end", "tab", ...(section === "sessions" ? [] : SNAPSHOT_SOURCE)]);
  const main = fill("main", `/main/${section}${id ? `/${id}` : ""}${wanted}`).then((isNew) => isNew && arrive());
  // The list waits, so that a conversation's first screen has the server to itself.
  if (id) await main;
  await Promise.all([main, list(), fill("side", listPath("side"))]);
  if (!panes.results.matches(":hover")) $(".chosen")?.scrollIntoView({ block: "nearest" });
}

function listPath(pane) {
  const { section, parameters } = place();
  return section === "charts" ? "" : `/${pane}/${section}${query(parameters, FILTERS[section])}`;
}

async function list({ again = false, rows = null } = {}) {
  const path = listPath("results");
  if (path !== list.path) Object.assign(list, { path, rows: "" });
  if (rows) list.rows = `&rows=${rows}`;
  if (await fill("results", path && path + list.rows, again)) {
    if (!again && !rows) panes.results.scrollTop = 0;
    const words = (place().parameters.get("q") ?? "").split(/\s+/);
    for (const snippet of $$("[data-marks]", panes.results)) mark(snippet, words);
  }
  const { id } = place();
  for (const row of $$(".result")) row.classList.toggle("chosen", !!id && row.dataset.id.startsWith(id));
}

function filter(form) {
  const url = new URL(location);
  for (const [name, value] of new FormData(form)) {
    if (value) url.searchParams.set(name, value);
    else url.searchParams.delete(name);
  }
  history.replaceState(null, "", url);
  shown.side = listPath("side");
  return list();
}

// A conversation

function mark(root, words = place().parameters.getAll("mark")) {
  const escaped = words.filter(Boolean).map((word) => word.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"));
  if (!escaped.length) return;
  const pattern = new RegExp(`(${escaped.sort((a, b) => b.length - a.length).join("|")})`, "iu");
  const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
  const nodes = [];
  while (walker.nextNode()) nodes.push(walker.currentNode);
  for (const node of nodes) {
    if (!pattern.test(node.data) || node.parentElement?.closest("mark, button, .entry > header")) continue;
    const pieces = node.data.split(pattern);
    node.replaceWith(...pieces.map((piece, index) => (index % 2 ? element("mark", { textContent: piece }) : piece)));
  }
}

function showMatch(match) {
  $("mark.current")?.classList.remove("current");
  match?.classList.add("current");
  match?.scrollIntoView({ block: "center" });
}

function nextMatch(step) {
  const matches = $$("mark", panes.main).filter((match) => match.checkVisibility());
  showMatch(matches.at((matches.indexOf($("mark.current")) + step) % matches.length));
}

function arrive() {
  document.title = [$(".heading h1")?.textContent, "ccsd"].filter(Boolean).join(" · ");
  const scroller = $(".scroller");
  if (!scroller) return;
  mark(panes.main);
  const match = $(".hit details > :not(summary) mark") ?? $(".hit mark");
  if (match) showMatch(match);
  else if ($(".hit")) $(".hit").scrollIntoView({ block: "start" });
  else if (place().parameters.has("end")) scroller.scrollTop = scroller.scrollHeight;
  else showMatch($("mark", scroller));
  if (!document.activeElement.matches("input, select")) scroller.focus({ preventScroll: true });
  nearEdge?.disconnect();
  const onSight = (seen) => seen.forEach((edge) => edge.isIntersecting && edge.target.click());
  nearEdge = new IntersectionObserver(onSight, { root: scroller, rootMargin: "600px" });
  watch(scroller);
}

let nearEdge;
const watch = (root) => $$("[data-more]", root).forEach((edge) => nearEdge.observe(edge));

async function extend(edge) {
  const steps = await fragment(edge.dataset.more);
  if (!edge.isConnected) return;
  mark(steps);
  const [scroller, parent] = [$(".scroller"), edge.parentElement];
  const anchor = "earlier" in edge.dataset ? edge.nextElementSibling : scroller;
  const before = anchor.getBoundingClientRect().top;
  edge.replaceWith(steps);
  scroller.scrollTop += anchor.getBoundingClientRect().top - before;
  watch(parent);
}

async function unfold(details) {
  const { steps } = details.closest("[data-steps]").dataset;
  if ("folded" in details.dataset) {
    const entry = details.parentElement;
    const { position } = entry.dataset;
    const calls = `.tool[data-position="${CSS.escape(position)}"]`;
    const fresh = await fragment(`${steps}?${new URLSearchParams({ at: position, limit: 1 })}`);
    const panels = $(".panels", $$(calls, fresh)[$$(calls, entry.parentElement).indexOf(entry)]);
    mark(panels);
    $(".panels", details).replaceWith(panels);
    delete details.dataset.folded;
  }
  const inner = $(":scope > .panels > [data-subagent]:empty", details);
  if (inner) {
    inner.replaceChildren(await fragment(`${steps}?${new URLSearchParams({ at: inner.dataset.subagent, start: 0 })}`));
    mark(inner);
    watch(inner);
  }
}

// Buttons, by the data attribute that they carry

const ACTIONS = {
  more: extend,
  rows: (button) => list({ rows: button.dataset.rows }),
  async copy(button) {
    await navigator.clipboard.writeText(button.dataset.copy);
    toast("Copied the resume command.");
  },
  async post(button) {
    toast(await (await api(button.dataset.post, "POST")).text());
    const fresh = await fragment(`/main/sessions/${place().id}?limit=1`);
    $(".heading").replaceWith($(".heading", fresh));
    $("[data-post]").focus();
    await list({ again: true });
  },
  async download(button) {
    toast("Redacting…");
    const response = await api(button.dataset.download, "POST");
    const name = decodeURIComponent(response.headers.get("Content-Disposition").split("''")[1]);
    const href = URL.createObjectURL(await response.blob());
    element("a", { href, download: name }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
    toast(`Saved ${name}. Redactions: ${response.headers.get("X-Redacted")}.`);
  },
};

const complain = (error) => toast(error.message.replaceAll("`", ""), true);

addEventListener("click", async (event) => {
  const link = event.target.closest("a[href^='/']");
  if (link && !(event.ctrlKey || event.metaKey || event.shiftKey)) {
    event.preventDefault();
    return go(link.href);
  }
  const button = event.target.closest("button");
  const action = Object.keys(ACTIONS).find((name) => button && name in button.dataset);
  if (!action || button.ariaBusy) return;
  button.ariaBusy = "true";
  await ACTIONS[action](button).catch(complain);
  button.ariaBusy = null;
});

addEventListener("toggle", ({ target }) => target.open && unfold(target).catch(complain), true);
addEventListener("input", (event) => event.isComposing || filter(event.target.form));
addEventListener("compositionend", (event) => filter(event.target.form));
addEventListener("popstate", render);
addEventListener("visibilitychange", () => document.hidden || list({ again: true }));
addEventListener("submit", async (event) => {
  event.preventDefault();
  document.activeElement.blur();
  await filter(event.target);
  await list({ again: true });
  $(".row")?.click();
});

// Keys

function chooseRow(step) {
  const rows = $$(".result");
  const from = rows.indexOf($(".result.chosen"));
  const ahead = step > 0 ? rows.slice(from + 1) : rows.slice(0, Math.max(from, 0)).reverse();
  const next = ahead.find((row) => !row.matches(".chosen"));
  next?.scrollIntoView({ block: "nearest" });
  (next ? $(".row", next) : step > 0 ? $("[data-rows]") : null)?.click();
}

function moveFocus(step) {
  const stops = $$("aside :is(input, a, button)");
  stops[stops.indexOf(document.activeElement) + step]?.focus();
}

const toList = () => place().id && go(`/${place().section}`);
const KEYS = {
  async "/"() {
    if (!$("aside").checkVisibility()) await go(place().id ? `/${place().section}` : "/sessions");
    $("[name=q]")?.focus();
    $("[name=q]")?.select();
  },
  j: () => chooseRow(1),
  k: () => chooseRow(-1),
  n: () => nextMatch(1),
  N: () => nextMatch(-1),
  g: () => $("[data-key='g']")?.click(),
  G: () => $("[data-key='G']")?.click(),
  Escape: toList,
};

addEventListener("keydown", (event) => {
  const { key, target } = event;
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing || $(":popover-open")) return;
  const step = { ArrowDown: 1, ArrowUp: -1 }[key];
  if (step && target.matches("aside :is(input, a, button)")) moveFocus(step);
  else if (key === "Escape" && target.matches("input")) target.blur();
  else if (Object.hasOwn(KEYS, key) && !target.matches("input, select")) KEYS[key]();
  else return;
  event.preventDefault();
});

// Light and dark

const applyTheme = () => (document.documentElement.style.colorScheme = localStorage.theme ?? "");
$("#theme").addEventListener("click", () => {
  if (localStorage.theme) delete localStorage.theme;
  else localStorage.theme = matchMedia("(prefers-color-scheme: dark)").matches ? "light" : "dark";
  applyTheme();
});

applyTheme();
render();
