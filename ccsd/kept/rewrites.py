"""Judging a file that no longer begins with what its copy holds."""

from itertools import zip_longest
from typing import BinaryIO

from ccsd.claude.reader import Reader
from ccsd.claude.records import Record
from ccsd.claude.summary import summarise
from ccsd.files import CHUNK


def is_edit(old: BinaryIO, new: BinaryIO, is_records: bool) -> bool:
    """Whether `new` keeps every message of `old`, or most lines of a plain text."""
    if is_records:
        messages = set(summarise(old).keys)
        return bool(messages) and messages <= set(summarise(new).keys)
    same = total = 0
    for before, after in zip_longest(old, new):
        same, total = same + (before == after), total + 1
    return 2 * same > total and not is_remnant(old, new)


def is_remnant(old: BinaryIO, new: BinaryIO) -> bool:
    """Whether `new` is what a power cut leaves of `old`: its start, with zeros in places."""
    old.seek(0)
    new.seek(0)
    while chunk := new.read(CHUNK):
        whole = old.read(len(chunk))
        if len(whole) < len(chunk):
            return not chunk[len(whole) :].strip(b"\0") and _agrees(whole, chunk)
        if not _agrees(whole, chunk):
            return False
    return True


def _agrees(whole: bytes, damaged: bytes) -> bool:
    return whole == damaged or all(b in (a, 0) for a, b in zip(whole, damaged, strict=False))


def missing_parent(file: BinaryIO) -> str | None:
    """The record that the file's first one follows, as when Claude Code recreated a lost file.

    It is "" for a file that begins a conversation, and None for one with only titles and the like.
    """
    chained = (record for _, _, record in Reader(file, Record) if record.uuid)
    first = next(chained, None)
    if first is None:
        return None
    parent = first.parent_uuid or first.logical_parent_uuid or ""
    return "" if parent and any(record.uuid == parent for record in chained) else parent


def chain_of(file: BinaryIO) -> list[str]:
    return [r.uuid for _, _, r in Reader(file, Record) if r.uuid and not r.is_sidechain]


def carries_on(old: BinaryIO, new: BinaryIO) -> bool:
    """Whether `new` can be the rest of `old`. One that repeats a record was cut out of it."""
    return missing_parent(new) != "" and set(chain_of(old)).isdisjoint(chain_of(new))
