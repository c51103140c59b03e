"""Which processes hold which sessions, what they are doing, and when they last let go."""

import math
import threading
import time

from ccsd import system
from ccsd.catalog import processes
from ccsd.catalog.catalog import Catalog
from ccsd.catalog.liveness import CLOSED, QUIET_SECONDS, Facts, Subject, Verdict, judge, strongest
from ccsd.catalog.session import Session
from ccsd.claude import layout
from ccsd.claude.jobs import Job, read_jobs
from ccsd.claude.registry import Entry, entry_path, read_registry
from ccsd.protocol.sessions import Holder


class Presence:
    def __init__(self, catalog: Catalog) -> None:
        self.facts = Facts(doubt_for_all="the registry has not been read yet")
        self._catalog, self._home = catalog, catalog.home
        self._lock = threading.Lock()
        self._finder = processes.ClaudeFinder(catalog.home)
        # An entry that vanishes keeps holding: Claude Code removes it before its last write.
        self._held: dict[int, tuple[Entry, Holder]] = {}
        self._left_at: dict[str, float] = {}
        self._opened_at: dict[str, float] = {}
        self._our_writes: dict[str, int] = {}
        self._future_writes: dict[str, tuple[int, float]] = {}

    def look(self, afresh: bool = False) -> Facts:
        """Read the registry and the process table; `afresh` before anything moves."""
        with self._lock:
            facts = Facts()
            registered = self._read_registry(facts)
            for pid, (entry, holder) in list(self._held.items()):
                if processes.still_runs(entry):
                    facts.holders.setdefault(entry.session_id, []).append(holder)
                else:
                    del self._held[pid]
            by_rank = sorted((entry for entry, _ in self._held.values()), key=lambda e: -e.rank)
            facts.entries = {entry.session_id: entry for entry in by_rank if not entry.spare}
            for job in read_jobs(self._home):
                self._note_job(job, facts)
            facts.unregistered = self._finder.unregistered(registered | self._held.keys(), afresh)
            now = time.monotonic()
            self._left_at = {i: t for i, t in self._left_at.items() if now - t < QUIET_SECONDS}
            self._left_at |= dict.fromkeys(self.facts.holders.keys() - facts.holders.keys(), now)
            before, self.facts = self.facts, facts
            for session_id in before.holders.keys() | facts.holders.keys():
                if before.holders.get(session_id) != facts.holders.get(session_id):
                    self._catalog.feed.publish("liveness", session_id)
                elif before.entries.get(session_id) != facts.entries.get(session_id):
                    self._catalog.feed.publish("activity", session_id)
            return facts

    def _note_job(self, job: Job, facts: Facts) -> None:
        current = job.current_session or job.id
        original, session = job.moved_from_session_id, self._catalog.get(current)
        if session and session.summary.newest_turn:
            original = None  # until its first turn, a job reads its history from the original
        if original and current in facts.holders:
            holders = facts.holders.setdefault(original, [])
            holders += (holder for holder in facts.holders[current] if holder not in holders)
        if job.is_about_to_run:
            doubt = f"background job {job.id} is {job.state}"
            facts.doubts |= dict.fromkeys(filter(None, (current, original)), doubt)

    def _read_registry(self, facts: Facts) -> set[int]:
        """Returns the pids of the entries that cannot be read."""
        entries = read_registry(self._home, processes.is_running)
        if entries is None:
            facts.doubt_for_all = f"the registry {layout.registry_path(self._home)} is missing"
            return set()
        for pid, entry in entries.items():
            if entry is None:
                if processes.may_have_written(pid, entry_path(self._home, pid)):
                    facts.doubt_for_all = f"the registry entry of process {pid} cannot be read"
            elif entry.pid_domain and not system.is_our_pid_domain(entry.pid_domain):
                where = "another machine or container"
                facts.doubts[entry.session_id] = f"process {entry.pid} of {where} registered it"
            elif not self._is_held(entry) and processes.still_runs(entry):
                self._hold(entry)
        return {pid for pid, entry in entries.items() if entry is None}

    def _is_held(self, entry: Entry) -> bool:
        return entry.pid in self._held and self._held[entry.pid][0] == entry

    def _hold(self, entry: Entry) -> None:
        job = (entry.job_id or entry.session_id) if entry.kind == "bg" else None
        self._held[entry.pid] = entry, Holder(entry.pid, processes.terminal_of(entry.pid), job)

    def claim(self, pid: int, session_id: str) -> None:
        """A hook says that this process holds this session. Its registry entry overrides."""
        if start := processes.start_of(pid):
            with self._lock:
                known, _ = self._held.get(pid, (Entry(), None))
                if known.session_id != session_id or not processes.still_runs(known):
                    self._hold(Entry(pid, session_id, start))

    def expect(self, session_id: str, pid: int, start: str) -> None:
        """Somebody is about to resume it: in this process, if that is one that we can see."""
        if pid and processes.start_of(pid) == start:
            self.claim(pid, session_id)
            self.look()
        else:
            self._opened_at[session_id] = time.monotonic()

    def note_our_write(self, session_id: str) -> None:
        """Files that we touched up to now say nothing about Claude Code."""
        self._our_writes[session_id] = time.time_ns()

    def verdict(self, members: list[Session]) -> Verdict:
        """On a conversation, by the facts of the last `look`."""
        if len(members) == 1:
            return self._judge(members[0])
        return strongest([self._judge(member) for member in members])

    def _judge(self, session: Session) -> Verdict:
        if session.place != "home" and session.id not in self.facts.holders:
            return CLOSED
        quiet_for, left_at = self._quiet_for(session), self._left_at.get(session.id)
        saw_exit = False
        if left_at is not None:
            since_exit = time.monotonic() - left_at
            # A write well after the exit came from someone else.
            saw_exit = quiet_for > since_exit - 1
            quiet_for = min(quiet_for, since_exit) if saw_exit else quiet_for
        if (opened_at := self._opened_at.get(session.id)) and opened_at > (left_at or 0):
            quiet_for, saw_exit = min(quiet_for, time.monotonic() - opened_at), False
        subject = Subject(session.id, session.folder, session.project, quiet_for, saw_exit)
        return judge(subject, self.facts)

    def _quiet_for(self, session: Session) -> float:
        written = session.modified_ns
        if written <= self._our_writes.get(session.id, 0):
            return math.inf
        age = (time.time_ns() - written) / 1e9
        if age >= 0:
            return age
        # The clock was set back, so count from when we first saw this write.
        seen = self._future_writes.get(session.id)
        if seen is None or seen[0] != written:
            seen = self._future_writes[session.id] = written, time.monotonic()
        return time.monotonic() - seen[1]
