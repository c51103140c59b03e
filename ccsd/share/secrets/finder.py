"""Running Kingfisher and our own rules over a session's text, a batch at a time."""

from collections.abc import Iterator
from pathlib import Path

from ccsd.share.secrets import assignments, commands, places, tokens
from ccsd.share.secrets.text import SEPARATOR, Found, Text
from ccsd.share.secrets.values import is_placeholder

_BATCH = 1 << 18
_OVERLAP = 1 << 15  # more than the longest secret
_RULES = (
    tokens.private_keys,
    tokens.prefixed_tokens,
    places.in_urls,
    places.in_headers,
    commands.in_commands,
    assignments.assignments,
)


class Finder:
    def __init__(self, rule_cache: Path) -> None:
        # Only a Validator or a Revoker would use the network, and ccsd makes neither.
        from kingfisher_sdk import Rules, Scanner

        self._scanner = Scanner(Rules(cache_dir=rule_cache))
        self._found: dict[Found, None] = {}
        self._batch: list[str] = []
        self._size = 0

    def read(self, text: str) -> None:
        for start in range(0, len(text), _BATCH):
            self._batch.append(text[start : start + _BATCH + _OVERLAP])
            self._size += len(self._batch[-1])
            if self._size >= _BATCH:
                self._scan()

    def finish(self) -> list[Found]:
        self._scan()
        return list(self._found)

    def _scan(self) -> None:
        text = Text(SEPARATOR.join(self._batch).encode())
        self._batch, self._size = [], 0
        for rule in (*_RULES, self._kingfisher):
            self._found.update(dict.fromkeys(rule(text)))

    def _kingfisher(self, text: Text) -> Iterator[Found]:
        for finding in self._scanner.scan(text.masked):
            start, end = finding.location["start_offset"], finding.location["end_offset"]
            secret = finding.secret.encode()
            if (inside := text.masked.find(secret, start, end)) >= 0:
                start, end = inside, inside + len(secret)
            value = text.data[start:end]
            # The invisible ones are hosts and user names that a validation would need.
            if finding.visible and b"\0" not in value and not is_placeholder(value):
                kind = finding.rule_id.rpartition(".")[2].replace("-", " ")
                yield Found(kind, value, text.data[max(0, start - 1) : start])
