"""The picker as a picture, drawn from what tmux holds.

`python -m tests.picker.showcase docs/images/picker.png` takes the documentation's picture.
"""

import re
import shutil
import sys
import tempfile
from html import escape
from pathlib import Path

from playwright.sync_api import sync_playwright
from rich.cells import cell_len
from rich.console import Console
from rich.terminal_theme import TerminalTheme
from rich.text import Text

from tests.picker.terminal import Terminal
from tests.support import isolation
from tests.support.home import Home
from tests.web import showcase

DARK = TerminalTheme((24, 26, 31), (220, 223, 228), [(128, 128, 128)] * 8)
LIGHT = TerminalTheme((255, 255, 255), (36, 41, 47), [(128, 128, 128)] * 8)


def as_html(screen, theme):
    """Each character gets its own cells, as on a terminal, whatever the font."""
    pieces = []
    for words, style, _ in Text.from_ansi(screen.rstrip("\n")).render(Console()):
        if style and style.reverse and not style.bgcolor:
            look = f"color:{theme.background_color.hex};background:{theme.foreground_color.hex}"
        else:
            look = style.get_html_style(theme) if style else ""
        cell = f'<span style="display:inline-block;{look};width:{{}}px">{{}}</span>'
        pieces += (c if c == "\n" else cell.format(9 * cell_len(c), escape(c)) for c in words)
    colours = f"color:{theme.foreground_color.hex};background:{theme.background_color.hex}"
    font = "font:15px/20px 'DejaVu Sans Mono',monospace"
    box = "display:inline-block;vertical-align:top;margin:0;padding:12px"
    return f'<pre style="{box};{font};{colours}">{"".join(pieces)}</pre>'


def take_picture(path):
    home = Home()
    try:
        showcase.build_at_work(home)
        home.run("status", "--wait")
        terminal = Terminal(home, size=(100, 28))
        try:
            terminal.until("Enter open")
            terminal.keys("/", "backoff").until(r"(?s)5 found.*❯.*──.*backoff")
            while not re.search("❯. Login", before := terminal.screen()):
                terminal.keys("Down").until("❯", absent=re.escape(re.search("❯.*", before)[0]))
            terminal.until(r"(?s)── /home/dev/shop.*jitter")
            screen = terminal.screen(colours=True)
        finally:
            terminal.close()
    finally:
        home.close()
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(device_scale_factor=2)
        page.set_content(as_html(screen, DARK))
        page.locator("pre").screenshot(path=path)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        isolation.scrub_environment(Path(folder))
        take_picture(sys.argv[1])
