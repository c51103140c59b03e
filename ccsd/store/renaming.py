"""Appending our own records to a transcript, the way Claude Code appends its own."""

import os
from pathlib import Path

import msgspec

from ccsd import files
from ccsd.catalog.session import Session
from ccsd.claude import layout, records
from ccsd.claude.reader import decode
from ccsd.claude.summary import LONGEST_TITLE
from ccsd.errors import CcsdError
from ccsd.store.store import Store, require_here


def append_record(store: Store, session: Session, record: bytes) -> None:
    """A session that no process holds keeps its mtime, by which `claude --continue` chooses."""
    path = Path(session.transcript.path)
    before = path.stat()
    files.append_line(path, record)
    is_ours_alone = path.stat().st_size <= before.st_size + len(record) + 2
    if is_ours_alone and store.presence.verdict([session]).liveness != "open":
        os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    store.catalog.reread(session)


def rename(store: Store, session: Session, name: str, dry_run: bool) -> Session:
    name = " ".join(name.split())
    if not name or len(name) > LONGEST_TITLE:
        raise CcsdError(f"a name needs 1 to {LONGEST_TITLE} characters", "bad_request")
    with store.changing():
        session = store.current(session)
        require_here(store.catalog.newest(session.id) or session)
        if session.place == "kept":
            restore = f"ccsctl restore {session.id[:8]}"
            raise CcsdError(f"only a kept copy is left of it; run `{restore}` first", "refused")
        if not dry_run:
            head = store.catalog.conversation(session)[0]  # lists show this one's name
            for member in {head.key: head, session.key: session}.values():
                if member.place in ("home", "archive"):
                    _write_name(store, member, name)
        return store.current(session)


def _write_name(store: Store, session: Session, name: str) -> None:
    if session.title_file is not None:
        # Claude Code falls back to this file when the record is far from both ends.
        path = Path(session.transcript.path).with_suffix("") / layout.TITLE_FILE
        fields = decode(path.read_bytes(), dict[str, object]) or {}
        files.write_file(path, msgspec.json.encode(fields | {"customTitle": name}))
    append_record(store, session, records.title_record(session.id, name))
