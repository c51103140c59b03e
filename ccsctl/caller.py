"""Whom a command runs for. A relayed command runs in the daemon, so nothing comes from globals."""

import os
import sys
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import datetime, tzinfo
from functools import cached_property
from typing import TextIO, cast

import msgspec
import typer

from ccsctl import text
from ccsctl.requests import Ask
from ccsd import project_files
from ccsd.errors import CcsdError
from ccsd.locations import Locations
from ccsd.protocol.sessions import Scope


class RunLocally(Exception):
    """A relayed command met something that only ccsctl's own process can do."""


@dataclass
class Caller:
    ask: Ask
    invoke: "Callable[[list[str], Caller], None]"  # runs another command line
    locations: Locations
    cwd: str
    env: Mapping[str, str]  # under the relay, only RELAYED_VARIABLES
    terminal_width: int  # 0 when standard output is no terminal
    out: TextIO
    err: TextIO
    is_relayed: bool = False

    @staticmethod
    def of(context: typer.Context) -> "Caller":
        return cast(Caller, context.obj)

    def run_locally(self) -> None:
        """Call it before changing anything: the whole command then runs again in ccsctl."""
        if self.is_relayed:
            raise RunLocally

    def will_read(self, path: str) -> None:
        """Call it before opening a file or folder of the user's, which the daemon may be denied."""
        if not project_files.is_within_reach(path):
            self.run_locally()

    @cached_property
    def width(self) -> int:
        """What output must fit into; 0 for a pipe, which gets everything."""
        columns = self.env.get("COLUMNS", "")
        return int(columns) if columns.isdecimal() else self.terminal_width

    @cached_property
    def has_colour(self) -> bool:
        is_refused = self.env.get("NO_COLOR") or self.env.get("TERM") == "dumb"
        return self.terminal_width > 0 and not is_refused

    def styled(self, words: str, style: str | None) -> str:
        """`words` must be safe already."""
        if style and words and self.has_colour:
            return f"\x1b[{text.STYLES[style]}m{words}\x1b[0m"
        return words

    def say(self, words: str) -> None:
        self.out.write(text.plain(words) + "\n")

    def warn(self, words: str) -> None:
        self.err.write(text.plain(words) + "\n")

    def say_json(self, value: object) -> None:
        encoded = msgspec.json.encode(value)
        if self.terminal_width:
            encoded = msgspec.json.format(encoded)
        self.out.write(text.safe_json(encoded.decode()) + "\n")

    def confirm(self, question: str, otherwise: str) -> bool:
        """`otherwise` says how to answer in advance, for when no one is there to ask."""
        return self.prompt(f"{question} [y/N]", otherwise).lower() in ("y", "yes")

    def prompt(self, question: str, otherwise: str) -> str:
        self.run_locally()
        self.out.flush()
        self.err.write(f"{text.plain(question)} ")
        self.err.flush()
        answer = sys.stdin.readline() if sys.stdin else ""
        if not answer:
            self.err.write("\n")
            raise CcsdError(f"no answer, so nothing was done; {otherwise}", "refused")
        return answer.strip()

    def path(self, typed: str) -> str:
        if typed == "~" or typed.startswith("~/"):
            typed = self.locations.user_home + typed[1:]
        return os.path.normpath(os.path.join(self.cwd, typed))

    def scope(self, project: str | None, default_here: bool = False) -> Scope | None:
        if project is None:
            return Scope(".", self.cwd) if default_here else None
        return Scope(self.path(project) if project.startswith("~") else project, self.cwd)

    def short_path(self, path: str) -> str:
        return text.tilde(path, self.locations.user_home)

    @cached_property
    def zone(self) -> tzinfo | None:
        """None is the process's own zone. The daemon's is the system's."""
        name = self.env.get("TZ")
        if name is None or not self.is_relayed:
            return None
        from zoneinfo import ZoneInfo

        try:
            return ZoneInfo(name.removeprefix(":"))
        except (ValueError, KeyError, OSError):
            raise RunLocally from None

    def local_time(self, moment: datetime) -> str:
        return moment.astimezone(self.zone).isoformat(" ", "minutes")[:16]
