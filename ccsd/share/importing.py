"""Turning a shared file into a session's files, which the daemon then moves into place."""

import os
from collections.abc import Callable, Iterable, Iterator
from hashlib import sha256
from pathlib import Path
from typing import Any

import msgspec

from ccsd.claude.export_filter import DEEPEST_INPUT, TOO_DEEP, ExportFilter
from ccsd.claude.interpreter import is_turn
from ccsd.claude.reader import decode
from ccsd.claude.records import title_record
from ccsd.claude.repair_chain import repaired
from ccsd.claude.summary import LONGEST_TITLE
from ccsd.protocol.base import Request
from ccsd.protocol.sessions import SessionRow
from ccsd.protocol.sharing import FinishImport, ImportPlan, PrepareImport
from ccsd.share import format, inbox
from ccsd.share.disarming import disarmed, with_import_note
from ccsd.share.names import AGENT_ID, RESULT_NAME
from ccsd.share.paths import Localiser

_ROOM_FOR_A_NUMBER = 8


class Incoming:
    """A shared file, read and checked. Nothing is changed until `bring_in`."""

    def __init__(self, path: Path) -> None:
        self._path, self._file = path, format.read_share_file(path)
        self.id = self._file.session.id or ""
        self._chain = format.Conversation(path, self._file.messages)
        self._subagents = [
            (each, format.Conversation(path, each.messages)) for each in self._file.subagents
        ]
        self._fingerprint = self._check()

    def _check(self) -> str:
        """Returns a digest of what the file says, however it is spaced, ordered and escaped."""
        digest, encode = sha256(self.id.encode()), msgspec.json.Encoder(order="sorted").encode
        export_filter = ExportFilter(lambda text, _key: text, images=True, reminders=True)
        has_turn = False
        for chain in (self._chain, *(chain for _, chain in self._subagents)):
            for stored in chain:
                if record := export_filter.record(stored):
                    digest.update(encode(record))
                    has_turn |= chain is self._chain and is_turn(stored) and "message" in record
        if export_filter.left_out[TOO_DEEP]:
            format.refuse(self._path, f"is nested more than {DEEPEST_INPUT} levels deep")
        if not has_turn:
            format.refuse(self._path, "has no messages")
        return digest.hexdigest()

    def bring_in(
        self,
        ask: Callable[[Request[Any]], Any],
        project: str,
        user_home: str,
        title: str | None = None,
        again: bool = False,
    ) -> tuple[SessionRow, bool]:
        """Returns the session, and whether it is new rather than from an earlier import."""
        title = _one_line(title or "") or _one_line(f"Imported: {self._title()}")
        request = PrepareImport(self.id[:40], title, project, self._fingerprint, again)
        offer = ask(request)
        if offer.plan is None:
            return offer.earlier, False
        with inbox.filled(offer.plan.inbox, self.files(offer.plan, user_home)) as names:
            return ask(FinishImport(offer.plan, self._fingerprint, names[1:])), True

    def _title(self) -> str:
        return (self._file.session.title or "").removeprefix("Imported: ").strip() or "untitled"

    def files(self, plan: ImportPlan, user_home: str) -> Iterator[tuple[str, Iterable[bytes]]]:
        """The transcript, then each side file by its name, as pieces of bytes."""
        results = _safe_names(self._file.tool_results, RESULT_NAME.fullmatch, "result-{}.txt")
        places = {
            old: f"{plan.side_folder}/tool-results/{new}"
            for old, new in zip(self._file.tool_results, results, strict=True)
        }
        localiser = Localiser(
            self._sender_projects(), plan.project, user_home, self._file.home_entries, places
        )
        export_filter = ExportFilter(localiser.localise, images=True)

        def lines(chain: format.Conversation, agent: str | None) -> Iterator[bytes]:
            fields = format.owned_by(plan.id, agent) | {"cwd": plan.project}
            records = disarmed(repaired(chain, export_filter, fields), f"{plan.side_folder}.jsonl")
            for record in records if agent else with_import_note(records, fields):
                yield msgspec.json.encode(record) + b"\n"
            if agent is None:
                yield title_record(plan.id, plan.title) + b"\n"

        yield "", lines(self._chain, None)
        agents = _safe_names((each.id for each, _ in self._subagents), AGENT_ID.fullmatch, "a{}")
        for agent, (subagent, chain) in zip(agents, self._subagents, strict=True):
            yield f"subagents/agent-{agent}.jsonl", lines(chain, agent)
            if subagent.meta.agent_type:
                yield f"subagents/agent-{agent}.meta.json", [msgspec.json.encode(subagent.meta)]
        for name, content in zip(results, self._file.tool_results.values(), strict=True):
            yield f"tool-results/{name}", [localiser.localise(decode(content, str) or "").encode()]

    def _sender_projects(self) -> list[str]:
        """session-share spells the project out in the header, and with a tilde in the records."""
        named = (self._file.session.original_project or "").rstrip("/")
        first = next((record.cwd for record in self._chain if record.cwd), "")
        is_same = not named or os.path.basename(first) == os.path.basename(named)
        return [named, first] if is_same else [named]


def _one_line(title: str) -> str:
    words = " ".join(title[: LONGEST_TITLE * 4].split())
    return "".join(filter(str.isprintable, words))[: LONGEST_TITLE - _ROOM_FOR_A_NUMBER].strip()


def _safe_names(names: Iterable[str], is_safe: Callable[[str], object], spare: str) -> list[str]:
    """Each is different even where the file system ignores case."""
    chosen: dict[str, str] = {}
    for name in names:
        while not is_safe(name) or name.lower() in chosen:
            name = spare.format(os.urandom(8).hex())
        chosen[name.lower()] = name
    return list(chosen.values())
