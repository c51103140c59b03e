"""The catalog as users see it: states, one row for a conversation, references."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from itertools import islice
from operator import attrgetter
from pathlib import Path
from typing import Any, TypeVar

from ccsd.catalog import projects, references
from ccsd.catalog.catalog import Catalog
from ccsd.catalog.feed import Feed
from ccsd.catalog.liveness import Verdict
from ccsd.catalog.marks import Marks
from ccsd.catalog.presence import Presence
from ccsd.catalog.session import Session
from ccsd.claude.registry import Entry
from ccsd.locations import Data
from ccsd.protocol.sessions import FINDABLE, Scope, SessionRow, State

Row = TypeVar("Row", bound=SessionRow)


@dataclass
class View:
    catalog: Catalog
    presence: Presence
    pending: Marks
    pinned: Marks

    @classmethod
    def of(cls, home: Path, data: Path, feed: Feed) -> "View":
        catalog = Catalog(home, data, feed)
        pending, pinned = (Marks(data / Data.MARKS / kind, feed) for kind in ("pending", "pinned"))
        return cls(catalog, Presence(catalog), pending, pinned)

    def catch_up(self, afresh: bool = False) -> None:
        """Afterwards the catalog has every complete record written before the call."""
        # Processes first: Claude Code that is gone by now has made its last write.
        were_open = list(self.presence.facts.holders)
        self.catalog.refresh([*were_open, *self.presence.look(afresh).holders])

    def state(self, session: Session) -> State:
        if session.place == "home":
            return "pending" if self.is_pending(session) else "active"
        if session.place == "archive":
            return "archived"
        if session.place == "remote":
            return "remote"
        return "trashed" if self.catalog.is_trashed(session) else "expired"

    def is_pending(self, session: Session) -> bool:
        return self._is_marked(session, self.pending)

    def is_pinned(self, session: Session) -> bool:
        return self._is_marked(session, self.pinned)

    def _is_marked(self, session: Session, marks: Marks) -> bool:
        return bool(marks) and any(m.id in marks for m in self.catalog.conversation(session))

    def verdict(self, session: Session) -> Verdict:
        """On the whole conversation if `session` carries it on, else on that member alone."""
        if session.is_open_there:
            return Verdict("unknown", f"it was open on {session.machine} when that last synced")
        return self.presence.verdict(self._stood_for(session))

    def entry(self, session: Session) -> Entry | None:
        """Of the registry's entries for it, the one that needs the user most."""
        entries = self.presence.facts.entries
        found = (entries[member.id] for member in self._stood_for(session) if member.id in entries)
        return min(found, key=attrgetter("rank"), default=None)

    def _stood_for(self, session: Session) -> list[Session]:
        members = self.catalog.conversation(session)
        return members if members[0] is session else [session]

    def row(self, session: Session) -> SessionRow:
        return self.extended_row(SessionRow, session)

    def extended_row(self, kind: type[Row], session: Session, /, **more: Any) -> Row:
        branch, liveness = session.summary.branch, self.verdict(session).liveness
        entry = self.entry(session) if liveness == "open" else None
        head = self.catalog.conversation(session)[0]
        return kind(
            session.id,
            session.title,
            session.name,
            session.project or head.project,
            session.transcript.path,
            self.state(session),
            liveness,
            session.updated_at,
            session.summary.messages,
            session.transcript.size,
            None if branch in ("", "HEAD") else branch,  # HEAD is also said outside a repository
            session.is_headless,
            entry.activity if entry else None,
            entry.awaited if entry else None,
            self.is_pinned(session),
            session.machine,
            None if head is session else head.id,
            **more,
        )

    def sessions(self, scope: Scope | None = None, exact: bool = False) -> list[Session]:
        return projects.within(self.catalog.sessions(), scope, exact)

    def conversations(
        self,
        sessions: Iterable[Session],
        states: Collection[State] = FINDABLE,
        limit: int | None = None,
    ) -> list[Session]:
        """Those of `sessions` that stand for their conversation in a list, newest first."""
        lineage = self.catalog.lineage()
        every_member = "active" not in states and "pending" not in states
        found = (
            session
            for session in sorted(
                sorted(sessions, key=attrgetter("id")), key=attrgetter("updated_at"), reverse=True
            )
            if (session.summary.messages if every_member else session.is_listed)
            and self.state(session) in states
            and (
                every_member
                or (session.id not in lineage.follows and not self._is_shadowed(session))
                or self.representative(session, states) is session
            )
        )
        return list(islice(found, limit))

    def _is_shadowed(self, session: Session) -> bool:
        first = self.catalog.newest(session.id)
        return first is not None and first.place != session.place

    def representative(
        self, session: Session, states: Collection[State] = FINDABLE
    ) -> Session | None:
        """The member that stands for a conversation: its head, unless that is left out."""
        version_of = self.catalog.newest if "remote" in states else self.catalog.get
        members = self.catalog.conversation(version_of(session.id) or session)
        is_archived = members[0].place == "archive"
        for member in members:
            state = self.state(member)
            if member.summary.messages and state in states:
                return None if is_archived and state == "expired" else member
        return None

    def resolve(
        self,
        ref: str,
        scope: Scope | None = None,
        *,
        ids_only: bool = False,
        partial: bool = False,
        prefer: Collection[State] = (),
    ) -> Session:
        """Raises `not_found` or `ambiguous`. The trash is looked in last.

        Of several with one name, the only one in a state of `prefer` is taken.
        """
        head_of = self.catalog.lineage().head
        exact = [] if scope else self.catalog.versions(ref)
        sessions = [s for s in exact if s.place in (exact[0].place, "remote")] or self.sessions(
            scope
        )
        present = [s for s in sessions if s.place != "kept" or not self.catalog.is_trashed(s)]
        found = references.matching(ref, present, head_of, ids_only=ids_only, partial=partial)
        if not found and len(present) < len(sessions):
            found = references.matching(ref, sessions, head_of, ids_only=ids_only)
        if prefer and not any(references.is_by_id(ref, session) for session in found):
            found = [session for session in found if self.state(session) in prefer] or found
        if len(found) > 1:
            raise references.ambiguous(ref, found, self.state)
        if not found:
            raise references.not_found(ref, self.conversations(present), self.state)
        return found[0]
