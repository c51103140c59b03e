"""A session on its way out. Every string that it gives has been through the redactor."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path

from msgspec.structs import astuple

from ccsd.claude.export_filter import ExportFilter, Json, Stored
from ccsd.claude.interpreter import is_turn, prompt_text
from ccsd.claude.repair_chain import repaired
from ccsd.errors import CcsdError
from ccsd.locations import Locations
from ccsd.protocol.sharing import ShareSource
from ccsd.reading.clipping import line
from ccsd.share import format
from ccsd.share.gathering import Gathered
from ccsd.share.redactor import Redactor
from ccsd.share.secrets.finder import kingfisher

_LONGEST_TITLE = 80
_SUMMARY_PROMPTS = 3
_LONGEST_SUMMARY_PROMPT = 500


def _prompts(records: Iterable[Stored]) -> Iterator[str]:
    return filter(None, map(prompt_text, records))


class Outgoing:
    def __init__(
        self, source: ShareSource, redact_for: Locations | None, thinking: bool, images: bool
    ) -> None:
        scanner = redact_for and kingfisher(Path(redact_for.data, "cache", "scanner-rules"))
        self.id, self.gathered = source.id, Gathered(source)
        if not any(map(is_turn, self.gathered.chain)):
            raise CcsdError(f"{source.id[:8]} has no messages to export", "refused")
        self.redactor = (
            redact_for
            and scanner
            and Redactor(
                self.gathered.records,
                (
                    (name, text.decode(errors="replace"))
                    for name, text in self.gathered.results.items()
                ),
                self._labels(source),
                [source.id, *self.gathered.subagents],
                redact_for.user_home,
                scanner,
            )
        )
        self.written: Counter[str] = Counter()  # the session's own records, by type
        self._filter = ExportFilter(self._redact, thinking, images)
        self.project = self._redact(source.project)
        # Redacted before it is shortened, which could leave half a secret.
        title = self._redact(source.title or "") or self._repeat(
            next(_prompts(self.gathered.chain), "")
        )
        self.title = line(title, len(title) if source.title else _LONGEST_TITLE) or "untitled"

    def _labels(self, source: ShareSource) -> Iterator[str]:
        yield from (source.title or "", source.project)
        for agent, subagent in self.gathered.subagents.items():
            yield from (agent, *astuple(subagent.notes))
        yield from self.gathered.results

    def _redact(self, text: str, key: str = "") -> str:
        return self.redactor.redact(text, key) if self.redactor else text

    def _repeat(self, text: str) -> str:
        return self.redactor.redact_again(text) if self.redactor else text

    @property
    def redacted(self) -> Counter[str]:
        return self.redactor.counts if self.redactor else Counter()

    @property
    def left_out(self) -> Counter[str]:
        return self.gathered.left_out + self._filter.left_out

    @property
    def home_entries(self) -> list[str]:
        """Complete once everything else has been written."""
        return self.redactor.anonymiser.home_entries() if self.redactor else []

    def summary(self) -> str:
        latest = list(islice(_prompts(reversed(self.gathered.chain)), _SUMMARY_PROMPTS))
        prompts = map(self._repeat, reversed(latest))
        return "\n\n".join(prompt[:_LONGEST_SUMMARY_PROMPT] for prompt in prompts)

    def modified_files(self) -> list[str]:
        return [self._repeat(path) for path in self.gathered.edited if path]

    def records(self) -> Iterator[Json]:
        for record in repaired(self.gathered.chain, self._filter, format.owned_by(self.id)):
            self.written[record["type"]] += 1
            yield record

    def subagents(self) -> Iterator[tuple[str, format.AgentNotes, Iterator[Json]]]:
        for name, subagent in self.gathered.subagents.items():
            agent = self._redact(name)
            notes = format.AgentNotes(*map(self._redact, astuple(subagent.notes)))
            fields = format.owned_by(self.id, agent)
            yield agent, notes, repaired(subagent.chain, self._filter, fields)

    def results(self) -> Iterator[tuple[str, str]]:
        for name, content in self.gathered.results.items():
            yield self._redact(name), self._redact(content.decode(errors="replace"))
