// The main pane: opening a page at the right place, remembering that place, and following a session.

import { address, mainPath } from "./address.js";
import { $, complain, offsetIn, update } from "./dom.js";
import { mark, markAt, markSubstrings, showMatch } from "./marks.js";
import { Pane } from "./pane.js";
import { fragment } from "./server.js";
import { LATER, Transcript, entriesOf, entryAt } from "./transcript.js";

const AT_THE_END = 60; // pixels; a reader this close follows what is added

export const main = new Pane("#main");
export let transcript = null; // of the conversation that is shown, if one is
let arriving; // resolves when no page is on its way any more
let arrivedAt; // the path, once the page is loaded and scrolled to its place

const scroller = () => $(".scroller", main.node);
const isAtEnd = (box) =>
  box.scrollHeight - box.scrollTop - box.clientHeight < AT_THE_END && !$(`[data-steps] > ${LATER}`);

// An entry and its distance from the top, since the same pixels can hold other steps next time.
export function readingPlace() {
  const box = scroller();
  if (arrivedAt !== main.path || !box?.checkVisibility()) return null;
  if (!transcript) return { offset: -box.scrollTop };
  const entry = entriesOf($("[data-steps]")).find((each) => offsetIn(box, each) + each.offsetHeight > 0);
  const { key, position } = entry?.dataset ?? {};
  return entry && { key, position, offset: offsetIn(box, entry), folds: transcript.folds };
}

// At `place` if there is one, else where the address says.
export function showMain(place) {
  const opening = open(place).catch(complain);
  arriving = Promise.all([arriving, opening]).then(() => {});
  return opening;
}

async function open(place) {
  const { parameters } = address();
  let loaded = null;

  async function load(path, options) {
    const content = await fragment(path, options);
    const thread = $("[data-steps]", content);
    if (!thread) return content;
    loaded = new Transcript(thread.dataset.steps, parameters.getAll("mark"), { ...place?.folds });
    await loaded.prepare(thread);
    if (place?.key && !entryAt(place.key, thread)) {
      // If the transcript no longer has that place, the first page will do.
      const around = `${loaded.path}?${new URLSearchParams({ at: place.position, no_hit: 1 })}`;
      const steps = await fragment(around, options).catch(() => null);
      if (steps) thread.replaceChildren(await loaded.prepare(steps));
    }
    return content;
  }

  const path = mainPath();
  if (path !== main.path) arrivedAt = null;
  const isNew = await main.show(path, load);
  if (isNew || main.path === undefined) transcript = isNew ? loaded : null;
  showTitle();
  if (isNew && scroller()) await arrive(scroller(), place, parameters);
  if (isNew && path === main.path) arrivedAt = path;
}

export function showTitle() {
  const waiting = $("#waiting a")?.dataset.count;
  const title = [$(".heading h1")?.textContent, "ccsd"].filter(Boolean).join(" · ");
  document.title = waiting ? `(${waiting}) ${title}` : title;
}

async function arrive(box, place, parameters) {
  const [words, hit] = [parameters.getAll("mark"), $(".hit", box)];
  if (hit && !transcript) markSubstrings(hit, words);
  if (!transcript) mark(box, words);
  const match = hit ? markAt(hit, parameters.get("passage") ?? "") : $("mark", box);
  if (!document.activeElement.matches("input, select")) box.focus({ preventScroll: true });
  transcript?.attach(box);
  box.addEventListener("scroll", () => isAtEnd(box) && $("#unread")?.toggleAttribute("hidden", true));
  if (place) {
    match?.classList.add("current");
    await returnTo(box, place);
  } else if (match) showMatch(match);
  else if (hit) hit.scrollIntoView({ block: "start" });
  else if (parameters.has("end")) box.scrollTop = box.scrollHeight;
}

async function returnTo(box, { key, offset }) {
  if (!key) return box.scrollTo(0, -offset);
  const entry = entryAt(key, box);
  while (entry?.isConnected) {
    box.scrollTop += offsetIn(box, entry) - offset;
    // The place can lie in steps of a subagent that are not loaded, or too near the loaded end.
    const isTooLow = offsetIn(box, entry) > offset + 1;
    const edge =
      (entry.offsetHeight < -offset && $(LATER, entry)) || (isTooLow && $(`[data-steps] > ${LATER}`, box));
    if (!edge) return;
    await transcript.extend(edge);
  }
}

// `names` has the ids and projects of the sessions that changed; null stands for all. The project
// counts because a conversation can go on under another id.
export async function followSession(names, options) {
  await arriving; // that page may have been read just before the change
  const [followed, box, heading] = [transcript, scroller(), $(".heading[data-id]")];
  if (!followed || !heading) return;
  const { id, project, total } = heading.dataset;
  if (names && !names.has(id) && !names.has(project)) return;
  try {
    const at = address().parameters.get("at") ?? "";
    const fresh = $(
      ".heading",
      await fragment(`/main/sessions/${id}?${new URLSearchParams({ at, limit: 1 })}`, options),
    );
    if (followed !== transcript) return;
    const [wasAtEnd, top] = [isAtEnd(box), box.scrollTop];
    updateHeading(heading, fresh);
    const isJoined = await followed.catchUp(options);
    if (followed !== transcript) return;
    const isFollowing = wasAtEnd && (box.scrollTop >= top || isAtEnd(box));
    if (isFollowing && (!isJoined || $(`[data-steps] > ${LATER}`))) $("#unread").click();
    else if (isFollowing) box.scrollTop = box.scrollHeight;
    else if (!isJoined) await reopen();
    else if (+fresh.dataset.total > +total) $("#unread").hidden = false;
  } catch (error) {
    if (error.status !== 404 || followed !== transcript) throw error;
    transcript = null;
    main.fail(error); // it was deleted, so its text must go too
  }
}

function reopen() {
  const place = readingPlace();
  main.path = undefined;
  return showMain(place);
}

function updateHeading(heading, fresh) {
  Object.assign(heading.dataset, fresh.dataset);
  update($(".naming", heading), $(".naming", fresh));
  // A button that is at work must not turn into its opposite under the pointer.
  if (!$("[aria-busy], :popover-open", heading)) update($(".actions", heading), $(".actions", fresh));
  showTitle();
}
