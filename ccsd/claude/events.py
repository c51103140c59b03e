"""What happens in a conversation. `interpreter.interpret` makes these from a record.

Bulky values stay undecoded until a property is read, so an event costs little to pass over.
"""

import re
from typing import Any, ClassVar, Literal

import msgspec

from ccsd.claude import records, tools
from ccsd.claude.reader import decode

EntryKind = Literal[
    "prompt", "reply", "thinking", "tool", "compaction", "command", "output", "notice", "agent"
]
Outcome = Literal["done", "failed", "refused"]

_OBJECT = dict[str, Any]
_SAVED_RESULT = re.compile(rb"saved to:? [^\\]*/tool-results/([\w-]+(?:\.\w+)*)")


class Event(msgspec.Struct, gc=False):
    kind: ClassVar[EntryKind | None] = None  # the entry that shows it, if it has one


class Said(Event):
    text: str


class Prompt(Said):
    """What a person typed. In a subagent's file, the task that its parent gave it."""

    kind = "prompt"
    form: Literal["typed", "command", "shell", "refusal", "answer"] = "typed"
    attached: tuple[str, ...] = ()  # such as "[image]"
    beside_paste: str = ""  # the text without what was pasted into it, if anything was
    questions: str = ""  # those that an answer answers, a line each

    @property
    def is_in_result(self) -> bool:
        """Such words are a person's in a subagent's file too."""
        return self.form in ("refusal", "answer")


class Reply(Said):
    kind = "reply"


class AgentMessage(Said):
    """From a teammate or another session."""

    kind = "agent"
    sender: str


class Compaction(Said):
    """The summary that took the place of the conversation so far."""

    kind = "compaction"


class Command(Said):
    """A slash command that Claude Code ran by itself, without the model."""

    kind = "command"


class Output(Said):
    """Of such a command, or of a `!` shell line."""

    kind = "output"


class Notice(Said):
    """From Claude Code: an interruption, an API error, a hook, the end of a background task."""

    kind = "notice"


class Context(Said):
    """What only the model was told, such as the text of a skill or the editor's selection."""


class Thinking(Event):
    kind = "thinking"
    raw: msgspec.Raw

    @property
    def text(self) -> str:
        return (decode(self.raw, str) or "").strip()


class Call(Event):
    """A tool call. The Result with its `id` tells how it went."""

    kind = "tool"
    id: str
    name: str
    raw: msgspec.Raw

    @property
    def input(self) -> tools.Input:
        return decode(self.raw, _OBJECT) or {}


class Edit(Call):
    """A call that changes a file. `tools.replacements` gives the old and new text."""

    @property
    def path(self) -> str:
        return tools.edited_path(self.name, self.input) or ""


class TaskChange(Call):
    """A call that changes the task list. `tools.change_tasks` applies it."""


class AgentLaunch(Call):
    @property
    def task(self) -> str:
        return str(self.input.get("prompt")).strip()


class Result(Event):
    id: str  # of the call
    outcome: Outcome
    raw: msgspec.Raw
    details: msgspec.Raw = msgspec.Raw()  # the record's `toolUseResult`

    @property
    def text(self) -> str:
        return records.text_of(decode(self.raw, records.CONTENT) or "") if self.raw else ""

    @property
    def saved_as(self) -> str | None:
        """The name of the file in `tool-results/` of which this is only a preview."""
        match = _SAVED_RESULT.search(self.raw, 0, 1024)
        return match[1].decode() if match else None

    @property
    def agent_file(self) -> str:
        """The file name of the subagent that it reports. Old versions name none."""
        return f"agent-{(decode(self.details, _OBJECT) or {}).get('agentId')}.jsonl"


class Usage(Event):
    """Every record of a reply repeats it, and so do forks: count each `reply` once."""

    reply: str | None  # the id of the message
    model: str | None
    raw: msgspec.Raw  # `usage.counts_of` reads it
