"""Keeping tests and benchmarks away from the Claude Code of whoever runs them."""

import os
import pwd
import shutil
import sys
from pathlib import Path

REAL_HOME = Path(pwd.getpwuid(os.getuid()).pw_dir)
_SCRUBBED = ("CLAUDE", "ANTHROPIC", "XDG_", "CCS", "CTX_", "TMUX", "DBUS_", "NOTIFY_SOCKET")
_TERMINAL = ("NO_COLOR", "FORCE_COLOR", "COLUMNS", "LINES", "PAGER", "TZ")
# With these on PATH, `install` and `import` would reach the real user's services and sessions.
_HIDDEN = ("claude", "agent-deck", "systemctl", "launchctl", "ccsctl", "ccsd")


def scrub_environment(folder):
    """Point HOME into `folder`, and take the real client off PATH."""
    for name in list(os.environ):
        if (name.startswith(_SCRUBBED) or name in _TERMINAL) and not name.startswith("CCSD_TEST_"):
            del os.environ[name]
    home, tools = folder / "home", folder / "bin"
    home.mkdir()
    tools.mkdir()
    for directory in map(Path, os.environ["PATH"].split(os.pathsep)):
        for program in directory.glob("*") if directory.is_absolute() else ():
            if program.name not in _HIDDEN and not (tools / program.name).is_symlink():
                (tools / program.name).symlink_to(program)
    os.environ["HOME"] = str(home)
    os.environ["PATH"] = os.pathsep.join([str(Path(sys.executable).parent), str(tools)])
    if shutil.which("claude"):
        raise RuntimeError("a `claude` lies beside this Python; use a virtual environment")


def require_disposable(path):
    path = Path(path).resolve()
    if REAL_HOME.resolve().is_relative_to(path) or path.is_relative_to(REAL_HOME / ".claude"):
        raise RuntimeError(f"refusing to use the real home: {path}")
