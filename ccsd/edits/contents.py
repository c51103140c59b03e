"""Between a file's bytes and the text that Claude Code records of it."""

import codecs

from ccsd.claude.file_records import FileEdit, Hunk


def _encoding(content: bytes) -> str:
    """Claude Code edits these two and no other."""
    return "utf-16-le" if content.startswith(codecs.BOM_UTF16_LE) else "utf-8"


def as_recorded(text: str) -> str:
    return text.removeprefix("\ufeff").replace("\r\n", "\n")


def text_of(content: bytes) -> str:
    """As a transcript would hold it: with LF for CRLF, and without a byte order mark."""
    return as_recorded(content.decode(_encoding(content), "replace"))


def saved_like(model: bytes, text: str) -> bytes:
    """The reverse, with the encoding, the mark and the usual line ending of `model`."""
    sample = model.decode(_encoding(model), "replace")
    if 2 * sample.count("\r\n") > sample.count("\n"):
        text = text.replace("\n", "\r\n")
    return ("\ufeff" * sample.startswith("\ufeff") + text).encode(_encoding(model), "replace")


def has_sure_endings(before: bytes, edit: FileEdit) -> bool:
    """Whether `saved_like` gives what Claude Code wrote: not so where line endings are mixed."""
    is_uniform = saved_like(before, text_of(before)) == before
    return is_uniform and not any("\r" in new for _, new, _ in edit.replacements)


def replaced(text: str, edit: FileEdit) -> str | None:
    """The text after an edit's replacements, or None if one of them has no single place."""
    for old, new, is_everywhere in edit.replacements:
        old, new = as_recorded(old), new.replace("\r\n", "\n")
        if not old and not text.strip():
            text = new
            continue
        count = text.count(old) if old else 0
        if count == 0 or (count > 1 and not is_everywhere):
            return None
        if not new and not old.endswith("\n") and f"{old}\n" in text:
            old += "\n"  # Claude Code takes the line break away too
        text = text.replace(old, new)
    return text if edit.replacements else None


def replayed(text: str, edit: FileEdit) -> str | None:
    """The text after an edit, if that agrees with the diff that Claude Code recorded of it."""
    if not fits(text, edit, "-"):
        return None
    after = replaced(text, edit)
    if after is not None and fits(after, edit, "+"):
        return after
    # Claude Code adapts an edit, as to a file's curly quotes. Without tabs its diff is literal.
    has_tabs = "\t" in text or any("\t" in new for _, new, _ in edit.replacements)
    return _patched(text, edit.hunks) if edit.hunks and not has_tabs else None


def fits(text: str, edit: FileEdit, mark: str) -> bool:
    """Whether `text` has one side of each hunk at its line number, white space apart."""
    lines = text.split("\n") if edit.hunks else []
    for hunk in edit.hunks:
        start = max((hunk.old_start if mark == "-" else hunk.new_start) - 1, 0)
        wanted = hunk.side(mark)
        if _bare(wanted) != _bare(lines[start : start + len(wanted)]):
            return False
    return True


def _bare(lines: list[str]) -> list[str]:
    return ["".join(as_recorded(line).split()) for line in lines]


def _patched(text: str, hunks: list[Hunk]) -> str | None:
    if any(line.startswith("\\") for hunk in hunks for line in hunk.lines):
        return None  # it touches an end without a line break
    lines = text.split("\n")
    for hunk in reversed(hunks):
        start = max(hunk.old_start - 1, 0)
        lines[start : start + len(hunk.side("-"))] = hunk.side("+")
    return as_recorded("\n".join(lines))
