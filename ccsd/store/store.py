"""The parts of the store, and the checks that every change to a session goes through."""

import shutil
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from ccsd import files, system
from ccsd.catalog.liveness import Verdict
from ccsd.catalog.marks import Marks
from ccsd.catalog.session import Session
from ccsd.catalog.view import View
from ccsd.claude import layout
from ccsd.errors import CcsdError, describe
from ccsd.history import History
from ccsd.kept.copies import Copies
from ccsd.kept.loss_detector import LossDetector
from ccsd.locations import Data
from ccsd.protocol.changes import Change, Outcome
from ccsd.store.moves import Mover
from ccsd.store.pointers import may_point

_BULK = 20
FORMAT = "2"
_EARLIER_FORMATS = ("1",)  # which differ only in their kept manifests, and those are read too


class Bulk(NamedTuple):
    """What a change to many sessions finds out once, instead of once for each."""

    related: list[Session]  # those that can point to another's files
    listings: layout.Listings


class Store:
    def __init__(self, view: View, data: Path) -> None:
        check_format(data)
        self.view, self.catalog, self.presence = view, view.catalog, view.presence
        self.home, self.archive, self.data = view.catalog.home, view.catalog.archive, data
        self.staging = data / Data.STAGING
        self.lock = threading.RLock()  # held by whoever changes the archive or the Claude home
        self.bulk: Bulk | None = None
        self.no_bulk = threading.Event()
        self.no_bulk.set()
        self.stopping = threading.Event()
        self.history = History(data)
        self.mover = Mover(data / Data.JOURNAL, self.history)
        self.pending = view.pending
        self.restored = Marks(data / Data.MARKS / "restored")
        self.deduped = Marks(data / Data.MARKS / "deduped")
        self.erasing = Marks(data / Data.MARKS / "erasing")
        # Each is told of a session before its files go, and whether a user asked for that.
        self.before_erasing: list[Callable[[Session, bool], None]] = []
        self.copies = Copies(data / Data.KEPT, self.catalog, self.history)
        self.losses = LossDetector(self.copies, self.erasing)

    def open(self, cached: list[Session]) -> None:
        """Enough to list every session. Anything else must wait for `finish_opening`."""
        self.mover.recover()
        if not self.mover.stuck:
            shutil.rmtree(self.staging, ignore_errors=True)
        unchanged = self.catalog.load(cached)
        self.copies.load(cached, postponed=unchanged)
        self.losses.begin(cached)

    def finish_opening(self) -> None:
        self.losses.review_at_start(self.copies.load_postponed(), {})
        self.catch_up()

    def catch_up(self, afresh: bool = False) -> None:
        self.view.catch_up(afresh)
        self.losses.follow()

    def begin_erasing(self, session: Session, is_by_request: bool) -> None:
        for tell in self.before_erasing:
            tell(session, is_by_request)
        self.erasing.add(session.id)

    def files_of(self, session: Session) -> list[str]:
        root, agents = self.catalog.root_of(session), session.flat_agents
        return layout.session_files(root, session.folder, session.id, agents, self.listings)

    @property
    def listings(self) -> layout.Listings | None:
        return bulk.listings if (bulk := self.bulk) else None

    def current(self, session: Session) -> Session:
        """The same session, wherever it is now. This machine's comes before a remote one."""
        versions = self.catalog.versions(session.id)
        same = [v for v in versions if v.key == session.key and v.place in ("home", "archive")]
        return (same or versions or [session])[0]

    def wait_until_quiet(self, sessions: list[Session]) -> None:
        """Sit out the seconds after a last write, rather than refuse. Call it without the lock."""
        self.catch_up()
        verdicts = (self.conversation_verdict(self.current(session)) for session in sessions)
        if seconds := max((verdict.settles_in for verdict in verdicts), default=0):
            self.stopping.wait(seconds + 0.02)

    def conversation_verdict(self, session: Session) -> Verdict:
        return self.presence.verdict(self.catalog.conversation(session))

    @contextmanager
    def changing(self) -> Iterator[None]:
        with self.lock, system.sharing_syncs():
            if self.stopping.is_set():
                raise CcsdError("the daemon is stopping; try again", "unavailable")
            self.catch_up(afresh=True)
            yield
        time.sleep(0)  # locks are not fair, so let a waiting request in

    @contextmanager
    def in_bulk(self, count: int) -> Iterator[None]:
        """Within `changing`, for moving or erasing so many sessions."""
        if count >= _BULK:
            self.bulk = Bulk(may_point(self.catalog.sessions()), layout.Listings())
            self.no_bulk.clear()
        try:
            yield
        finally:
            self.bulk = None
            self.no_bulk.set()

    def require_closed(self, members: list[Session], force: bool = False) -> None:
        """`force` overrides unknown, never open."""
        self.presence.look(afresh=True)
        verdict = self.presence.verdict(members)
        if verdict.liveness == "open":
            raise CcsdError(f"it is {verdict.reason}", "refused")
        if verdict.liveness == "unknown" and not force:
            raise CcsdError(f"cannot tell whether it is open: {verdict.reason}", "unknown_liveness")

    @contextmanager
    def stage(self) -> Iterator[Path]:
        """An empty folder for files that are about to move into the Claude home."""
        files.make_folder(self.staging)
        with tempfile.TemporaryDirectory(dir=self.staging) as folder:
            yield Path(folder)

    def report(self, session: Session, outcome: Outcome, reason: str = "") -> Change:
        return self.view.extended_row(Change, self.current(session), outcome=outcome, reason=reason)

    def attempt(self, session: Session, change: Callable[[Session], list[Change]]) -> list[Change]:
        """One session's failure is reported, and does not stop the others."""
        try:
            with self.copies.lock:  # so that no copy is made of files that are on their way
                require_here(self.current(session))
                return change(self.current(session))
        except (CcsdError, OSError) as error:
            self.catalog.refresh()
            is_doubt = isinstance(error, CcsdError) and error.code == "unknown_liveness"
            advice = "; use --force if you know that it is closed" if is_doubt else ""
            return [self.report(session, "refused", describe(error) + advice)]


def require_here(session: Session) -> None:
    if session.place == "remote":
        raise CcsdError(
            f"it is on {session.machine}; do that there, or first bring it here with "
            f"`ccsctl restore {session.id[:8]}`",
            "refused",
        )


def require_movable(members: list[Session], force: bool) -> None:
    if not force and is_desktops(members):
        raise CcsdError(
            "the desktop app loses its link to a session for good when the transcript moves; "
            "use --force to move it anyway",
            "refused",
        )


def is_desktops(members: list[Session]) -> bool:
    return any(member.summary.is_desktop and member.place == "home" for member in members)


def check_format(data: Path) -> None:
    path = data / Data.FORMAT
    found = path.read_text(errors="replace").strip() if path.exists() else None
    if found in (None, *_EARLIER_FORMATS):
        files.write_file(path, f"{FORMAT}\n".encode())
    elif found != FORMAT:
        raise CcsdError(
            f"{path} names store format {found[:20]!r}, and this ccsd reads {FORMAT}; upgrade ccsd"
        )
