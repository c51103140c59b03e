"""A session on its way out. Every string that it gives has been through the redactor."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from msgspec.structs import astuple

from ccsd.claude.events import Edit
from ccsd.claude.export_filter import ExportFilter, Json
from ccsd.claude.interpreter import events_of, is_turn, prompt_text
from ccsd.claude.repair_chain import repaired
from ccsd.errors import CcsdError
from ccsd.locations import Locations
from ccsd.protocol.sharing import ShareSource
from ccsd.reading.clipping import line
from ccsd.share import format
from ccsd.share.gathering import Gathered
from ccsd.share.redactor import Redactor

_LONGEST_TITLE = 80
_SUMMARY_PROMPTS = 3
_LONGEST_SUMMARY_PROMPT = 500


class Outgoing:
    def __init__(
        self, source: ShareSource, redact_for: Locations | None, thinking: bool, images: bool
    ) -> None:
        self.id, self.gathered = source.id, Gathered(source)
        if not any(map(is_turn, self.gathered.chain)):
            raise CcsdError(f"{source.id[:8]} has no messages to export", "refused")
        self.redactor = redact_for and Redactor(
            self.gathered.records,
            self._loose_texts(source),
            redact_for.user_home,
            Path(redact_for.data, "cache", "scanner-rules"),
        )
        self.written: Counter[str] = Counter()  # the session's own records, by type
        self._porter = ExportFilter(self._redact, thinking, images)
        self._prompts = [text for record in self.gathered.chain if (text := prompt_text(record))]
        self.project = self._redact(source.project)
        # Redacted before it is shortened, which could leave half a secret.
        title = self._redact(source.title or "") or self._repeat("".join(self._prompts[:1]))
        self.title = line(title, len(title) if source.title else _LONGEST_TITLE) or "untitled"

    def _loose_texts(self, source: ShareSource) -> Iterator[str]:
        yield from (source.title or "", source.project)
        for agent, subagent in self.gathered.subagents.items():
            yield from (agent, *astuple(subagent.notes))
        for name, content in self.gathered.results.items():
            yield from (name, content.decode(errors="replace"))

    def _redact(self, text: str, key: str = "") -> str:
        return self.redactor.redact(text, key) if self.redactor else text

    def _repeat(self, text: str) -> str:
        return self.redactor.redact_again(text) if self.redactor else text

    @property
    def redacted(self) -> Counter[str]:
        return self.redactor.counts if self.redactor else Counter()

    @property
    def left_out(self) -> Counter[str]:
        return self.gathered.left_out + self._porter.left_out

    @property
    def home_entries(self) -> list[str]:
        """Complete once everything else has been written."""
        return self.redactor.anonymiser.home_entries() if self.redactor else []

    def summary(self) -> str:
        prompts = map(self._repeat, self._prompts[-_SUMMARY_PROMPTS:])
        return "\n\n".join(prompt[:_LONGEST_SUMMARY_PROMPT] for prompt in prompts)

    def modified_files(self) -> list[str]:
        chains = [self.gathered.chain, *(s.chain for s in self.gathered.subagents.values())]
        paths = dict.fromkeys(edit.path for chain in chains for edit in events_of(Edit, chain))
        return [self._repeat(path) for path in paths if path]

    def records(self) -> Iterator[Json]:
        for record in repaired(self.gathered.chain, self._porter, format.owned_by(self.id)):
            self.written[record["type"]] += 1
            yield record

    def subagents(self) -> Iterator[tuple[str, format.AgentNotes, Iterator[Json]]]:
        for name, subagent in self.gathered.subagents.items():
            agent = self._redact(name)
            notes = format.AgentNotes(*map(self._redact, astuple(subagent.notes)))
            fields = format.owned_by(self.id, agent)
            yield agent, notes, repaired(subagent.chain, self._porter, fields)

    def results(self) -> Iterator[tuple[str, str]]:
        for name, content in self.gathered.results.items():
            yield self._redact(name), self._redact(content.decode(errors="replace"))
