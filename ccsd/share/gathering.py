"""Reading all that an export may hold, once, so that a running session cannot change under it."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from ccsd import files
from ccsd.claude.chain import live_chain
from ccsd.claude.events import AgentLaunch, Call, Edit, Event, Output, Result
from ccsd.claude.export_filter import Stored, slimmed
from ccsd.claude.interpreter import events_of, prompt_text
from ccsd.claude.prompt_queue import with_queued_prompts
from ccsd.claude.reader import Reader, decode
from ccsd.protocol.sharing import ShareSource
from ccsd.share.format import AgentNotes
from ccsd.share.names import RESULT_NAME

_SAVED = re.compile(rf"saved to:? \S*/tool-results/({RESULT_NAME.pattern})")
_AGENT_OR_RUN = re.compile(rb'"(?:agentId|agent_id|runId)": ?"([\w-]+)"')


@dataclass
class Subagent:
    notes: AgentNotes
    chain: list[Stored]
    folder: str = ""  # a workflow's agents lie in one that is named after its run


class _Named:
    """What some records refer to."""

    def __init__(self, records: list[Stored]) -> None:
        self.results: set[str] = set()
        self.edited: dict[str, None] = {}
        self._tasks: set[str] = set()
        self._ids: set[str] = set()  # of calls, subagents and workflows
        self.read(records)

    def read(self, records: list[Stored]) -> None:
        for event in events_of(Event, records):
            if isinstance(event, Call):
                self._ids.add(event.id)
            if isinstance(event, AgentLaunch):
                self._tasks.add(event.task)
            elif isinstance(event, Edit):
                self.edited[event.path] = None
            elif isinstance(event, Result):
                self.results.add(event.saved_as or "")
                self._ids.update(each.decode() for each in _AGENT_OR_RUN.findall(event.details))
            elif isinstance(event, Output):  # of a `!` line
                self.results.update(_SAVED.findall(event.text, 0, 1024))

    def has(self, agent: str, subagent: Subagent) -> bool:
        if not subagent.chain:
            return False
        ids = filter(None, (agent, subagent.notes.tool_use_id, subagent.folder))
        return not self._ids.isdisjoint(ids) or prompt_text(subagent.chain[0]) in self._tasks


class Gathered:
    def __init__(self, source: ShareSource) -> None:
        self.left_out: Counter[str] = Counter()
        self.records: list[Stored] = []  # of every file, rewound ones included
        own = self._read(source.transcripts)
        self.chain = _live(own)
        candidates = {
            agent: Subagent(_notes(path), _live(self._read([path])), Path(path).parent.name)
            for agent, path in source.subagents.items()
            if not self._was_deleted(path, source)
        } | _inline_subagents(own, self.chain)

        # Only what a message that travels names. The same folders hold a hook's output, side
        # questions, and whatever a rewound turn led to.
        named = _Named(self.chain)
        self.subagents: dict[str, Subagent] = {}
        while more := [agent for agent, each in candidates.items() if named.has(agent, each)]:
            for agent in more:
                self.subagents[agent] = candidates.pop(agent)
                named.read(self.subagents[agent].chain)
        self.left_out["unmentioned subagent"] = len(candidates)
        self.edited = list(named.edited)
        paths = source.borrowed_results | source.results
        wanted = (name for name in sorted(named.results) if name in paths)
        paths = {name: paths[name] for name in wanted if not self._was_deleted(paths[name], source)}
        self.results = dict(self._texts(paths))

    def _was_deleted(self, path: str, source: ShareSource) -> bool:
        is_gone = path in source.deleted
        self.left_out["deleted file"] += is_gone
        return is_gone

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
