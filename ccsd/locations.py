"""Where the Claude home, our data and the socket are.

The launcher imports this module, so it imports only what Python has loaded already.
"""

import os

from ccsd.errors import CcsdError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping

# sockaddr_un holds 104 bytes on macOS, and 108 on Linux.
_LONGEST_SOCKET_PATH = 100


class Data:
    """The names in a data folder. docs/storage.md says what each holds."""

    FORMAT, HOME, GITIGNORE = "format", "home", ".gitignore"
    ARCHIVE, KEPT, MARKS, JOURNAL, STAGING = "archive", "kept", "marks", "journal", "staging"
    IMPORTS, SNAPSHOTS, MARKETPLACE = "imports", "snapshots", "marketplace"
    HISTORY, OLDER_HISTORY, WELCOMED = "history.jsonl", "history.1.jsonl", "welcomed"
    CATALOG, INDEX = "cache/catalog", "cache/search.db"
    CACHE_TAG = "cache/CACHEDIR.TAG"
    EDITS = "cache/edits.db"
    USAGE = "cache/usage.db"
    SCANNER_RULES, VIEWER = "cache/scanner-rules", "cache/viewer"
    SYNC, SYNC_SETTINGS, SYNC_KEY = "sync", "sync/settings.json", "sync/key"
    SYNC_STATE, SYNC_ERASURES, SYNCED = "sync/state.json.zst", "sync/erasures", "sync/synced"
    SYNC_MACHINES, SYNC_WORK, RCLONE_LOCK = "sync/machines", "sync/work", "rclone.lock"
    LOG, START_LOG = "daemon.log", "start.log"
    SOCKET, EVENTS_SOCKET = "daemon.sock", "events.sock"
    LOCK, START_LOCK = "daemon.lock", "start.lock"


class Locations:
    """A link in `root`/homes, named after a real Claude home, leads to that home's data folder."""

    def __init__(self, env: "Mapping[str, str]", data: str | None = None) -> None:
        self.user_home = env.get("HOME") or os.path.expanduser("~")
        usual_claude_home = f"{self.user_home}/.claude"
        self.config_home = os.path.abspath(
            env.get("XDG_CONFIG_HOME") or f"{self.user_home}/.config"
        )
        self.settings = f"{self.config_home}/ccsd/config.toml"
        self.claude_home = os.path.abspath(env.get("CLAUDE_CONFIG_DIR") or usual_claude_home)
        self.real_home = os.path.realpath(self.claude_home)
        self.is_usual_home = self.claude_home == usual_claude_home or (
            self.real_home == os.path.realpath(usual_claude_home)
        )
        self.usual_root = os.path.abspath(f"{self.user_home}/.local/share/ccsd")
        self.root = os.path.abspath(env.get("CCSD_HOME") or self.usual_root)
        self.is_root_chosen = self.root != self.usual_root
        # Where this shell would put a new data folder comes first.
        self.roots = [self.root]
        if (data_home := env.get("XDG_DATA_HOME")) and not self.is_root_chosen:
            self.roots = list(dict.fromkeys([os.path.abspath(f"{data_home}/ccsd"), self.root]))
        self.name = self.name_in(self.root)
        self.link = self.link_in(self.root)
        self._use(data or self._linked() or self._chosen())

    def name_in(self, root: str) -> str:
        """The usual pair gets a fixed name, so that it survives a move of the whole home folder."""
        is_usual = self.is_usual_home and root.startswith(os.path.join(self.user_home, ""))
        return "default" if is_usual else digest(self.real_home)

    def link_in(self, root: str) -> str:
        return f"{root}/homes/{digest(self.real_home)}"

    def _linked(self) -> str | None:
        return os.readlink(self.link) if os.path.isdir(self.link) else None

    def _chosen(self) -> str:
        from ccsd.data_folders import choose

        return choose(self)

    def _use(self, data: str) -> None:
        self.data = data
        self.log, self.lock = f"{data}/{Data.LOG}", f"{data}/{Data.LOCK}"
        # Not XDG_RUNTIME_DIR or TMPDIR: shells, hooks and service managers disagree on those.
        self.socket, self.events_socket = f"{data}/{Data.SOCKET}", f"{data}/{Data.EVENTS_SOCKET}"
        if len(os.fsencode(self.socket)) > _LONGEST_SOCKET_PATH:
            stem = f"/tmp/ccsd-{os.getuid()}/{digest(data)}"
            self.socket, self.events_socket = f"{stem}.sock", f"{stem}.{Data.EVENTS_SOCKET}"

    def other_data_folders(self) -> list[str]:
        """Stores that may be this home's too: 0.1.0 made one for each XDG_DATA_HOME."""
        folders = (f"{root}/{self.name_in(root)}" for root in self.roots)
        return [
            folder
            for folder in folders
            if folder != self.data
            and os.path.exists(f"{folder}/{Data.FORMAT}")
            and recorded_home(folder) in (None, self.real_home)
            and os.path.realpath(folder) != os.path.realpath(self.data)
        ]

    def environment(self) -> dict[str, str]:
        """The variables that lead another process to these same locations."""
        return {
            "HOME": self.user_home,
            "CLAUDE_CONFIG_DIR": self.claude_home,
            "CCSD_HOME": self.root,
            "XDG_CONFIG_HOME": self.config_home,
        }

    def create(self) -> None:
        if self._linked() is None or recorded_home(self.data) is None:
            from ccsd.data_folders import claim

            claim(self)
        self._use(self._linked() or self.data)  # another shell may have been first
        os.makedirs(os.path.dirname(self.socket), 0o700, exist_ok=True)
        self.check_socket_folder()
        for folder in (self.data, os.path.dirname(self.socket)):
            os.chmod(folder, 0o700)

    def check_socket_folder(self) -> None:
        """Anyone can make a folder in /tmp, and would then hear our requests."""
        folder = os.path.dirname(self.socket)
        if os.lstat(folder).st_uid != os.getuid():
            raise CcsdError(f"{folder} belongs to another user, so ccsd will not use it")


def recorded_home(data: str) -> str | None:
    """The real path of the Claude home that a data folder serves. 0.1.0 recorded none."""
    try:
        with open(f"{data}/{Data.HOME}", "rb") as file:
            return os.fsdecode(file.read().removesuffix(b"\n"))
    except OSError:
        return None


def digest(path: str) -> str:
    """A short stable name. Importing hashlib would add a third to the launcher's time."""
    return f"{int.from_bytes(os.fsencode(path)) % 0xB504_F333_F9DE_6485:016x}"
