"""ccsctl in a real terminal: a shell in tmux, on a private socket."""

import os
import re
import shlex
import shutil
import subprocess
import tempfile
import time

from tests.support.home import CCSCTL


class Terminal:
    def __init__(self, home, *arguments, size=(80, 24), cwd=None, env=None):
        self._folder = tempfile.mkdtemp(prefix="tmux-")
        self._env = home.env | {"LANG": "C.UTF-8", "SHELL": "/bin/sh", **(env or {})}
        command = shlex.join([CCSCTL, *map(str, arguments)])
        script = f'before=$(stty -g); {command}; code=$?; [ "$(stty -g)" = "$before" ] && '
        script += 'echo "ended with $code"; read line'
        window = ["-x", str(size[0]), "-y", str(size[1]), "-c", str(cwd or home.project)]
        self.tmux("new-session", "-d", *window, script)

    def close(self):
        self.tmux("kill-server")
        shutil.rmtree(self._folder)

    def tmux(self, *arguments):
        command = ["tmux", "-u", "-f", os.devnull, "-S", f"{self._folder}/socket", *arguments]
        return subprocess.run(command, env=self._env, capture_output=True, text=True).stdout

    def screen(self, colours=False):
        return self.tmux("capture-pane", "-p", *(["-e", "-N"] if colours else []))

    def keys(self, *keys):
        """By their tmux names; anything else is typed."""
        self.tmux("send-keys", "--", *keys)
        return self

    def until(self, pattern, absent=None, timeout=20):
        deadline = time.monotonic() + timeout
        while True:
            screen = self.screen()
            if re.search(pattern, screen) and not (absent and re.search(absent, screen)):
                return screen
            assert time.monotonic() < deadline, f"no {pattern!r} without {absent!r} on:\n{screen}"
            time.sleep(0.02)
