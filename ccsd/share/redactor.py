"""Redaction in two passes: first learn every secret, then take each out wherever it stands."""

import os
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache

from ccsd.claude import events, tools
from ccsd.claude.export_filter import ExportFilter, Stored
from ccsd.claude.interpreter import interpret
from ccsd.errors import CcsdError
from ccsd.share.paths import Anonymiser
from ccsd.share.secrets import sources
from ccsd.share.secrets.eraser import Eraser
from ccsd.share.secrets.finder import Finder, Rule
from ccsd.share.secrets.names import meaning_of, names_an_id
from ccsd.share.secrets.text import Source

_SHORT = 300
_LONGEST_FIELD = 500


class Redactor:
    """All of `records` are searched, so a secret in a rewound turn is known too."""

    def __init__(
        self,
        records: Sequence[Stored],
        results: Iterable[tuple[str, str]],
        labels: Iterable[str],
        own_ids: Iterable[str],
        user_home: str,
        scanner: Rule,
    ) -> None:
        """`results` are the names and texts of result files. `labels` are any other texts."""
        self.counts: Counter[str] = Counter()
        try:
            search = _Search(Finder(scanner))
            for record in records:
                search.read_record(record)
            for name, text in results:
                search.finder.read(text, search.saved.get(name, Source.UNKNOWN))
            for label in labels:
                search.finder.read(label)
            secrets = search.finder.finish(own_ids)
        except (ImportError, RuntimeError, ValueError) as error:
            raise CcsdError(f"cannot search for secrets, so nothing was written: {error}") from None
        directories = {record.cwd or "" for record in records}
        self._eraser = Eraser(secrets, set(re.split(r"[/\\]", "/".join(directories))))
        self.anonymiser = Anonymiser(user_home, directories, os.environ.get("USER", ""))
        # Keys, paths and branch names come again in every record.
        self._recall = lru_cache(4096)(self._redacted)

    def redact(self, text: str, key: str = "") -> str:
        text, kinds = (self._recall if len(text) < _SHORT else self._redacted)(text, key)
        for kind in kinds:
            self.counts[kind] += 1
        return text

    def redact_again(self, text: str) -> str:
        """For a text that repeats one which is counted elsewhere."""
        return self._redacted(text, "")[0]

    def _redacted(self, text: str, key: str) -> tuple[str, list[str]]:
        kinds: list[str] = []
        erased = self._eraser.erase(text, _as_field(key), kinds)
        return self.anonymiser.hide(erased, kinds), kinds


def _as_field(key: str) -> str:
    """What the rules see before a value that a tool's input has under `key`."""
    return key and f'{key[-_SHORT:]}: "'


class _Search:
    """Reads through an ExportFilter, and so sees exactly the strings that one can write."""

    def __init__(self, finder: Finder) -> None:
        self.finder = finder
        self.saved: dict[str, Source] = {}  # of each result file
        self._filter = ExportFilter(self._read, thinking=True, reminders=True)
        self._read_once = lru_cache(4096)(self._read_field)
        self._calls: dict[str, Source] = {}  # of each call's result
        self._cause: events.Said | None = None  # the reply or `!` line that the next words follow
        self._source = Source.UNKNOWN  # of the record that is being read

    def read_record(self, record: Stored) -> None:
        found = {self._source_of(event) for event in interpret(record)} - {None}
        self._source = (found.pop() if len(found) == 1 else None) or Source.UNKNOWN
        self._filter.record(record)
        # An `@file` does not travel, but the replies that quote it do.
        if record.attachment and record.attachment.type != "queued_command":
            self.finder.read(record.attachment.snippet)
            for event in interpret(record):
                if isinstance(event, events.Result):
                    self.finder.read(event.text, self._source)

    def _source_of(self, event: events.Event) -> Source | None:
        match event:
            case events.Call():
                return self._read_call(event)
            case events.Result():
                source = self._calls.pop(event.id, Source.UNKNOWN)
                self.saved[event.saved_as or ""] = source
                if source is Source.SEARCH:
                    self.finder.read(sources.lines_from_secret_files(event.text), Source.SECRETS)
                return self._read_secrets(event, source)
            case events.Reply():
                self._cause = event
            case events.Prompt() if event.questions:
                return self._read_secrets(event, sources.of_answer(event.questions))
            case events.Prompt() if event.form == "shell":
                self._cause = event
            case events.Prompt() | events.Output():
                cause, self._cause = self._cause, None
                judge = (
                    sources.of_command if isinstance(cause, events.Prompt) else sources.of_answer
                )
                source = judge(cause.text) if cause else Source.UNKNOWN
                return self._read_secrets(event, source)
        return None

    def _read_secrets(self, event: events.Said | events.Result, source: Source) -> Source:
        """Apart from its record, whose branch or model would pass for a lone password."""
        if source not in (Source.SECRETS, Source.AFTER_TALK_OF_ONE):
            return source
        self.finder.read(event.text, source)
        return Source.UNKNOWN

    def _read_call(self, call: events.Call) -> Source:
        given = call.input
        source = self._calls[call.id] = sources.of_call(call.name, given)
        changes = tools.replacements(call.name, given)
        for old, new in changes:
            self.finder.read_edit(old, new)
        if source is Source.SECRETS:
            written = [given.get("content"), f"$ {given.get('command')}", *(n for _, n in changes)]
            for text in written:
                self.finder.read(text if isinstance(text, str) else "", source)
        return source if source is Source.CODE else Source.UNKNOWN

    def _read(self, text: str, key: str) -> str:
        (self._read_once if len(text) < _SHORT else self._read_field)(text, key, self._source)
        return text

    def _read_field(self, text: str, key: str, source: Source) -> None:
        self.finder.read(text, source)
        if key and len(text) < _LONGEST_FIELD and (meaning_of(key) or names_an_id(key)):
            for line in text.split("\n"):
                self.finder.read(f'{_as_field(key)}{line}"')
