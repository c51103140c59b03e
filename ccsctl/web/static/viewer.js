// The server renders every pane as HTML. These scripts fetch the panes and keep them current.
// It sends them joined into one (static_files.py), so no two may share a top-level name.

import "./buttons.js";
import { $ } from "./dom.js";
import "./keys.js";
import { follow } from "./live.js";
import { render } from "./navigation.js";

const applyTheme = () => (document.documentElement.style.colorScheme = localStorage.theme ?? "");
$("#theme").addEventListener("click", () => {
  if (localStorage.theme) delete localStorage.theme;
  else localStorage.theme = matchMedia("(prefers-color-scheme: dark)").matches ? "light" : "dark";
  applyTheme();
});

applyTheme();
await render();
follow();
