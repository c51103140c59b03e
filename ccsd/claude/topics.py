"""Whether a prompt says what a session is about, for its title and for the goal of a brief."""

import re

from ccsd.claude.events import AgentMessage, Event, Prompt

_PLAN = re.compile(r"Implement the following plan:\s*(?:#+ *(?:Plan ?[:—-] *)?(.+))?")
_FILLER = frozenset(
    "again ahead continue do exit go going hey hi it keep n no ok okay on please proceed quit "
    "resume retry sure thanks try warmup y yeah yep yes".split()
)
_COMMAND = re.compile(r"/[^\s/]+(?:\s|\Z)")
_POINTING = re.compile(r"\b(?:it|that|them|these|this|those)\b", re.I)
_SHORT = 40
_WORDS = re.compile(r"[^\W\d_]+")
_FEWEST_ARGUMENTS = 3  # `/review 181` says little, `/plan add a cache` enough


def is_command(text: str) -> bool:
    """`/review 181` is one, and `/etc/hosts is wrong` is not."""
    return bool(_COMMAND.match(text))


def points_back(text: str) -> bool:
    """Such as "please fix these", which needs the command before it."""
    return len(text) < _SHORT and bool(_POINTING.search(text))


def topic(event: Event) -> str:
    """The part of it that would make a title; "" for "yes", "181", `/review` or `! make`."""
    if isinstance(event, AgentMessage):
        return "" if event.text.startswith("{") else event.text
    if not isinstance(event, Prompt) or event.form not in ("typed", "command"):
        return ""
    if event.text.startswith("! "):
        return ""
    if is_command(event.text):
        return event.text if len(event.text[:200].split()) > _FEWEST_ARGUMENTS else ""
    if plan := _PLAN.match(event.text):
        return plan[1] or event.text[plan.end() :]
    return next((text for text in (event.beside_paste, event.text) if _says_something(text)), "")


def _says_something(text: str) -> bool:
    words = _WORDS.findall(text[:200].lower())
    return any(word not in _FILLER and (len(word) > 1 or not word.isascii()) for word in words)
