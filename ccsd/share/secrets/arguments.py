"""Secrets with no name of their own, in the brackets of a call or a list with a telling one."""

from collections.abc import Iterator

from ccsd.share.secrets import values
from ccsd.share.secrets.names import (
    CALL_STEMS,
    STEMS,
    is_labelled_ordinary,
    lists_secrets,
    takes_a_secret,
)
from ccsd.share.secrets.patterns import lazy
from ccsd.share.secrets.text import Found, Text, found_at, line_before

# From inside a name to the bracket of its call, or of the list that it is given.
_OPENING = lazy(r"""(\w{1,40}+(?:\.\w{1,20}+)?)(?:!?(\()|["']? ?[:=]>? ?[\[({])""")
_NAME_START = lazy(r"\w{0,40}")  # matched backwards
_PIECE = lazy(r"""(["'`])([^\n\0]{0,200}?)\1( ?(?::|=>))?|[()\[\]{}\0]""")
_REACH = 800


def in_brackets(text: Text) -> Iterator[Found]:
    data, read = text.data, 0
    for offset in sorted(text.offsets(STEMS) + text.offsets(CALL_STEMS)):
        if offset >= read and (opening := _OPENING.match(data, offset)):
            head = _NAME_START.match(data[max(0, offset - 40) : offset][::-1])
            name, is_call = (head[0][::-1] if head else "") + opening[1], bool(opening[2])
            if takes_a_secret(name) if is_call else lists_secrets(name):
                for read, value, depth in _literals(data, opening.end()):
                    before = line_before(data, read, 60)
                    if is_call:  # the first argument is the user, the host or the text to sign
                        is_password = depth == 1 and "," in data[opening.end() : read]
                    else:
                        is_password = "pass" in name.lower()
                    if _is_secret(name, value, is_password) and not is_labelled_ordinary(before):
                        yield found_at("secret", data, read, value)


def _is_secret(name: str, value: str, may_be_a_word: bool) -> bool:
    if name.lower().endswith("codes") and values.is_recovery_code(value):
        return True
    is_likely = values.is_likely(value) and not value.startswith('{"')
    return is_likely or (may_be_a_word and values.is_made_up(value))


def _literals(data: str, start: int) -> Iterator[tuple[int, str, int]]:
    """Each string but the keys, from `start` to the closing bracket, with its offset and depth."""
    depth = 1
    for piece in _PIECE.finditer(data, start, start + _REACH):
        if piece[2] and not piece[3]:
            yield piece.start(2), piece[2], depth
        elif len(piece[0]) == 1:
            depth += 1 if piece[0] in "([{" else -1
            if depth == 0 or piece[0] == "\0":
                return
