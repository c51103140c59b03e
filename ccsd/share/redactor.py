"""Redaction in two passes: first learn every secret, then take each out wherever it stands."""

import os
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache
from pathlib import Path

import msgspec

from ccsd.claude.export_filter import ExportFilter, Stored
from ccsd.claude.reader import decode
from ccsd.errors import CcsdError
from ccsd.share.paths import Anonymiser
from ccsd.share.secrets.eraser import Eraser
from ccsd.share.secrets.finder import Finder

_SHORT = 300
_LONGEST_FIELD = 2000


class Redactor:
    """`texts` and all of `records` are searched, so a secret in a rewound turn is known too."""

    def __init__(
        self, records: Sequence[Stored], texts: Iterable[str], user_home: str, rule_cache: Path
    ) -> None:
        self.counts: Counter[str] = Counter()
        try:
            search = _Search(Finder(rule_cache))
            for record in records:
                search.read_record(record)
            for text in texts:
                search.finder.read(text)
            self._eraser = Eraser(search.finder.finish())
        except (ImportError, RuntimeError, ValueError) as error:
            raise CcsdError(f"cannot search for secrets, so nothing was written: {error}") from None
        directories = {record.cwd or "" for record in records}
        self.anonymiser = Anonymiser(user_home, directories, os.environ.get("USER", ""))
        # Keys, paths and branch names come again in every record.
        self._recall = lru_cache(4096)(self._redacted)

    def redact(self, text: str, key: str = "") -> str:
        text, kinds = (self._recall if len(text) < _SHORT else self._redacted)(text, key)
        if kinds:
            self.counts.update(kinds)
        return text

    def redact_again(self, text: str) -> str:
        """For a text that repeats one which is counted elsewhere."""
        return self._redacted(text, "")[0]

    def _redacted(self, text: str, key: str) -> tuple[str, list[str]]:
        kinds: list[str] = []
        return self.anonymiser.hide(self._eraser.erase(text, key, kinds), kinds), kinds


class _Search:
    """Reads through an ExportFilter, and so sees exactly the strings that one can write."""

    def __init__(self, finder: Finder) -> None:
        self.finder = finder
        self._porter = ExportFilter(self._read, thinking=True)
        self._read_once = lru_cache(4096)(self._read_field)

    def read_record(self, record: Stored) -> None:
        self._porter.record(record)
        # An `@file` does not travel, but the replies that quote it do.
        if attachment := record.attachment:
            content = decode(attachment.content, object) if attachment.content else None
            self._porter.value([content, attachment.snippet])

    def _read(self, text: str, key: str) -> str:
        (self._read_once if len(text) < _SHORT else self._read_field)(text, key)
        return text

    def _read_field(self, text: str, key: str) -> None:
        self.finder.read(text)
        if key and len(text) < _LONGEST_FIELD:
            self.finder.read(f"{key[-_SHORT:]}: {msgspec.json.encode(text).decode()}")
