// The keyboard.

import { address } from "./address.js";
import { $, $$, complain, isInSight, offsetIn } from "./dom.js";
import { chooseRow } from "./list.js";
import { nextMatch } from "./marks.js";
import { go, toList } from "./navigation.js";
import { transcript } from "./reader.js";
import { LATER } from "./transcript.js";

// From the step that has the focus, or from the top of the screen if that has scrolled away.
async function moveToStep(step, kind) {
  const box = transcript?.scroller;
  if (!box?.isConnected) return;
  const focused = document.activeElement.closest(".entry");
  const isAhead =
    focused && isInSight(box, focused)
      ? (node) =>
          focused.compareDocumentPosition(node) &
          (step > 0 ? Node.DOCUMENT_POSITION_FOLLOWING : Node.DOCUMENT_POSITION_PRECEDING)
      : (node) => offsetIn(box, node) >= 0 === step > 0;
  const stops = $$(`${kind}, ${step > 0 ? LATER : "[data-earlier]"}`, box).filter(
    (node) => node.checkVisibility() && isAhead(node),
  );
  const next = stops.at(step > 0 ? 0 : -1);
  if (next?.matches("[data-more]")) return transcript.extend(next).then(() => moveToStep(step, kind));
  if (!next) return;
  const stop = $(":scope > details > summary", next) ?? Object.assign(next, { tabIndex: -1 });
  stop.focus({ preventScroll: true });
  stop.scrollIntoView({
    block: next.matches(".prompt") || stop.offsetHeight > box.clientHeight ? "start" : "nearest",
  });
}

// Tab goes on from what is on the screen, where a browser would go back to what had the focus.
function tabIntoSight(event) {
  const [box, { target, shiftKey }] = [event.target.closest(".scroller"), event];
  if (!box || (target === box ? shiftKey : isInSight(box, target))) return;
  const stop = $$("a[href], summary, button", box)
    .filter((node) => isInSight(box, node))
    .at(shiftKey ? -1 : 0);
  if (!stop) return;
  event.preventDefault();
  stop.focus({ preventScroll: true });
  stop.scrollIntoView({ block: "nearest" });
}

function moveInSidebar(step) {
  const stops = $$("aside :is(input, a, button)");
  stops[stops.indexOf(document.activeElement) + step]?.focus();
}

const KEYS = {
  async "/"() {
    if (!$("aside").checkVisibility()) await go(address().id ? `/${address().section}` : "/sessions");
    $("[name=q]")?.focus();
    $("[name=q]")?.select();
  },
  j: () => chooseRow(1),
  k: () => chooseRow(-1),
  J: () => moveToStep(1, ".entry"),
  K: () => moveToStep(-1, ".entry"),
  "]": () => moveToStep(1, "[data-steps] > .prompt"),
  "[": () => moveToStep(-1, "[data-steps] > .prompt"),
  n: () => nextMatch(1),
  N: () => nextMatch(-1),
  g: () => $("[data-shortcut='g']")?.click(),
  G: () => $("[data-shortcut='G']")?.click(),
  Escape: toList,
};

addEventListener("keydown", (event) => {
  const { key, target } = event;
  // On many keyboards a bracket needs AltGr, which Windows reports as Ctrl and Alt.
  const isChord = (event.ctrlKey || event.metaKey || event.altKey) && !event.getModifierState("AltGraph");
  if (isChord || event.isComposing || $(":popover-open")) return;
  if (key === "Tab") return tabIntoSight(event);
  const step = { ArrowDown: 1, ArrowUp: -1 }[key];
  if (step && target.matches("aside :is(input, a, button)")) moveInSidebar(step);
  else if (key === "Escape" && target.matches("input, select")) target.blur();
  else if (Object.hasOwn(KEYS, key) && !target.matches("input, select")) KEYS[key]()?.catch(complain);
  else return;
  event.preventDefault();
});
