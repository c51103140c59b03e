"""The table of the plugin's calls."""

import re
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
    "ctx_facts": snapshots.facts,
    "ctx_save": snapshots.save,
    "ctx_find": snapshots.find,
    "ctx_restore": snapshots.load,
    "find": finding.find,
    "search": finding.search,
    "brief": finding.brief,
    "show": finding.show,
    "blame": finding.blame,
    "export": sharing.export,
    "import": sharing.import_,
}
_MARGIN = 12  # Claude Code indents a command's output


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
        result = act(_caller_for(call, caller), call, given)
    except (CcsdError, OSError) as error:
        result = _failure(describe(error))
    except typer.BadParameter as error:
        result = _failure(error.format_message())
    if call.columns:
        result.text = _verbatim(result.text)
    return result


def _caller_for(call: Call, caller: Caller) -> Caller:
    """Claude Code started from another one inherits that one's session id."""
    columns = str(max(call.columns - _MARGIN, 40)) if call.columns else ""
    env = {**caller.env, "CLAUDE_CODE_SESSION_ID": call.session, "COLUMNS": columns}
    return replace(caller, env=env, terminal_width=0)


def _verbatim(words: str) -> str:
    """Claude Code draws a command's text as Markdown, which would turn __init__.py into init.py."""
    if not re.search(r"[\n\\`*_~&<\[]", words):
        return words
    fence = "``" + max(re.findall("`+", words), key=len, default="`")
    return f"\n{fence}\n{words}\n{fence}"


def _failure(message: str) -> Answer:
    return Answer(text.plain(message), failed=True)
