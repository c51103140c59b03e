"""The JSON that goes between the plugin and `ccsctl plugin`."""

from typing import Any

import msgspec

from ccsd.protocol.hooks import SessionId
from ccsd.protocol.sessions import Count


class Call(msgspec.Struct):
    """Only `input` comes from the user or the model; the rest is Claude Code's word."""

    name: str
    session: SessionId
    input: dict[str, Any] = msgspec.field(default_factory=dict)
    columns: Count = 0  # set when the text goes to a screen
    context_percent: float | None = None
    model: str | None = None


class Typed(msgspec.Struct):
    """The input of a slash command. After a question it comes again, with the answer."""

    words: str = ""
    answer: str | None = None
    shown: list[str] = msgspec.field(default_factory=list)


class Question(msgspec.Struct):
    text: str
    options: list[str]  # Claude Code takes two to four, and adds one for free text
    shown: list[str]  # the ids that the question is about


class Reminder(msgspec.Struct):
    percent: int
    seconds: int


class Answer(msgspec.Struct, omit_defaults=True):
    text: str = ""  # a command's is for the user alone, a tool's for the model
    context: str = ""  # for the model alone
    failed: bool = False
    runs_skill: bool = False
    question: Question | None = None
    status: str | None = None  # the status line; empty removes it
    reminder: Reminder | None = None
