"""The bytes of an export, a piece at a time."""

import getpass
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime

from msgspec.json import encode

from ccsd.claude.records import title_record
from ccsd.share import format
from ccsd.share.outgoing import Outgoing


def as_json(session: Outgoing) -> Iterator[bytes]:
    """One record on each line, for whoever reads it through before sending it."""
    yield b"{"
    yield _members(
        version=format.VERSION,
        exported_at=_now(),
        exported_by="$USER" if session.redactor else getpass.getuser(),
        session=format.About(session.id, session.title, session.project),
        context={"summary": session.summary(), "modified_files": session.modified_files()},
    )
    yield b',\n"messages":['
    yield from _lines(map(encode, session.records()))
    yield b',\n%b],\n"subagents":[' % title_record(session.id, session.title)
    for number, (agent, notes, records) in enumerate(session.subagents()):
        yield b'%b\n{%b,"messages":[' % (b"," * (number > 0), _members(id=agent, meta=notes))
        yield from _lines(map(encode, records))
        yield b"]}"
    yield b'],\n"tool_results":{'
    yield from _lines(b"%b:%b" % (encode(name), encode(text)) for name, text in session.results())
    stats = {
        "total_messages": session.written.total() + 1,
        "user_messages": session.written["user"],
        "assistant_messages": session.written["assistant"],
    }
    yield b"},\n%b}\n" % _members(home_entries=session.home_entries, stats=stats)


def as_page(session: Outgoing, kind: str) -> Iterator[bytes]:
    """It shows every text that `as_json` writes."""
    from ccsd.reading.document import Document

    records = list(session.records())
    agents = [(agent, notes, list(each)) for agent, notes, each in session.subagents()]
    everything = [*records, *(record for _, _, each in agents for record in each)]
    labels = {
        "Folders": (
            record.get("cwd") for record in everything if record.get("cwd") != session.project
        ),
        "Branches": (record.get("gitBranch") for record in everything),
        "Models": (record.get("message", {}).get("model") for record in everything),
        "Claude Code": (record.get("version") for record in everything),
        "Subagents": (f"{notes.agent_type} {notes.description}".strip() for _, notes, _ in agents),
    }
    facts = [("Session", session.id), ("Project", session.project), ("Exported", _now())]
    facts += [(label, ", ".join(filter(None, dict.fromkeys(x)))) for label, x in labels.items()]
    subagents = {f"agent-{agent}.jsonl": each for agent, _, each in agents}
    document = Document.of(session.title, facts, records, subagents, session.results())
    if kind == "md":
        from ccsd.reading.markdown import render_markdown

        yield render_markdown(document).encode()
    else:
        from ccsd.reading.html import render_html

        yield render_html(document).encode()


def _members(**members: object) -> bytes:
    return b",\n".join(b"%b:%b" % (encode(key), encode(value)) for key, value in members.items())


def _lines(items: Iterable[bytes]) -> Iterator[bytes]:
    for number, item in enumerate(items):
        yield b",\n" if number else b"\n"
        yield item


def _now() -> str:
    return f"{datetime.now(UTC):%Y-%m-%dT%H:%M:%SZ}"
