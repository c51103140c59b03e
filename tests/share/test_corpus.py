"""Secrets as real tools print them, and the harmless text that looks like them."""

import json
import random

import pytest

from tests.share.corpus import fifth, first, fourth, second, third
from tests.share.test_exporting import export

SETS = [first, second, third, fourth, fifth]
SHORTEST_LEAK = 12


def strings(value):
    if isinstance(value, dict):
        value = [*value, *value.values()]
    return "\0".join(map(strings, value)) if isinstance(value, list) else str(value)


def exported(home, cases):
    """The name of each case, its strings, its transcript's text and its export's."""
    sessions = [(case, home.session()) for case in cases]
    made = [case(session, random.Random(case.__name__)) for case, session in sessions]
    for (case, session), values in zip(sessions, made, strict=True):
        report, text = export(home, session)
        written = strings(list(map(json.loads, session.path.read_bytes().splitlines())))
        yield case.__name__, values, written, strings([json.loads(text), report.path])


def leaks(secret, written, text):
    elsewhere = written.replace(secret, "")
    pieces = (secret[n : n + SHORTEST_LEAK] for n in range(len(secret) - SHORTEST_LEAK + 1))
    return secret in text or any(piece in text and piece not in elsewhere for piece in pieces)


@pytest.mark.parametrize("corpus", SETS)
def test_no_secret_leaves(sender, corpus):
    assert len(corpus.CASES) >= 150
    assert [
        name
        for name, secrets, written, text in exported(sender, corpus.CASES)
        if any(leaks(secret, written, text) for secret in secrets)
    ] == []


@pytest.mark.parametrize("corpus", SETS)
def test_harmless_text_stays(sender, corpus):
    assert [
        name
        for name, values, _, text in exported(sender, corpus.HARMLESS)
        if not all(value in text for value in values)
    ] == []
