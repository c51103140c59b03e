"""/archive, /unarchive and the status line."""

import re

from ccsctl.caller import Caller
from ccsctl.plugin.messages import Answer, Call, Reminder, Typed
from ccsctl.plugin.running import command, first_rows
from ccsd.protocol.hooks import IsPending, SetPending
from ccsd.settings import load_settings

_PENDING = "archives on exit · /unarchive keeps it"
_IDS = re.compile(r"(?:[0-9a-f]{4}[0-9a-f-]*(?:\s+|$))+", re.I)


def archive(caller: Caller, call: Call, given: Typed) -> Answer:
    words = given.words.strip()
    if words == "list":
        answer = first_rows(command(caller, "list"), "ccsctl list")
    elif words:
        answer = command(caller, "archive", *_references(words))
    else:
        caller.ask(SetPending(call.session, True))
        answer = Answer("This session will be archived once it closes. /unarchive cancels that.")
    answer.status = _status_line(caller, call)
    return answer


def unarchive(caller: Caller, call: Call, given: Typed) -> Answer:
    words = given.words.strip()
    if words == "list":
        archived = command(caller, "list", state="archived", headless=True)
        answer = first_rows(archived, "ccsctl list --state archived")
    elif words:
        answer = command(caller, "restore", *_references(words))
    elif caller.ask(SetPending(call.session, False)):
        answer = Answer("This session will not be archived.")
    else:
        answer = Answer("This session is not marked. /unarchive list shows the archived ones.")
    answer.status = _status_line(caller, call)
    return answer


def status(caller: Caller, call: Call, given: Typed) -> Answer:
    settings = load_settings(caller.locations.settings).context
    reminder = Reminder(settings.remind_at_percent, settings.remind_cooldown_seconds)
    return Answer(status=_status_line(caller, call), reminder=reminder)


def _status_line(caller: Caller, call: Call) -> str:
    return _PENDING if caller.ask(IsPending(call.session)) else ""


def _references(words: str) -> list[str]:
    """Several ids, or else one name, which may hold spaces."""
    return words.split() if _IDS.fullmatch(words) else [words.strip("\"'")]
