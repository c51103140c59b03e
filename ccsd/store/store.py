"""The parts of the store, and the checks that every change to a session goes through."""

import shutil
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from ccsd import files
from ccsd.catalog.catalog import Catalog
from ccsd.catalog.liveness import Verdict
from ccsd.catalog.presence import Presence
from ccsd.catalog.session import Session
from ccsd.catalog.view import View
from ccsd.claude import layout
from ccsd.errors import CcsdError, describe
from ccsd.protocol.changes import Change, Outcome
from ccsd.store.history import History
from ccsd.store.kept.copies import Copies
from ccsd.store.kept.loss_detector import LossDetector
from ccsd.store.marks import Marks
from ccsd.store.moves import Mover

FORMAT = "1"


class Store:
    def __init__(self, claude_home: Path, data: Path) -> None:
        _check_format(data / "format")
        self.home = claude_home
        self.archive = data / "archive"
        self.staging = data / "staging"
        self.lock = threading.RLock()  # held by whoever changes the store or the Claude home
        self.stopping = threading.Event()
        self.history = History(data / "history.jsonl")
        self.mover = Mover(data / "journal", self.history)
        self.pending = Marks(data / "marks" / "pending")
        self.restored = Marks(data / "marks" / "restored")
        self.deduped = Marks(data / "marks" / "deduped")
        self.erasing = Marks(data / "marks" / "erasing")
        # Each removes the given sessions' text from a cache of ours, once their files are gone.
        self.erasers: list[Callable[[list[str]], None]] = []
        self.catalog = Catalog(str(claude_home), str(self.archive), data / "cache" / "catalog")
        self.presence = Presence(claude_home)
        self.copies = Copies(data / "kept", self.catalog)
        self.loss_detector = LossDetector(self.copies, claude_home, self.catalog)
        self.view = View(self.catalog, self.presence, self._is_pending)

    def open(self, earlier: list[Session]) -> None:
        self.mover.recover()
        if not self.mover.stuck:
            shutil.rmtree(self.staging, ignore_errors=True)
        self.catalog.load(earlier)
        self.copies.load(earlier)
        self.loss_detector.begin()
        self.view.catch_up()

    def _is_pending(self, session: Session) -> bool:
        return bool(self.pending) and any(
            member.id in self.pending for member in self.catalog.conversation(session)
        )

    def root_of(self, session: Session) -> Path:
        return self.home if session.place == "home" else self.archive

    def files_of(self, session: Session) -> list[str]:
        root = self.root_of(session)
        return layout.session_files(root, session.folder, session.id, session.flat_agents)

    def current(self, session: Session) -> Session:
        """The same session, wherever it is now."""
        versions = self.catalog.versions(session.id)
        same = [other for other in versions if other.key == session.key and other.place != "kept"]
        return (same or versions or [session])[0]

    def wait_until_quiet(self, sessions: list[Session]) -> None:
        """Sit out the seconds after a last write, rather than refuse. Call it without the lock."""
        self.view.catch_up()
        verdicts = (self.conversation_verdict(self.current(session)) for session in sessions)
        if seconds := max((verdict.settles_in for verdict in verdicts), default=0):
            self.stopping.wait(seconds + 0.02)

    def conversation_verdict(self, session: Session) -> Verdict:
        return self.presence.verdict(self.catalog.conversation(session))

    @contextmanager
    def changing(self) -> Iterator[None]:
        with self.lock:
            if self.stopping.is_set():
                raise CcsdError("the daemon is stopping; try again", "unavailable")
            self.view.catch_up(afresh=True)
            yield
        time.sleep(0)  # locks are not fair, so let a waiting request in

    def require_closed(self, members: list[Session], force: bool = False) -> None:
        """`force` overrides unknown, never open."""
        self.presence.look()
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
            return change(self.current(session))
        except (CcsdError, OSError) as error:
            self.catalog.refresh()
            is_doubt = isinstance(error, CcsdError) and error.code == "unknown_liveness"
            advice = "; use --force if you know that it is closed" if is_doubt else ""
            return [self.report(session, "refused", describe(error) + advice)]


def _check_format(path: Path) -> None:
    if not path.exists():
        files.write_file(path, f"{FORMAT}\n".encode())
    elif (found := path.read_text(errors="replace").strip()) != FORMAT:
        raise CcsdError(
            f"{path} names store format {found[:20]!r}, and this ccsd reads {FORMAT}; upgrade ccsd"
        )
