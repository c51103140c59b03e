"""A digest as Markdown."""

import re
from collections.abc import Iterator

from ccsctl import costs, text
from ccsctl.caller import Caller
from ccsd.protocol.sessions import Spent
from ccsd.protocol.usage import Digest, SessionDigest
from ccsd.reading.markdown import code

_MOST_FILES = 8
_LONGEST_TITLE = 80
# What would make a link, an image, HTML, code or emphasis. An underscore inside a word does not.
_MARKUP = re.compile(r"[\\`*\[<]|(?<![^\W_])_|_(?![^\W_])|&(?=#?\w+;)")


def digest_lines(caller: Caller, digest: Digest) -> Iterator[str]:
    sessions = [session for project in digest.projects for session in project.sessions]
    yield f"# Since {caller.local_time(digest.since)}"
    yield ""
    yield _figures(sessions, sum(each.headless_runs for each in digest.projects), digest.total)
    for project in digest.projects:
        yield f"\n## {_escaped(caller.short_path(project.project) or '(no project)')}"
        if len(digest.projects) > 1:
            yield f"\n{_figures(project.sessions, project.headless_runs, project.usage)}"
        for session in project.sessions:
            yield from _session(caller, session)
    if digest.total.replies:
        yield f"\n{_escaped(' '.join(costs.notes(digest.total)))}"


def _figures(sessions: list[SessionDigest], headless_runs: int, spent: Spent) -> str:
    commits = sum(len(session.commits) for session in sessions)
    counts = {"session": len(sessions), "headless run": headless_runs, "commit": commits}
    words = [text.count(number, noun) for noun, number in counts.items() if number]
    return ", ".join(words + [_escaped(costs.cost(spent))] * bool(spent.replies))


def _session(caller: Caller, session: SessionDigest) -> Iterator[str]:
    title = text.shorten(text.one_line(session.title), _LONGEST_TITLE)
    facts = [code(session.id[:8]), caller.local_time(session.updated_at)[:10]]
    facts += [code(text.one_line(session.branch))] if session.branch else []
    facts += [_escaped(costs.cost(session.usage))] if session.usage.replies else []
    yield f"\n### {_escaped(title)}\n\n{' · '.join(facts)}"
    items = [f"- Goal: {_escaped(session.goal)}"] if session.goal not in ("", title) else []
    if files := [code(text.one_line(caller.short_path(path))) for path in session.files]:
        more = f" and {len(files) - _MOST_FILES:,} more" * (len(files) > _MOST_FILES)
        items.append(f"- Files changed: {', '.join(files[:_MOST_FILES])}{more}")
    commits = [_escaped(c.subject) + f" (`{c.hash}`)" * bool(c.hash) for c in session.commits]
    tasks = [f"[ ] {_escaped(task)}" for task in session.open_tasks]
    for heading, entries in (("Commits", commits), ("Open tasks", tasks)):
        items += [f"- {heading}:", *(f"  - {entry}" for entry in entries)] if entries else []
    if items:
        yield "\n" + "\n".join(items)


def _escaped(words: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", text.one_line(words))
