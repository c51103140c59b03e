// Requests to the server. The token lies in storage that belongs to this one port.

import { $, $$, element, explanation } from "./dom.js";

export const GONE = "The viewer has stopped. `ccsctl view` starts it again.";

// `unasked` is for what the page loads by itself, which must not start a stopped daemon.
export async function api(
  path,
  { method = "GET", signal, unasked = false, token = localStorage.token } = {},
) {
  const headers = { Authorization: `Bearer ${token}`, ...(unasked && { "X-Unasked": "1" }) };
  const response = await fetch(`/api${path}`, { method, headers, signal }).catch((error) => {
    throw signal?.aborted ? error : new Error(GONE);
  });
  const problem = response.ok ? "" : await response.text();
  if (token === localStorage.token) setLocked(response.status === 401 && problem);
  if (!response.ok) throw Object.assign(new Error(problem), { status: response.status });
  return response;
}

// The panes stay behind the message, so that a new token finds them as they were.
function setLocked(message) {
  const cover = $("#locked");
  if (cover.hidden === !message) return;
  cover.hidden = !message;
  cover.replaceChildren(message ? explanation("This address has no valid key", message) : "");
  for (const pane of $$("aside, main")) pane.inert = !!message;
}

// Every tab shares the stored token, so one from an old address must not replace it.
export async function takeToken() {
  const token = new URLSearchParams(location.hash.slice(1)).get("token");
  if (!token) return;
  if (token !== localStorage.token && (await api("/key", { token }).catch(() => null)))
    localStorage.token = token;
  // Only now, or a reload during the check would lose it.
  history.replaceState(history.state, "", location.pathname + location.search);
}

const LOCAL_TIME = new Intl.DateTimeFormat([], { dateStyle: "medium", timeStyle: "short" });

export async function fragment(path, options) {
  const response = await api(path, options);
  const { content } = element("template", { innerHTML: await response.text() });
  for (const time of $$("time", content)) {
    const moment = Date.parse(time.dateTime);
    if (!Number.isNaN(moment))
      time[time.matches(".age") ? "title" : "textContent"] = LOCAL_TIME.format(moment);
  }
  return document.adoptNode(content);
}
