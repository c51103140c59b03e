// The steps of a conversation: loading more of them, unfolding calls, and adding new ones.

import { $, $$, complain, offsetIn, update } from "./dom.js";
import { mark } from "./marks.js";
import { fragment } from "./server.js";

const MOST_RUNNING_CALLS = 20;
export const LATER = "[data-more]:not([data-earlier])";

export const entryAt = (key, root) => $(`.entry[data-key="${CSS.escape(key)}"]`, root);
export const entriesOf = (thread) => $$(":scope > .entry", thread);

export class Transcript {
  #loading = new WeakMap();
  #nearEdge;

  // `folds` has, by an entry's key, whether the reader left it open.
  constructor(path, words, folds = {}) {
    Object.assign(this, { path, words, folds });
  }

  // Readies entries before they are on the page, so that nothing shifts afterwards.
  async prepare(content) {
    const counts = {};
    for (const { dataset } of $$(".entry", content)) {
      counts[dataset.position] = (counts[dataset.position] ?? 0) + 1; // one record can hold several
      dataset.key = `${dataset.position}#${counts[dataset.position]}`;
    }
    mark(content, this.words);
    const foldable = $$(".entry > details", content);
    for (const details of foldable)
      details.open = this.folds[details.parentElement.dataset.key] ?? details.open;
    await Promise.all(foldable.filter((details) => details.open).map((details) => this.#unfold(details)));
    return content;
  }

  // From now on, a button for more steps presses itself when it comes near the screen.
  attach(scroller) {
    this.scroller = scroller;
    const onSight = (seen) =>
      seen.forEach((edge) => edge.isIntersecting && this.extend(edge.target).catch(complain));
    this.#nearEdge = new IntersectionObserver(onSight, { root: scroller, rootMargin: "600px" });
    this.#watchEdges();
  }

  #watchEdges() {
    for (const edge of $$("[data-more]", this.scroller)) this.#nearEdge.observe(edge);
  }

  // Scrolling, keys and live updates can all ask for the same thing at once.
  #once(node, load) {
    if (!this.#loading.has(node))
      this.#loading.set(
        node,
        load().finally(() => this.#loading.delete(node)),
      );
    return this.#loading.get(node);
  }

  // Makes a change without moving what is being read.
  #steadily(change) {
    const isBelowTop = (entry) => offsetIn(this.scroller, entry) + entry.offsetHeight > 0;
    const anchor = entriesOf($("[data-steps]", this.scroller)).find(isBelowTop);
    const before = anchor && offsetIn(this.scroller, anchor);
    change();
    if (anchor?.isConnected) this.scroller.scrollTop += offsetIn(this.scroller, anchor) - before;
    this.#watchEdges();
  }

  extend(edge) {
    return this.#once(edge, async () => {
      const steps = await this.prepare(await fragment(edge.dataset.more));
      if (edge.isConnected) this.#steadily(() => edge.replaceWith(steps));
    });
  }

  async toggled(details) {
    this.folds[details.parentElement.dataset.key] = details.open;
    if (!details.open) return;
    const subagentEnd = $(":scope > .panels > .transcript > [data-end]", details);
    await (subagentEnd ? this.#addNewSteps(subagentEnd) : this.#unfold(details));
    this.#watchEdges();
  }

  #unfold(details) {
    return this.#once(details, async () => {
      if ("folded" in details.dataset) {
        const fresh = await this.#readAgain(details.parentElement);
        // Its result may have arrived meanwhile, and is newer than this answer.
        if ("folded" in details.dataset) $(".panels", details).replaceWith($(".panels", fresh));
        delete details.dataset.folded;
      }
      const inner = $(":scope > .panels > [data-subagent]:empty", details);
      if (inner) inner.append(await this.prepare(await this.#read({ at: inner.dataset.subagent, start: 0 })));
    });
  }

  #read(parameters, options) {
    return fragment(`${this.path}?${new URLSearchParams(parameters)}`, options);
  }

  // A tool call with its input and result, as it is now.
  async #readAgain(entry, options) {
    const [position, number] = entry.dataset.key.split(/#(?=\d+$)/);
    const fresh = $$(".entry", await this.#read({ at: position, limit: 1 }, options))[number - 1];
    if (!fresh?.matches(".tool")) throw new Error("That call is no longer in the transcript.");
    mark(fresh, this.words);
    return fresh;
  }

  // Resolves to false if the conversation no longer goes on from what is shown, as after a rewind.
  async catchUp(options) {
    for (const entry of $$("[data-unanswered]", this.scroller).slice(-MOST_RUNNING_CALLS)) {
      await this.#updateCall(entry, options);
    }
    const ends = $$("[data-end]", this.scroller).filter((end) => end.parentElement.checkVisibility());
    const isJoined = await Promise.all(ends.map((end) => this.#addNewSteps(end, options)));
    return isJoined.every(Boolean);
  }

  async #updateCall(entry, options) {
    const [details, fresh] = [$("details", entry), await this.#readAgain(entry, options)];
    const hasNewSubagent = $("[data-subagent]", fresh) && !$("[data-subagent]", entry);
    if ("unanswered" in fresh.dataset && !hasNewSubagent) return;
    const subagent = $("[data-subagent]", entry);
    this.#steadily(() => {
      if (subagent) $("[data-subagent]", fresh)?.replaceWith(subagent);
      $("summary", details).replaceChildren(...$("summary", fresh).childNodes);
      update($(".panels", details), $(".panels", fresh));
    });
    entry.toggleAttribute("data-unanswered", "unanswered" in fresh.dataset);
    delete details.dataset.folded;
    if (details.open) await this.#unfold(details);
  }

  // The server starts a few steps back, which shows where the new steps join the old.
  #addNewSteps(end, options) {
    return this.#once(end, async () => {
      const fresh = await this.prepare(await fragment(end.dataset.end, options));
      if (!end.isConnected) return true;
      const shown = entriesOf(end.parentElement);
      const freshByKey = new Map([...fresh.children].map((node) => [node.dataset.key, node]));
      const joint = shown.findIndex((entry) => freshByKey.has(entry.dataset.key));
      if (joint < 0 && shown.length) return false;
      this.#steadily(() => merge(shown.slice(joint), fresh, end));
      return true;
    });
  }
}

// Puts `fresh` in place of the entries `old` and the marker `end`. Entries that are in both stay.
function merge(old, fresh, end) {
  const left = new Map(old.map((entry) => [entry.dataset.key, entry]));
  let next = end;
  for (const node of [...fresh.children].reverse()) {
    const same = left.get(node.dataset.key);
    left.delete(node.dataset.key);
    if (!same) next.before(node);
    next = same ?? node;
  }
  for (const gone of [...left.values(), end]) gone.remove();
}
