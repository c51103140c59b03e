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


class Locations:
    def __init__(self, env: "Mapping[str, str]") -> None:
        self.user_home = env.get("HOME") or os.path.expanduser("~")
        usual_claude_home = f"{self.user_home}/.claude"
        data_home = env.get("XDG_DATA_HOME") or f"{self.user_home}/.local/share"
        self.config_home = os.path.abspath(
            env.get("XDG_CONFIG_HOME") or f"{self.user_home}/.config"
        )
        self.claude_home = os.path.abspath(env.get("CLAUDE_CONFIG_DIR") or usual_claude_home)
        self.root = os.path.abspath(env.get("CCSD_HOME") or f"{data_home}/ccsd")
        self.settings = f"{self.config_home}/ccsd/config.toml"

        # The usual pair gets a fixed name, so that it survives a move of the whole home folder.
        is_usual = self.root.startswith(os.path.join(self.user_home, "")) and (
            self.claude_home == usual_claude_home
            or os.path.realpath(self.claude_home) == os.path.realpath(usual_claude_home)
        )
        self.name = "default" if is_usual else _digest(os.path.realpath(self.claude_home))
        self.data = f"{self.root}/{self.name}"
        self.log = f"{self.data}/daemon.log"
        self.lock = f"{self.data}/daemon.lock"

        # Not XDG_RUNTIME_DIR or TMPDIR: shells, hooks and service managers disagree on those.
        self.socket = f"{self.data}/daemon.sock"
        if len(os.fsencode(self.socket)) > _LONGEST_SOCKET_PATH:
            self.socket = f"/tmp/ccsd-{os.getuid()}/{_digest(self.data)}.sock"

    def environment(self) -> dict[str, str]:
        """The variables that lead another process to these same locations."""
        return {
            "HOME": self.user_home,
            "CLAUDE_CONFIG_DIR": self.claude_home,
            "CCSD_HOME": self.root,
            "XDG_CONFIG_HOME": self.config_home,
        }

    def create(self) -> None:
        for folder in (self.root, self.data, os.path.dirname(self.socket)):
            os.makedirs(folder, 0o700, exist_ok=True)
        self.check_socket_folder()
        for folder in (self.data, os.path.dirname(self.socket)):
            os.chmod(folder, 0o700)

    def check_socket_folder(self) -> None:
        """Anyone can make a folder in /tmp, and would then hear our requests."""
        folder = os.path.dirname(self.socket)
        if os.lstat(folder).st_uid != os.getuid():
            raise CcsdError(f"{folder} belongs to another user, so ccsd will not use it")


def _digest(path: str) -> str:
    """A short stable name. Importing hashlib would add a third to the launcher's time."""
    return f"{int.from_bytes(os.fsencode(path)) % 0xB504_F333_F9DE_6485:016x}"
