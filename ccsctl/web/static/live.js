// Following the daemon's events. Only a visible tab does: a browser allows six connections to a port.

import { $, pause, update } from "./dom.js";
import { refreshList, refreshProjects } from "./list.js";
import { render } from "./navigation.js";
import { followSession, readingPlace, showTitle } from "./reader.js";
import { GONE, api, fragment } from "./server.js";

const RETRY_EVERY = 1500;
const AGES_EVERY = 60_000;
const SHORTEST_REST = 150;
const REST_PER_WORK = 3; // so that repeating a slow search stays cheap
const LONGEST_REST = 3000;
const UNASKED = { unasked: true };

let changed = new Set(); // ids and projects; null if anything may have
let isDue = false;
let isRefreshing = false;
const seen = new Set();

async function refreshWaiting() {
  update($("#waiting"), $("#waiting", await fragment("/waiting", UNASKED)));
  showTitle();
}

// Changes that come during a refresh are taken together in the next.
export async function refresh(names) {
  changed = changed && names && new Set([...changed, ...names]);
  isDue = true;
  if (isRefreshing) return;
  isRefreshing = true;
  while (isDue) {
    while ($(":active")) await pause(50); // replacing what is being pressed would lose the click
    const [taken, began] = [changed, performance.now()];
    [changed, isDue] = [new Set(), false];
    const work = [followSession(taken, UNASKED), refreshList(UNASKED), refreshWaiting()];
    if (!taken || [...taken].some((name) => !seen.has(name))) work.push(refreshProjects(UNASKED));
    taken?.forEach((name) => seen.add(name));
    // A failure leaves what is shown, and the stream of events tells why.
    await Promise.allSettled(work);
    await pause(Math.min(SHORTEST_REST + REST_PER_WORK * (performance.now() - began), LONGEST_REST));
  }
  isRefreshing = false;
}

async function* lines(response) {
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  for (let rest = "", chunk; !(chunk = await reader.read()).done;) {
    const whole = (rest + chunk.value).split("\n");
    rest = whole.pop();
    yield* whole;
  }
}

const tell = (words) => ($("#status").textContent = words.replaceAll("`", ""));

async function listen(signal) {
  let wasCut = !$("#locked").hidden;
  while (!signal.aborted) {
    try {
      const response = await api("/events", { signal });
      if (wasCut) await render(readingPlace()); // loads what failed meanwhile
      for await (const line of lines(response)) {
        const { is_running: isRunning, names } = JSON.parse(line);
        tell(isRunning ? "" : "The daemon has stopped, so this is not live.");
        if (isRunning) refresh(names);
      }
      tell(GONE);
    } catch (error) {
      if (!signal.aborted) tell(error.status === 401 ? "" : GONE);
    }
    wasCut = true;
    await pause(RETRY_EVERY);
  }
}

export function follow() {
  let listening;
  const listenIfVisible = () => {
    listening?.abort();
    if (!document.hidden) listen((listening = new AbortController()).signal);
  };
  addEventListener("visibilitychange", listenIfVisible);
  listenIfVisible();
  setInterval(() => document.hidden || refresh([]), AGES_EVERY);
  // Indexing sends no events.
  setInterval(() => document.hidden || ($("[data-incomplete]") && refresh([])), RETRY_EVERY);
}
