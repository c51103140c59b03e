// Finding, making and updating elements.

export const $ = (selector, root = document) => root.querySelector(selector);
export const $$ = (selector, root = document) => [...root.querySelectorAll(selector)];
export const element = (tag, fields) => Object.assign(document.createElement(tag), fields);
export const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

// The distance from the top of a scrolling box to the top of a node in it.
export const offsetIn = (box, node) => node.getBoundingClientRect().top - box.getBoundingClientRect().top;

export function isInSight(box, node) {
  const top = offsetIn(box, node);
  return node.checkVisibility() && top + node.getBoundingClientRect().height > 0 && top < box.clientHeight;
}

// Leaves an unchanged node alone, so that a selection in it or an open menu survives.
export function update(old, fresh) {
  if (old.isEqualNode(fresh)) return old;
  const controls = "a, button, summary";
  const focused = $$(controls, old).indexOf(document.activeElement);
  old.replaceWith(fresh);
  $$(controls, fresh)[focused]?.focus({ preventScroll: true });
  return fresh;
}

// A message from the server, in which `backticks` stand around commands.
export function explanation(title, message) {
  const pieces = message
    .split("`")
    .map((piece, index) => (index % 2 ? element("code", { textContent: piece }) : piece));
  const [box, words] = [element("div", { className: "empty", role: "alert" }), element("p")];
  words.append(...pieces);
  box.append(element("h2", { textContent: title }), words);
  return box;
}

let toastTimer;

export function toast(words, { isError = false, seconds = 3.5 } = {}) {
  const box = Object.assign($("#toast"), { textContent: words, className: isError ? "error" : "" });
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => (box.textContent = ""), seconds * 1000);
}

export const complain = (error) => toast(error.message.replaceAll("`", ""), { isError: true, seconds: 8 });
