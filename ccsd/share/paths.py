"""Taking the sender out of paths on export, and putting the receiver into them on import."""

import os
import re
from collections.abc import Collection, Iterable, Mapping
from functools import partial

from ccsd.claude.layout import folder_name

_HOME_OF = re.compile(r"(?:/var)?/(?:home|Users)/[^/]+|/root(?=/|$)|[A-Za-z]:\\Users\\[^\\]+")
_PROJECT = re.compile(r"(?:~?/|[A-Za-z]:\\).{1,1000}")
_NAME_ENDS = r"(?![A-Za-z0-9_-]|\.[A-Za-z0-9])"
_FIRST_ENTRY = r"(?=/([\w.-]+))"

_AFTER_HOMES = re.compile(r"(?:[/\\-]|%2F)(?:home|Users)(?:[/-]|\\+|%2F)\Z")
_IN_A_PATH = re.compile(
    r"(?:[/\\~][\w.$@-]*[/\\]|(?<![\w-])-[A-Za-z0-9][\w-]*-|(?<!\S)~|-of-|%2F)\Z", re.A
)
# A Windows home, also as WSL, Git Bash, a URL and a project folder's name spell it.
_WINDOWS_USER = re.compile(
    r"(?i)((?:\b[a-z]:|\b[a-z]%3A|/mnt/[a-z]|/cygdrive/[a-z]|(?<![\w.])/[a-z])(?:\\+|/|%5C|%2F)Users"
    r"(?:\\+|/|%5C|%2F)|(?:-mnt-[a-z]|\b[a-z]-)-Users-(?=[^\W_])|HOMEPATH\W{1,9}Users\\+)"
    r"(?!(?:Public|Default|All Users)\b)"
    r"((?<=-)[^\W_]+|(?:[\w.'~-]+(?: |%20)){0,2}[\w.'~-]+(?=[\\/]|%5C|%2F)|[\w~-]+(?:\.\w+)*)"
)
_USERS = re.compile(r"(?:sers|SERS)[\\/%-]")  # a quick look for one
# Accounts that share their name with ordinary folders, as in /dev/null and src/app.
_ORDINARY_NAMES = frozenset(
    """
    admin app build ci code core data debian deploy dev developer docker git guest home main me
    node root runner src test tmp ubuntu user vagrant vscode web work www
    """.split()
)


def _path_start(path: str) -> str:
    """The literal comes first and the look behind it second, which `re` finds far faster."""
    literal = re.escape(path)
    return rf"{literal}(?:(?<![A-Za-z0-9_.~-]{literal})|(?<=\\[nt]{literal}))"


def _hide_name(kinds: list[str], match: re.Match[str]) -> str:
    """Only in a path, or someone called Max would lose `min/max` and `--max-depth`."""
    name, text, start = match[0], match.string, match.start()
    before, following = text[max(0, start - 80) : start], text[match.end() : match.end() + 1]
    if before[-1:] not in "/\\-~F" and following != "/":
        return name
    # A branch is often called `name/topic`.
    leads = before.endswith("/") or (len(name) > 3 and not re.search(r"[\w.]\Z", before, re.A))
    is_in_path = _AFTER_HOMES.search(before) or (
        name not in _ORDINARY_NAMES
        and len(name) > 2
        and (_IN_A_PATH.search(before) or (leads and following == "/"))
    )
    if not is_in_path:
        return name
    kinds.append("user name")
    return "$USER"


class Anonymiser:
    def __init__(self, user_home: str, directories: Collection[str], login: str = "") -> None:
        """A session that came from another machine names its home in its `directories`."""
        self._entries: set[str] = set()
        named = (match[0] for path in directories if (match := _HOME_OF.match(path)))
        homes = {os.path.normpath(user_home), os.path.realpath(user_home), *named} - {"/"}
        self._homes = [
            (home, re.compile(f"{_path_start(home)}{_NAME_ENDS}{_FIRST_ENTRY}?"))
            for home in sorted(homes, key=len, reverse=True)
        ]
        self._traces: list[tuple[str, re.Pattern[str], str]] = []
        for home, _ in self._homes:
            dashed, is_deep = folder_name(home), home.count("/") > 1
            if is_deep:
                self._traces.append((home, re.compile(re.escape(home) + _NAME_ENDS), "/home/$USER"))
            ending = "(?![A-Za-z0-9])" if is_deep else "(?=-)"
            alone = re.compile(f"{dashed}(?<![A-Za-z0-9-]{dashed}){ending}")
            self._traces.append((dashed, alone, "-home-$USER"))
        on_windows = (match[2] for path in directories if (match := _WINDOWS_USER.match(path)))
        names = {login, *on_windows, *(re.split(r"[/\\]", home)[-1] for home in homes)} - {""}
        names |= {folder_name(name) for name in names if name.isascii()}
        self._names = {name: re.compile(re.escape(name) + "(?![A-Za-z0-9_])") for name in names}

    def hide(self, text: str, kinds: list[str]) -> str:
        """Adds to `kinds` an entry for each change."""
        for home, pattern in self._homes:
            if home in text:
                text, number = pattern.subn(self._tilde, text)
                kinds += ["home folder"] * number
        for literal, pattern, replacement in self._traces:
            if literal in text:
                text, number = pattern.subn(replacement, text)
                kinds += ["home folder"] * number
        if ("sers" in text or "SERS" in text) and _USERS.search(text):
            text, number = _WINDOWS_USER.subn(r"\1$USER", text)
            kinds += ["user name"] * number
        for name, pattern in self._names.items():
            if name in text:
                text = pattern.sub(partial(_hide_name, kinds), text)
        return text

    def home_entries(self) -> list[str]:
        """The `x` of each `~/x` written so far, unless it would give the user's name away."""
        return sorted(x for x in list(self._entries) if self.hide(f"~/{x}", []) == f"~/{x}")

    def _tilde(self, match: re.Match[str]) -> str:
        if match[1]:
            self._entries.add(match[1])
        return "~"


class Localiser:
    def __init__(
        self,
        sender_projects: Iterable[str],
        project: str,
        user_home: str,
        home_entries: Collection[str] | None,
        results: Mapping[str, str],
    ) -> None:
        """`results` gives the new path of each tool result's file.

        Where `home_entries` is known, other tildes stay, like the one in `import "~/lib"`.
        """
        self._home, self._results = user_home, results
        self._entries = None if home_entries is None else set(home_entries)
        places: dict[str, str] = {}
        for old in filter(_PROJECT.fullmatch, sender_projects):
            if home := _HOME_OF.match(old):
                places |= {home[0]: user_home, "~" + old[home.end() :]: project}
            places.setdefault(old, project)
        # A session that ran in the home folder itself does not make every `~` the project.
        places.pop("~", None)
        self._places = places
        known = "|".join(map(_path_start, sorted(self._places, key=len, reverse=True))) or "(?!)"
        self._paths = re.compile(f"(?:{known}){_NAME_ENDS}|{_path_start('~')}{_FIRST_ENTRY}")
        self._result_paths = re.compile(
            r"""(?<![^\s"'(=>])[~/][^\s"']{0,600}?/tool-results/"""
            r"((?:[\w-]|\[REDACTED\]|\$USER)+(?:\.\w+)*)"
        )

    def localise(self, text: str, _key: str = "") -> str:
        if "~/" in text or any(old in text for old in self._places):
            text = self._paths.sub(self._path, text)
        if self._results and "/tool-results/" in text:
            text = self._result_paths.sub(lambda m: self._results.get(m[1], m[0]), text)
        return text

    def _path(self, match: re.Match[str]) -> str:
        if match[0] != "~":
            return self._places[match[0]]
        return self._home if self._entries is None or match[1] in self._entries else "~"
