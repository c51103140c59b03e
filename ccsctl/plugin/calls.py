"""The table of the plugin's calls."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import msgspec
import typer

from ccsctl import text
from ccsctl.caller import Caller
from ccsctl.plugin import archiving, finding, sharing, snapshots
from ccsctl.plugin.messages import Answer, Call
from ccsd.claude.reader import UNDECODABLE
from ccsd.errors import CcsdError, describe

# Each takes its `input` as the type of its last parameter, which is named `given`.
CALLS: dict[str, Callable[[Caller, Call, Any], Answer]] = {
    "status": archiving.status,
    "/archive": archiving.archive,
    "/unarchive": archiving.unarchive,
    "/ctx-save": snapshots.choose_mode,
    "ctx-save facts": snapshots.facts,
    "recall": snapshots.recall,
    "ctx_save": snapshots.save,
    "ctx_find": snapshots.find,
    "ctx_restore": snapshots.load,
    "find": finding.find,
    "search": finding.search,
    "brief": finding.brief,
    "show": finding.show,
    "export": sharing.export,
    "import": sharing.import_,
}
_MARGIN = 12  # the client indents a command's output, and puts the plugin's name before it


def answer(caller: Caller, message: bytes) -> Answer:
    try:
        call = msgspec.json.decode(message, type=Call)
        if call.name not in CALLS:
            raise CcsdError("the plugin and ccsctl differ in version; run `ccsctl install`")
        act = CALLS[call.name]
        given = msgspec.convert(call.input, act.__annotations__["given"], strict=False)
    except (CcsdError, *UNDECODABLE) as error:
        return _failure(f"Cannot use this call: {error}")
    try:
        return act(_caller_for(call, caller), call, given)
    except (CcsdError, OSError) as error:
        return _failure(describe(error))
    except typer.BadParameter as error:
        return _failure(error.format_message())


def _caller_for(call: Call, caller: Caller) -> Caller:
    """A client started from another one inherits that one's session id."""
    columns = str(max(call.columns - _MARGIN, 40)) if call.columns else ""
    env = {**caller.env, "CLAUDE_CODE_SESSION_ID": call.session, "COLUMNS": columns}
    return replace(caller, env=env, terminal_width=0)


def _failure(message: str) -> Answer:
    return Answer(text.plain(message), failed=True)
