// What links, buttons and the sidebar's form do.

import { $, complain, element, pause, toast } from "./dom.js";
import { refreshList, showMoreRows } from "./list.js";
import { refresh } from "./live.js";
import { filter, go } from "./navigation.js";
import { transcript } from "./reader.js";
import { api } from "./server.js";

const SLOWEST_DOUBLE_CLICK = 2000;
const EXPLAIN_AFTER = 400;

// By the data attribute that a button carries.
const ACTIONS = {
  more: (button) => transcript.extend(button),
  rows: (button) => showMoreRows(button.dataset.rows),
  async copy(button) {
    await navigator.clipboard.writeText(button.dataset.copy);
    toast(`Copied ${button.dataset.what}.`);
  },
  async post(button) {
    const { post, wait } = button.dataset;
    const explaining = wait && setTimeout(() => toast(wait, { seconds: 15 }), EXPLAIN_AFTER);
    const response = await api(post, { method: "POST" }).finally(() => clearTimeout(explaining));
    toast(await response.text());
    Object.assign(button, { textContent: "Done", ariaDisabled: "true" }).classList.add("done");
    refresh(null);
    await pause(SLOWEST_DOUBLE_CLICK); // only then does the button turn into its opposite
    refresh(null);
  },
  async download(button) {
    toast("Redacting…", { seconds: 120 });
    const response = await api(button.dataset.download, { method: "POST" });
    const name = decodeURIComponent(response.headers.get("Content-Disposition").split("''")[1]);
    const href = URL.createObjectURL(await response.blob());
    element("a", { href, download: name }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
    toast(`Saved ${name}. Redactions: ${response.headers.get("X-Redacted")}.`);
  },
};

addEventListener("click", async (event) => {
  const link = event.target.closest("a[href^='/']");
  if (link && !(event.ctrlKey || event.metaKey || event.shiftKey)) {
    event.preventDefault();
    return go(link.href, { resume: "resume" in link.dataset });
  }
  const button = event.target.closest("button");
  const action = Object.keys(ACTIONS).find((name) => button && name in button.dataset);
  if (!action || button.ariaBusy || button.ariaDisabled) return;
  button.ariaBusy = "true";
  await ACTIONS[action](button).catch(complain);
  button.ariaBusy = null;
});

function placeMenu({ target }) {
  if (!target.popover) return;
  const { bottom, right } = $(`[popovertarget="${target.id}"]`).getBoundingClientRect();
  target.style.inset = `${bottom + 6}px ${document.documentElement.clientWidth - right}px auto auto`;
}

addEventListener("beforetoggle", placeMenu, true);
addEventListener(
  "toggle",
  ({ target }) => target.matches(".entry > details") && transcript?.toggled(target).catch(complain),
  true,
);
addEventListener("input", (event) => event.isComposing || filter(event.target));
addEventListener("compositionend", (event) => filter(event.target));
addEventListener("submit", async (event) => {
  event.preventDefault();
  document.activeElement.blur();
  await filter(event.target.q);
  await refreshList().catch(complain); // the results may still be on their way
  $(".row")?.click();
});
