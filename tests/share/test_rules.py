"""Every row of every table of rules does what its example says."""

import json
import random
import string

import pytest

from ccsd.share.secrets import fields, places, sources, values, verdicts
from ccsd.share.secrets.finder import masked
from ccsd.share.secrets.search import Search
from ccsd.share.secrets.text import Source, Text

ALNUM = string.ascii_letters + string.digits
TABLES = ("ANYWHERE", "IN_CODE", "IN_PROSE", "ISSUED", "QUOTED", "BARE")


def noise(length, alphabet=ALNUM, rng=random.Random(1)):  # noqa: B008
    return "".join(rng.choices(alphabet, k=length))


@pytest.mark.parametrize("place", places.PLACES, ids=lambda place: place.example)
def test_each_place_finds_its_example(place):
    secret = "481516" if "PIN" in place.example else f"k7{noise(14)}Q3"
    text = Text([place.example.replace("<secret>", secret)], Source.UNKNOWN)
    assert (place.kind, secret) in [found[:2] for found in places.placed_values(text)]


@pytest.mark.parametrize("form", fields.FORMS)
def test_each_form_reads_its_example(form):
    text = Text([fields.FORMS[form].example.replace("<secret>", "hunter2")], Source.UNKNOWN)
    assert (form, "hunter2") in [(field.form, field.value) for field, _ in fields.fields_in(text)]
    assert "hunter2" in [found.value for found in fields.named_values(text)]


@pytest.mark.parametrize("table", TABLES)
def test_each_verdict_decides_its_example(table):
    source, wrong = Source.CODE if table == "IN_CODE" else Source.UNKNOWN, {}
    for example in getattr(verdicts, table):
        found = fields.fields_in(Text([example], source))
        if example not in (rows := [verdicts.verdict(field)[0] for field, _ in found]):
            wrong[example] = rows
    assert wrong == {}


@pytest.mark.parametrize("length", [1000, 200_000], ids=["little text", "much text"])
def test_a_search_finds_every_word_at_its_offset(length, monkeypatch):
    monkeypatch.setattr("ccsd.share.secrets.search._MOST_WORDS", 4)
    words = ["ab", "aba", "b.", "\0a", "a密", "密é😀"]
    text = noise(length, "ab.\0密é😀")
    expected = [(at, w) for at in range(length) for w in words if text.startswith(w, at)]
    assert Search(words).find(text) == expected


def test_each_kind_of_harmless_value_is_known():
    assert all(map(values.is_placeholder, values.PLACEHOLDERS))
    assert all(map(values.is_location, values.LOCATIONS))
    assert all(map(values.is_code, values.CODE))
    assert list(filter(values.could_be_password, values.OTHER_THINGS)) == []


@pytest.mark.parametrize(
    "alphabet",
    [ALNUM, ALNUM + "+/", ALNUM + "_-", ALNUM.lower(), string.ascii_uppercase + "234567"],
    ids=["base62", "base64", "base64url", "base36", "base32"],
)
def test_random_text_goes_without_any_context(alphabet):
    secrets = [noise(length, alphabet) for length in (20, 24, 32, 44) for _ in range(100)]
    text = masked("\n".join(f"see {secret} now" for secret in secrets))
    leaks = [s for s in secrets if any(s[n : n + 12] in text for n in range(len(s) - 11))]
    assert len(leaks) <= len(secrets) // 100


@pytest.mark.parametrize(
    ("name", "given", "source"),
    [
        ("Read", {"file_path": "/srv/app/.env.production"}, Source.SECRETS),
        ("Read", {"file_path": "/srv/app/.env.example"}, Source.UNKNOWN),
        ("Read", {"file_path": "/srv/app/token.go"}, Source.CODE),
        ("Read", {"file_path": "/srv/app/Cargo.lock"}, Source.CHECKSUMS),
        ("Bash", {"command": "cd app && head -3 config/master.key"}, Source.SECRETS),
        ("Bash", {"command": "ls -l config/master.key"}, Source.UNKNOWN),
        ("Bash", {"command": "jq '.a | .b' terraform.tfstate"}, Source.SECRETS),
        ("Bash", {"command": "gh auth token"}, Source.SECRETS),
        ("Bash", {"command": "cat > a.md <<EOF\nrun gh auth token\nEOF"}, Source.UNKNOWN),
        ("Bash", {"command": "grep -rn token src"}, Source.SEARCH),
        ("mcp__vault__read_secret", {}, Source.SECRETS),
    ],
)
def test_a_call_tells_where_its_result_comes_from(name, given, source):
    assert sources.of_call(name, given) is source


@pytest.mark.parametrize("letter", "ntr")
@pytest.mark.parametrize(
    "spell",
    [
        lambda secret: json.dumps({"password": secret}),
        lambda secret: f"DB_PASSWORD='{secret}'",
        lambda secret: f"connect(password={secret!r})",
    ],
)
def test_a_backslash_in_a_password_does_not_hide_it(spell, letter):
    head, tail = f"k7{noise(4)}", f"Q3{noise(4)}"
    secret = f"{head}\\{letter}{tail}"
    text = masked(f"{spell(secret)}\nlogging in with {secret} now")
    assert text == f"{spell('[REDACTED]')}\nlogging in with [REDACTED] now"
