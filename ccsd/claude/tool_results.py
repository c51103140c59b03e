"""How a call went, and the words of a person that Claude Code puts into its result."""

import re
from typing import Any

import msgspec

from ccsd.claude.events import Event, Outcome, Prompt, Result
from ccsd.claude.reader import decode
from ccsd.claude.records import Block

# These two match the undecoded content, a string or a list of blocks, so most results cost little.
_START = rb'(?:\[\s*\{\s*(?:"type":\s*"text",\s*)?"text":\s*)?"'
_REFUSED = re.compile(
    _START + rb"(?:The user doesn't want to (?:proceed with this tool use|take this action)"
    rb"|Permission (?:for this (?:action|tool use) (?:was|has been)|to use .{1,2000}? has been)"
    rb" denied)"
)
_ANSWERED = re.compile(
    _START + rb"(?:The user answered|User has answered your questions?"
    rb'|Your questions? ha(?:ve|s) been answered): \\"'
)
_BEFORE_WORDS = re.compile(
    r"(?:To tell you how to proceed, the|The) user "
    r"(?:said|provided the following reason for the rejection):"
)
_AFTER_WORDS = re.compile(r"\n\n(?:Note: The user's next message may|<system-reminder>)")
# Claude Code's own words, after "Chat about this" in a question.
_CLARIFY = "The user wants to clarify these questions."
_ANSWER_IN_CLARIFY = re.compile(r'^- "(.*)"\n +Answer: (.*)', re.M)
_AFTER_ANSWERS = re.compile(r"\. (?:You can now continue with|Read the answers carefully)")


class _Answers(msgspec.Struct):
    answers: dict[str, Any] = {}
    annotations: dict[str, dict[str, Any]] = {}


def from_result(block: Block, details: msgspec.Raw) -> list[Event]:
    """A person's words move from the result into a prompt, so that they appear once."""
    outcome: Outcome = "failed" if block.is_error else "done"
    result = Result(block.tool_use_id, outcome, block.content, details)
    if block.is_error and _REFUSED.match(block.content):
        result.outcome = "refused"
        stock, *words = _BEFORE_WORDS.split(result.text, 1)
        said = _AFTER_WORDS.split(words[0], 1)[0].strip() if words else ""
        if said.startswith(_CLARIFY):
            return [result, *_answer(_ANSWER_IN_CLARIFY.findall(said))]
        if said:
            result.raw = _raw(stock.strip())
            return [result, Prompt(said, "refusal")]
    elif not block.is_error and _ANSWERED.match(block.content):
        # Any tool can print such a text. Only an export leaves the details out.
        if pairs := _answers_in_details(details) if details else _answers_in_text(result.text):
            result.raw = _raw("The user answered.")
            return [result, *_answer(pairs)]
    return [result]


def _raw(text: str) -> msgspec.Raw:
    return msgspec.Raw(msgspec.json.encode(text))


def _answer(pairs: list[tuple[str, str]]) -> list[Prompt]:
    questions, answers = ("\n".join(pair[side] for pair in pairs) for side in (0, 1))
    return [Prompt(answers, "answer", questions=questions)] if pairs else []


def _answers_in_details(details: msgspec.Raw) -> list[tuple[str, str]]:
    found, pairs = decode(details, _Answers) or _Answers(), []
    for question, answer in found.answers.items():
        chosen = ", ".join(map(str, answer)) if isinstance(answer, list) else str(answer)
        notes = found.annotations.get(question, {}).get("notes")
        pairs.append((question, f"{chosen} ({notes})" if notes else chosen))
    return pairs


def _answers_in_text(text: str) -> list[tuple[str, str]]:
    """From `"question"="answer" user notes: words, "question"=…`, where nothing is escaped."""
    question, *pieces = _AFTER_ANSWERS.split(text.partition(': "')[2], 1)[0].split('"="')
    pairs = []
    for number, piece in enumerate(pieces, 1):
        following = ""
        if number < len(pieces) and ', "' in piece:
            piece, _, following = piece.rpartition(', "')
        piece, _, notes = piece.partition(" user notes: ")
        chosen = piece.partition(" selected preview:")[0].removesuffix('"')
        pairs.append((question, f"{chosen} ({notes})" if notes else chosen))
        question = following
    return pairs
