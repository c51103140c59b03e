"""Lines as checksums, which survive reformatting and hold none of the text."""

from array import array
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple
from zlib import crc32

from ccsd.claude.file_records import FileEdit

# A shorter line, counted without what `squeeze` drops, is too common to tell anything.
DISTINCTIVE = 12
_LAYOUT = b" \t\r\f\v,;'\"`"  # what formatters add, remove or exchange
_MOST_ANCHORS = 8


class Fingerprint(NamedTuple):
    """The lines that an edit left, in their order, and those that it removed."""

    keys: "array[int]"
    sizes: "array[int]"  # negative for a line that was there already; 0 between two hunks
    removed: "array[int]"  # the keys of the distinctive ones

    @classmethod
    def unpack(cls, keys: bytes, sizes: bytes, removed: bytes) -> "Fingerprint":
        return cls(array("I", keys), array("i", sizes), array("I", removed))

    def distinctive(self) -> set[int]:
        pairs = zip(self.keys, self.sizes, strict=True)
        return {key for key, size in pairs if abs(size) >= DISTINCTIVE}

    def anchors(self) -> list[int]:
        """A sample of the added lines, by which a file is found again under another path."""
        pairs = zip(self.keys, self.sizes, strict=True)
        added = sorted({key for key, size in pairs if size >= DISTINCTIVE} or self.distinctive())
        return added[: min(2 + len(added) // 16, _MOST_ANCHORS)]


def squeeze(text: str) -> list[bytes]:
    """Each line without its layout."""
    content = text.replace("\ufeff", "").encode(errors="replace")
    return content.translate(None, _LAYOUT).split(b"\n")


def distinctive_keys(lines: Iterable[bytes]) -> list[int]:
    return [crc32(line) for line in lines if len(line) >= DISTINCTIVE]


def fingerprint(edit: FileEdit) -> Fingerprint:
    keys, sizes, removed = array("I"), array("i"), array("I")
    hunks = list(_hunks(edit))
    # A line that was only moved or indented keeps its author.
    taken_out = Counter(line for old, _, _ in hunks for line in old)
    for _, new, marks in hunks:
        for line, mark in zip(new, marks, strict=False):
            if line:
                is_added = mark == "+" and not taken_out.get(line)
                if mark == "+" and not is_added:
                    taken_out[line] -= 1
                keys.append(crc32(line))
                sizes.append(len(line) if is_added else -len(line))
        keys.append(0)
        sizes.append(0)
    removed.extend(distinctive_keys(taken_out.elements()))
    return Fingerprint(keys, sizes, removed)


def _hunks(edit: FileEdit) -> Iterator[tuple[list[bytes], list[bytes], str]]:
    """The lines taken out, the lines left, and for each of those "+" or " "."""
    for hunk in edit.hunks:
        old = "\n".join(line[1:] for line in hunk.lines if line[:1] == "-")
        marks = "".join(line[0] for line in hunk.lines if line[:1] in (" ", "+"))
        yield squeeze(old), squeeze("\n".join(hunk.side("+"))), marks
    if edit.hunks:
        return
    pairs = [(old, new) for old, new, _ in edit.replacements]
    if edit.content is not None:
        pairs = [(edit.original or "", edit.content)]
    for old, new in pairs:
        lines = squeeze(new)
        yield squeeze(old), lines, "+" * len(lines)
