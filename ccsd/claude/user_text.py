"""Telling what a person typed from what Claude Code wrote into the same text."""

import re
from collections.abc import Iterator

from ccsd.claude.events import AgentMessage, Command, Context, Notice, Output, Prompt, Said

_REMINDERS = ("system-reminder", "local-command-caveat")
_OUTPUTS = ("local-command-stdout", "local-command-stderr", "bash-stdout", "bash-stderr")
_MESSAGES = ("teammate-message", "agent-message", "cross-session-message")
_COMMAND_PARTS = ("command-name", "command-message", "command-args", "command-contents")
_TYPED_LINES = {"bash-input": "! ", "user-memory-input": "# "}
_TAGS = "|".join(
    (
        *(*_REMINDERS, *_OUTPUTS, *_MESSAGES, *_COMMAND_PARTS, *_TYPED_LINES),
        *("task-notification", r"ide_\w+", r"[a-z-]{1,30}-hook"),
    )
)
_OPENING = rf"<(?P<tag>{_TAGS}|pasted_content)(?P<attributes> [^<>\n]{{0,2000}})?>"
_OPENING_OR_FENCE = re.compile(rf"{_OPENING}|^```", re.M)
_STARTS_WORK = re.compile(r"/(?:goal|plan) \S+\s")  # built in, yet their words go to the model
_SENDER = re.compile(r'\b(?:teammate_id|from)="([^"]*)"')

# Versions without `origin` write these as if a person had.
_NOTICE = re.compile(
    r"Operation stopped by hook|\w+ (?:hook feedback|operation blocked by hook):"
    r"|Unknown (?:slash command|skill): \S+\Z"
)
_FOR_THE_MODEL = re.compile(r"Caveat: The messages below were generated|Tool loaded\.\Z")
_FROM_A_SESSION = "Another Claude session sent a message"
_INTERRUPTION = re.compile(r"\[Request interrupted by user[^\]\n]*\]\s*")
_AFTER_A_TASK = re.compile(
    r"^(?:Read the output file to retrieve the result|Full transcript available at): .*", re.M
)


def said_in(text: str, origin: str) -> Iterator[Said]:
    """`origin` is "human", "" if the record does not tell, or whatever else sent the text."""
    if interruption := _INTERRUPTION.match(text):
        yield Notice("Interrupted")
        text = text[interruption.end() :]
    if not origin and _NOTICE.match(text):
        yield Notice(text.strip())
        return
    rest, beside_pastes, tags = [], [], {}
    for tag, attributes, body in _split(text):
        tags[tag] = body.strip()
        if tag in ("", "pasted_content"):
            rest.append(f"\n{body}\n" if tag else body)
            beside_pastes.append("" if tag else body)
        elif said := _tagged(tag, attributes, body.strip()):
            yield said
    if name := tags.get("command-name"):
        command = f"{name} {tags.get('command-args', '')}".strip()
        # The echo of a command that goes to the model has its message before its name.
        is_prompt = next(tag for tag in tags if tag in _COMMAND_PARTS) == "command-message"
        is_prompt |= bool(_STARTS_WORK.match(command))
        yield Prompt(command, "command") if is_prompt and origin != "system" else Command(command)
    words = _joined(rest)
    if "task-notification" in tags:
        words = _AFTER_A_TASK.sub("", words).strip()
    if not words or (origin != "human" and _FOR_THE_MODEL.match(words)):
        return
    if not tags.keys().isdisjoint(_MESSAGES) and (origin or words.startswith(_FROM_A_SESSION)):
        if origin != "human":
            return  # instructions to the model about the message
    if origin in ("", "human"):
        yield Prompt(words, beside_paste=_joined(beside_pastes) if "pasted_content" in tags else "")
    else:
        yield AgentMessage(words, "") if origin in ("peer", "coordinator") else Notice(words)


def without_reminders(text: str) -> str:
    """Also without what hooks printed."""
    pieces, done = [], 0
    for tag, attributes, body in _split(text):
        if tag in _REMINDERS or tag.endswith("-hook"):
            start = text.index(opened := f"<{tag}{attributes}>{body}", done)
            pieces.append(text[done:start])
            done = text.find(">", start + len(opened)) + 1 or len(text)
    return _joined([*pieces, text[done:]]) if pieces else text


def _joined(pieces: list[str]) -> str:
    return "\n".join(piece.strip("\n") for piece in pieces if piece.strip()).strip()


def _split(text: str) -> Iterator[tuple[str, str, str]]:
    """The name, attributes and body of each of Claude Code's tags. Other text has the name "".

    People write about these tags too. So one counts only if it is closed, is outside a code block
    or a paste, and begins a line or follows another. A reminder may also end the text.
    """
    done = position = 0
    unclosed: set[str] = set()  # or many openings would take quadratic time
    end_of_text = len(text.rstrip())
    has_tags = "<" in text
    while has_tags and (opening := _OPENING_OR_FENCE.search(text, position)):
        tag, (start, position) = opening["tag"] or "", opening.span()
        closing = f"</{tag}" if tag else "\n```"
        begins_line = _begins_line(text, done, start)
        if tag in unclosed or not (begins_line or tag in ("system-reminder", "pasted_content")):
            continue
        # Output and arguments come once, and can hold their own closing tag.
        find = text.rfind if tag in (*_OUTPUTS, "command-args") else text.find
        if (stop := find(closing, position)) < 0:
            unclosed.add(tag)
            if start == 0 and tag.startswith("ide_"):
                yield tag, "", text[position:]
                return
            continue
        end = text.find(">", stop) + 1 or len(text) if tag else stop + len(closing)
        is_paste = tag == "pasted_content" and opening["attributes"]
        if tag and (begins_line or is_paste or end == end_of_text):
            yield "", "", text[done:start]
            yield tag, opening["attributes"] or "", text[position:stop]
            done = end
        position = end
    yield "", "", text[done:]


def _begins_line(text: str, after_tag: int, start: int) -> bool:
    while start > after_tag and text[start - 1] in " \t":
        start -= 1
    return start == after_tag or text[start - 1] == "\n"


def _tagged(tag: str, attributes: str, body: str) -> Said | None:
    if tag in _REMINDERS or tag in _COMMAND_PARTS or body in ("", "(no content)"):
        return None
    if tag in _OUTPUTS:
        return Output(body)
    if tag in _TYPED_LINES:
        return Prompt(_TYPED_LINES[tag] + body, "shell")
    if tag in _MESSAGES:
        sender = _SENDER.search(attributes)
        return AgentMessage(body, sender[1] if sender else "")
    if tag == "task-notification":
        summary, *more = (_inside(body, part) for part in ("summary", "event", "result"))
        return Notice("\n\n".join(filter(None, [summary or "A background task ended", *more])))
    return Context(body) if tag.startswith("ide_") else Notice(body)


def _inside(text: str, tag: str) -> str:
    return text.partition(f"<{tag}>")[2].rpartition(f"</{tag}>")[0].strip()
