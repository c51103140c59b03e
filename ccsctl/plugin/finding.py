"""The tools of /find-session."""

from typing import Annotated

import msgspec

from ccsctl.caller import Caller
from ccsctl.plugin.messages import Answer, Call
from ccsctl.plugin.running import MOST_CHARACTERS, capturing, command, quoted
from ccsctl.tables import print_sessions
from ccsd.errors import CcsdError
from ccsd.protocol.search import Kind
from ccsd.protocol.sessions import Count, FindSessions, GetInfo

_SOURCE = "from past sessions"
_MOST_TITLES = 30


class FindInput(msgspec.Struct):
    words: str = ""
    project: str | None = None


class SearchInput(msgspec.Struct):
    query: str
    project: str | None = None
    since: str | None = None
    until: str | None = None
    file: str | None = None
    branch: str | None = None
    kind: Kind | None = None
    limit: Annotated[int, msgspec.Meta(ge=1, le=20)] = 8


class BriefInput(msgspec.Struct):
    session: str


class ShowInput(msgspec.Struct):
    session: str
    around: str | None = None
    match: str | None = None
    step: Count | None = None
    tools: bool = False
    last: Annotated[int, msgspec.Meta(ge=1, le=20)] = 3


class BlameInput(msgspec.Struct):
    file: str | None = None
    commit: str | None = None


def find(caller: Caller, call: Call, given: FindInput) -> Answer:
    own = _own_conversation(caller, call)
    request = FindSessions(given.words.split(), caller.scope(given.project or None))
    sessions = [session for session in caller.ask(request) if session.id not in own]
    if not sessions:
        return Answer("No other session has such a name or title. `search` looks at all text.")
    inner, table = capturing(caller)
    print_sessions(inner, sessions[:_MOST_TITLES], with_project=True)
    columns = "Columns: marks (* open, [A] archived), id, title, project, updated, messages."
    shown = f"The newest {min(len(sessions), _MOST_TITLES)} of {len(sessions)}."
    return Answer(f"{shown} {columns}\n{_quote(Answer(table.getvalue())).text}")


def search(caller: Caller, call: Call, given: SearchInput) -> Answer:
    filters = {"project": given.project, "since": given.since, "in": given.kind}
    filters |= {"until": given.until, "file": given.file, "branch": given.branch}
    return _quote(
        command(caller, "search", given.query, exclude=call.session, limit=given.limit, **filters)
    )


def brief(caller: Caller, _call: Call, given: BriefInput) -> Answer:
    session = caller.ask(GetInfo(given.session))
    answer = _quote(command(caller, "brief", session.path))
    answer.text += f"\nThe user can resume it with: ccsctl open {session.id}"
    return answer


def show(caller: Caller, _call: Call, given: ShowInput) -> Answer:
    last = None if given.around or given.step is not None else given.last
    window = {"around": given.around, "match": given.match, "from": given.step, "last": last}
    room = MOST_CHARACTERS * 5 // 6  # quoting takes the rest
    return _quote(
        command(caller, "show", given.session, tools=given.tools, max_chars=room, **window)
    )


def blame(caller: Caller, _call: Call, given: BlameInput) -> Answer:
    """It names lines by number alone, so that it opens no file that Claude Code would not read."""
    from ccsctl.edits.blaming import blamed_lines, describe_turns

    if given.commit or not given.file:
        return _quote(command(caller, "blame", commit=given.commit))
    rows, turns = blamed_lines(caller, given.file)
    if not turns:
        return Answer("No session is known to have written this.")
    return _quote(Answer(describe_turns(caller, rows, turns)))


def _own_conversation(caller: Caller, call: Call) -> list[str]:
    try:
        return caller.ask(GetInfo(call.session)).conversation
    except CcsdError as error:
        if error.code != "not_found":  # a session may run without a transcript
            raise
        return []


def _quote(answer: Answer) -> Answer:
    """These tools run without a prompt, so no secret of another session may reach the model."""
    from ccsd.share.secrets.finder import masked

    return Answer(quoted(masked(answer.text), _SOURCE), failed=answer.failed)
