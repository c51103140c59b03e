"""Taking the sender out of paths on export, and putting the receiver into them on import."""

import os
import re
from collections.abc import Collection, Iterable, Mapping

from ccsd.claude.layout import folder_name

_HOME_OF = re.compile(r"(?:/var)?/(?:home|Users)/[^/]+|/root(?=/|$)|[A-Za-z]:\\Users\\[^\\]+")
_PROJECT = re.compile(r"(?:~?/|[A-Za-z]:\\).{1,1000}")
_NAME_ENDS = r"(?![A-Za-z0-9_-]|\.[A-Za-z0-9])"
_FIRST_ENTRY = r"(?=/([\w.-]+))"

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


class Anonymiser:
    def __init__(self, user_home: str, directories: Iterable[str]) -> None:
        """A session that came from another machine names its home in its `directories`."""
        self.home_entries: set[str] = set()  # the `x` of each `~/x` that we wrote
        named = (match[0] for path in directories if (match := _HOME_OF.match(path)))
        homes = {os.path.normpath(user_home), os.path.realpath(user_home), *named} - {"/"}
        self._homes = [
            (home, re.compile(f"{_path_start(home)}{_NAME_ENDS}{_FIRST_ENTRY}?"))
            for home in sorted(homes, key=len, reverse=True)
        ]
        self._traces: list[tuple[str, re.Pattern[str], str]] = []
        for home, _ in self._homes:
            if home.count("/") > 1:
                self._add_trace(home, _NAME_ENDS, "/home/$USER")
            dashed = folder_name(home)
            alone = rf"(?<![A-Za-z0-9-]{dashed})(?![A-Za-z0-9])"
            self._add_trace(dashed, alone + ("" if home.count("/") > 1 else "(?=-)"), "-home-$USER")
        for name in {re.split(r"[/\\]", home)[-1] for home in homes}:
            leads = ["home/", "home-", "Users/", "Users-", "Users\\", "Users\\\\"]
            if name not in _ORDINARY_NAMES and len(name) > 2:
                leads = ["/", "\\", "-", "~", "%2F"]
            for spelling in {name, folder_name(name)} if name.isascii() else {name}:
                behind = "|".join(f"(?<={re.escape(lead + spelling)})" for lead in leads)
                self._add_trace(spelling, f"(?:{behind})(?![A-Za-z0-9_])", "$USER")

    def _add_trace(self, literal: str, condition: str, replacement: str) -> None:
        self._traces.append((literal, re.compile(re.escape(literal) + condition), replacement))

    def hide(self, text: str, kinds: list[str]) -> str:
        for home, pattern in self._homes:
            if home in text:
                text, number = pattern.subn(self._tilde, text)
                kinds += ["home folder"] * number
        for literal, pattern, replacement in self._traces:
            if literal in text:
                text, number = pattern.subn(replacement, text)
                kinds += ["user name"] * number
        return text

    def _tilde(self, match: re.Match[str]) -> str:
        if match[1]:
            self.home_entries.add(match[1])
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
            r"""(?<![^\s"'(=>])[~/][^\s"']{0,600}?/tool-results/([\w-]+(?:\.\w+)*)"""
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
