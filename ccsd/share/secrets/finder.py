"""Running every rule over a session's texts, a batch at a time."""

import base64
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from contextlib import suppress
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING

from ccsd.share.secrets import arguments, columns, fields, literals, nearby, places, shapes, values
from ccsd.share.secrets.eraser import Eraser
from ccsd.share.secrets.patterns import lazy
from ccsd.share.secrets.random_text import RandomText
from ccsd.share.secrets.text import Found, Source, Text, found_at, shared_length

if TYPE_CHECKING:
    from kingfisher_sdk import Scanner

Rule = Callable[[Text], Iterable[Found]]

# Where several find the same secret, the first gives it its kind. Random text comes last.
RULES: tuple[Rule, ...] = (
    shapes.private_keys,
    shapes.prefixed_tokens,
    places.placed_values,
    places.cookies,
    fields.named_values,
    arguments.in_brackets,
    columns.in_columns,
    columns.in_inserts,
    columns.in_dumps,
    nearby.near_a_telling_word,
    nearby.seed_phrases,
    nearby.listed_under_a_heading,
    nearby.in_a_source_of_secrets,
    literals.with_symbols,
    literals.made_up_words,
)
_BATCH = 1 << 18
_OVERLAP = 1 << 15  # more than the longest secret
_DEEPEST_BASE64 = 3
_BASE64 = lazy(r"[A-Za-z\d+/_-]{8,}={0,2}")
_EDITED_VALUE = lazy(r"""[^\s"'`=,;]+""")


def kingfisher(rule_cache: Path) -> Rule:
    """The scanner's rules, which know some hundred kinds of token. They run in a thread."""
    from concurrent.futures import ThreadPoolExecutor

    def load() -> "Scanner":
        # Only a Validator or a Revoker would use the network, and ccsd makes neither.
        from kingfisher_sdk import Rules, Scanner

        return Scanner(Rules(cache_dir=rule_cache))

    thread = ThreadPoolExecutor(1)
    scanner = thread.submit(load)  # 0.4 s, in which our own rules can run

    def scan(data: str, as_ascii: bytes) -> list[Found]:
        found = []
        for finding in scanner.result().scan(as_ascii):
            start, end = finding.location["start_offset"], finding.location["end_offset"]
            if (inside := as_ascii.find(finding.secret.encode(), start, end)) >= 0:
                start, end = inside, inside + len(finding.secret)
            value = data[start:end]
            # The invisible ones are hosts and user names that a validation would need.
            if finding.visible and "\0" not in value and value.isascii():
                if not (values.is_placeholder(value) or values.is_ordinary(value)):
                    kind = finding.rule_id.rpartition(".")[2].replace("-", " ")
                    found.append(found_at(kind, data, start, value))
        return found

    # `map` starts at once, and waits only when its result is read.
    return lambda text: chain.from_iterable(thread.map(scan, [text.data], [text.ascii]))


def masked(text: str) -> str:
    """By our own rules alone, since the scanner takes too long to load for one short text."""
    finder = Finder()
    finder.read(text)
    return Eraser(finder.finish()).erase(text, "", [])


class Finder:
    def __init__(self, scanner: Rule = lambda _: ()) -> None:
        self._random = RandomText()
        self._scanner = scanner
        self._results: list[Iterable[Found]] = []  # in order; the scanner may still be at work
        self._found: dict[Found, None] = {}
        self._batches: defaultdict[Source, list[str]] = defaultdict(list)
        self._sizes: Counter[Source] = Counter()
        self._replacements: list[tuple[str, Found]] = []

    def read(self, text: str, source: Source = Source.UNKNOWN) -> None:
        for start in range(0, len(text), _BATCH):
            piece = text[start : start + _BATCH + _OVERLAP]
            self._batches[source].append(piece)
            self._sizes[source] += len(piece)
            if self._sizes[source] >= _BATCH:
                self._scan(source)

    def read_edit(self, old: str, new: str) -> None:
        """What takes the place of a secret is one too."""
        same = shared_length(old, new)
        start = max(old.rfind(mark, 0, same) for mark in " \t\n\"'`=,;") + 1
        before, after = _EDITED_VALUE.match(old, start), _EDITED_VALUE.match(new, start)
        if before and after:
            self._replacements.append((before[0], found_at("", new, start, after[0])))

    def finish(self, own_ids: Iterable[str] = ()) -> list[Found]:
        self._random.harmless.update(own_ids)
        self._scan_all()
        decoded: set[str] = set()
        for _ in range(_DEEPEST_BASE64):
            for found in [*self._found, *self._random.unexplained()]:
                if found.value not in decoded:
                    decoded.add(found.value)
                    self._look_inside(found)
            self._scan_all()
        secrets = [*self._found, *self._random.unexplained()]
        kinds = {found.value: found.kind for found in reversed(secrets)}
        for old, new in self._replacements:
            is_literal = values.could_be_password(new.value) or new.lead.endswith(('"', "'"))
            if old in kinds and is_literal and not values.is_placeholder(new.value):
                kinds[new.value] = kinds[old]
                secrets.append(new._replace(kind=kinds[old]))
        return secrets

    def _look_inside(self, found: Found) -> None:
        """What a secret in base64 holds may stand elsewhere in the session, decoded."""
        if _BASE64.fullmatch(found.value):
            with suppress(ValueError):
                inside = base64.urlsafe_b64decode(found.value + "==").decode().strip()
                if re.fullmatch(r"[ -~]{6,200}", inside) and not re.search(r'[{"]|\w=| ', inside):
                    password = inside.partition(":")[2] or inside  # `user:password`
                    self._found[Found(found.kind, password)] = None
                elif re.fullmatch(r"[\s -~]+", inside):
                    self.read(inside)

    def _scan_all(self) -> None:
        for source in list(self._batches):
            self._scan(source)
        self._found.update(dict.fromkeys(chain.from_iterable(self._results)))
        self._results.clear()

    def _scan(self, source: Source) -> None:
        text = Text(self._batches.pop(source), source)
        del self._sizes[source]
        scanned = self._scanner(text)
        by_rules = dict.fromkeys(found for rule in RULES for found in rule(text))
        self._results += by_rules, scanned, dict.fromkeys(self._random.read(text))
