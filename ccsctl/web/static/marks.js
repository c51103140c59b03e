// Highlighting a search's words, and going from one to the next.

import { $, $$, element } from "./dom.js";

const BLOCKS = "pre, p, li, td, th, h1, h2, h3, h4, h5, h6, figcaption, summary, .snippet, div";
// Letters of scripts that put spaces between words, and digits.
const IN_WORD =
  /^(?![\p{sc=Han}\p{sc=Hira}\p{sc=Kana}\p{sc=Hang}\p{sc=Thai}\p{sc=Laoo}\p{sc=Khmr}\p{sc=Mymr}ー])[\p{L}\p{N}]$/u;
const HUMP = /^(?:[\p{Ll}\p{N}]\p{Lu}|\p{Lu}\p{Lu}\p{Ll}{2})/u; // in parseHTTPHeader, before each H

function isWordEdge(text, at) {
  return !(IN_WORD.test(text[at - 1]) && IN_WORD.test(text[at])) || HUMP.test(text.slice(at - 1, at + 3));
}

function textNodes(root) {
  const [walker, nodes] = [document.createTreeWalker(root, NodeFilter.SHOW_TEXT), []];
  while (walker.nextNode()) nodes.push(walker.currentNode);
  return nodes;
}

// Marks whole words, also where colouring has split one over several nodes.
export function mark(root, words, { insideWords = false } = {}) {
  const patterns = words.map((word) =>
    word
      .trim()
      .replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")
      .replace(/\s+/g, "\\s+"),
  );
  const pattern = patterns
    .filter(Boolean)
    .sort((a, b) => b.length - a.length)
    .join("|");
  if (!pattern) return;
  const nodes = textNodes(root).filter(
    (node) => !node.parentElement?.closest("mark, button, .entry > header"),
  );
  for (const block of Map.groupBy(nodes, (node) => node.parentElement?.closest(BLOCKS)).values()) {
    const text = block.map((node) => node.data).join("");
    const found = [...text.matchAll(new RegExp(pattern, "giu"))].map((match) => [
      match.index,
      match.index + match[0].length,
    ]);
    wrap(
      block,
      found.filter((ends) => insideWords || ends.every((at) => isWordEdge(text, at))),
    );
  }
}

// `ranges` are in order, and count from the start of the first node.
function wrap(nodes, ranges) {
  let [offset, next] = [0, 0];
  for (const node of nodes) {
    const [{ data }, pieces] = [node, []];
    let done = 0;
    while (next < ranges.length && ranges[next][0] < offset + data.length) {
      const [start, end] = ranges[next].map((at) => at - offset);
      const piece = element("mark", {
        textContent: data.slice(Math.max(start, 0), end),
        className: start < 0 ? "rest" : "",
      });
      pieces.push(data.slice(done, Math.max(start, 0)), piece);
      done = end;
      if (end > data.length) break;
      next++;
    }
    if (pieces.length) node.replaceWith(...pieces, data.slice(done));
    offset += data.length;
  }
}

// Snapshots are searched by substring, so a word that stands nowhere alone is marked inside others.
export function markSubstrings(root, words) {
  mark(root, words);
  const marked = new Set($$("mark", root).map((each) => each.textContent.toLowerCase()));
  mark(
    root,
    words.filter((word) => !marked.has(word.toLowerCase())),
    { insideWords: true },
  );
}

// Rendering changes punctuation and spaces, so passages are compared without them.
const letters = (text) => text.toLowerCase().replace(/[^\p{L}\p{N}]/gu, "");

// The mark in `root` from which the text goes on most like `passage`.
export function markAt(root, passage) {
  const [wanted, starts] = [letters(passage), new Map()];
  let text = "";
  for (const node of textNodes(root)) {
    if (node.parentElement.matches("mark:not(.rest)")) starts.set(node.parentElement, text.length);
    text += letters(node.data);
  }
  let [best, bestScore] = [null, -1];
  for (const [each, start] of starts) {
    let score = 0;
    while (score < wanted.length && text[start + score] === wanted[score]) score++;
    if (!each.closest("summary")) score += 0.5; // a summary only repeats, and may be cut short
    if (score > bestScore) [best, bestScore] = [each, score];
  }
  return best;
}

export function showMatch(match) {
  $("mark.current")?.classList.remove("current");
  match?.classList.add("current");
  match?.scrollIntoView({ block: "center" });
}

export function nextMatch(step) {
  const matches = $$("main mark:not(.rest)").filter((match) => match.checkVisibility());
  const from = matches.indexOf($("mark.current"));
  showMatch(matches.at((from < 0 ? Math.min(step, 0) : from + step) % matches.length));
}
