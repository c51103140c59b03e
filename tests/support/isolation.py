"""Keeping tests and benchmarks away from the Claude Code of whoever runs them."""

import ctypes
import os
import pwd
import shutil
import sys
from pathlib import Path

REAL_HOME = Path(pwd.getpwuid(os.getuid()).pw_dir)
MANAGED = Path("/etc/claude-code")
_COVERED = "covered-for-tests"
_NEW_MOUNTS, _NEW_USER, _ALL_PRIVATE = 0x20000, 0x1000_0000, 0x44000
_SCRUBBED = ("CLAUDE", "ANTHROPIC", "XDG_", "CCS", "CTX_", "TMUX", "DBUS_", "NOTIFY_SOCKET")
_TERMINAL = ("NO_COLOR", "FORCE_COLOR", "COLUMNS", "LINES", "PAGER", "TZ")
# With these on PATH, `install` and `import` would reach the real user's services and sessions.
_HIDDEN = ("claude", "agent-deck", "systemctl", "launchctl", "ccsctl", "ccsd")


def scrub_environment(folder):
    """Point HOME into `folder`, and take the real client off PATH."""
    for name in list(os.environ):
        if (name.startswith(_SCRUBBED) or name in _TERMINAL) and not name.startswith("CCSD_TEST_"):
            del os.environ[name]
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # an installed program has its bytecode
    hide_managed_settings()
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


def hide_managed_settings():
    """Cover an organisation's settings, for this process and its children alone."""
    if not MANAGED.is_dir() or (MANAGED / _COVERED).exists():
        return
    libc, uid, gid = ctypes.CDLL(None), os.getuid(), os.getgid()
    is_private = libc.unshare(_NEW_MOUNTS | (_NEW_USER if uid else 0)) == 0
    if is_private and uid:
        ids = {"setgroups": "deny", "uid_map": f"{uid} {uid} 1", "gid_map": f"{gid} {gid} 1"}
        for name, value in ids.items():
            Path("/proc/self", name).write_text(value)
    is_private = is_private and libc.mount(None, b"/", None, _ALL_PRIVATE, None) == 0
    if not is_private or libc.mount(b"tmpfs", bytes(MANAGED), b"tmpfs", 0, None):
        raise RuntimeError(f"cannot hide {MANAGED} from the tests; run them in a container")
    (MANAGED / _COVERED).touch()


def require_disposable(path):
    path = Path(path).resolve()
    if REAL_HOME.resolve().is_relative_to(path) or path.is_relative_to(REAL_HOME / ".claude"):
        raise RuntimeError(f"refusing to use the real home: {path}")
