"""Reading all that an export may hold, once, so that a running session cannot change under it."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from ccsd import files
from ccsd.claude.chain import live_chain
from ccsd.claude.events import AgentLaunch, Result
from ccsd.claude.export_filter import Stored, slimmed
from ccsd.claude.interpreter import events_of, prompt_text
from ccsd.claude.prompt_queue import with_queued_prompts
from ccsd.claude.reader import Reader, decode
from ccsd.protocol.sharing import ShareSource
from ccsd.share.format import AgentNotes
from ccsd.share.names import RESULT_NAME

_MENTION = re.compile(rf"/tool-results/({RESULT_NAME.pattern})".encode())


@dataclass
class Subagent:
    notes: AgentNotes
    chain: list[Stored]


class Gathered:
    def __init__(self, source: ShareSource) -> None:
        self.left_out: Counter[str] = Counter()
        self.records: list[Stored] = []  # of every file, rewound ones included
        own = self._read(source.transcripts)
        self.chain = _live(own)
        self.subagents = {
            agent: Subagent(_notes(path), _live(self._read([path])))
            for agent, path in source.subagents.items()
        } | _inline_subagents(own, self.chain)

        # What only a rewound turn led to stays here with that turn.
        abandoned = set(_tasks(own)) - set(_tasks(self.chain))
        self.subagents = {
            agent: subagent
            for agent, subagent in self.subagents.items()
            if subagent.chain and prompt_text(subagent.chain[0]) not in abandoned
        }
        chains = [self.chain, *(subagent.chain for subagent in self.subagents.values())]
        wanted = {name for chain in chains for name in _mentions(chain)}
        wanted |= source.results.keys() - set(_mentions(self.records))
        paths = source.borrowed_results | source.results
        self.results = dict(self._texts({n: paths[n] for n in sorted(wanted) if n in paths}))

    def _read(self, paths: list[str]) -> list[Stored]:
        found: list[Stored] = []
        for path in paths:
            with files.open_content(path) as file:
                reader = Reader(file, Stored)
                found += slimmed(r for _, _, r in with_queued_prompts(reader, file, []))
            self.left_out["damaged line"] += reader.damaged + reader.oversized
        self.records += found
        return found

    def _texts(self, paths: dict[str, str]) -> Iterator[tuple[str, bytes]]:
        for name, path in paths.items():
            with files.open_content(path) as file:
                content = file.read()
            if b"\0" in content or content.startswith(b"%PDF"):
                self.left_out["binary tool result"] += 1
            else:
                yield name, content


def _live(records: list[Stored]) -> list[Stored]:
    return live_chain((record, record) for record in records)


def _tasks(records: list[Stored]) -> Iterator[str]:
    return (launch.task for launch in events_of(AgentLaunch, records))


def _mentions(records: list[Stored]) -> Iterator[str]:
    results = events_of(Result, records)
    return (name.decode() for result in results for name in _MENTION.findall(bytes(result.raw)))


def _notes(transcript: str) -> AgentNotes:
    stem, _, ending = transcript.rpartition(".jsonl")
    try:
        with files.open_content(f"{stem}.meta.json{ending}") as file:
            return decode(file.read(), AgentNotes) or AgentNotes()
    except FileNotFoundError:
        return AgentNotes()


def _inline_subagents(records: list[Stored], chain: list[Stored]) -> dict[str, Subagent]:
    """Old versions write a subagent's records among the session's own."""
    live = {record.uuid for record in chain}
    roots: dict[str, str] = {}
    groups: dict[str, list[Stored]] = {}
    for record in records:
        if record.is_sidechain and record.uuid not in live:
            roots[record.uuid] = root = roots.get(record.parent_uuid or "", record.uuid)
            groups.setdefault(root, []).append(record)
    return {root: Subagent(AgentNotes(), _live(group)) for root, group in groups.items()}
