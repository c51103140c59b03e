// A part of the page that shows what the server renders for one path.

import { $, element, explanation } from "./dom.js";
import { fragment } from "./server.js";

export class Pane {
  path; // undefined after a failure, so that the next `show` tries again
  #request;

  constructor(selector) {
    this.node = $(selector);
  }

  // Resolves to true if it now shows something new. A later call cancels an earlier one.
  async show(path, load = fragment) {
    if (path === this.path) return false;
    this.path = path;
    this.#request?.abort();
    const { signal } = (this.#request = new AbortController());
    try {
      const content = path ? await load(path, { signal }) : "";
      signal.throwIfAborted();
      this.node.replaceChildren(content);
      return true;
    } catch (error) {
      if (!signal.aborted) this.fail(error);
      return false;
    }
  }

  // The same path again; null if the pane has moved on meanwhile.
  async reload(options) {
    const { path } = this;
    const content = path ? await fragment(path, options) : null;
    return path === this.path ? content : null;
  }

  fail(error) {
    this.path = undefined;
    if (error.status === 401) return; // the whole page says so
    const box = explanation(error.status === 404 ? "Not found" : "That did not work", error.message);
    box.append(element("a", { href: "/", textContent: "All sessions" }));
    this.node.replaceChildren(box);
  }
}
