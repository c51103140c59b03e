import io
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ccsd.claude import reader
from ccsd.claude.reader import Reader, read_at
from ccsd.claude.records import Record
from ccsd.claude.summary import summarise


def record(uuid, text="hi", **fields):
    fields = {"parentUuid": None, "type": "user", "uuid": uuid, "sessionId": "s", **fields}
    return json.dumps({"message": {"content": text}, **fields}).encode()


A, B, C = record("a"), record("b"), record("c")
NESTED = record("outer", data={"inner": json.loads(record("inner")), "more": 1})


def read(content):
    records = Reader(io.BytesIO(content), Record)
    return [found.uuid for _, _, found in records], records.damaged


@pytest.mark.parametrize(
    ("content", "uuids", "damaged"),
    [
        (b"\xef\xbb\xbf" + A + b"\r\n\r\n" + B + b"\r\n", "ab", 0),
        (A + b"\n" + B, "ab", 0),
        (A + b"\n" + B[:30], "a", 0),
        (A + B + b"\n" + C + b"\n", "abc", 1),
        (A[:40] + B + b"\n", "b", 1),
        (A + b"\0" * 5000 + B + b"\n" + b"\0" * 10 + b"\n", "ab", 2),
        (NESTED[:-8] + B + b"\n", "b", 1),
        (b'junk\n[1]\n"text"\nnull\n' + A + b"\n", "a", 4),
        (record("a", "\ud83d and \\ud83d \U0001f600") + b"\n", "a", 1),
        (A.replace(b"hi", b"\xff\xfe") + b"\n", "a", 1),
        (record("a", [1, {"type": "text", "text": 2}], cwd=[], isMeta="no") + b"\n", "a", 1),
        (record("a", type="novelty", message="of another shape") + b"\n", "a", 0),
        (b"[" * 100_000 + b"\n" + b'{"a":' * 100_000 + b"\n" + A + b"\n", "a", 2),
    ],
    ids=range(13),
)
def test_every_whole_record_is_recovered(content, uuids, damaged):
    assert read(content) == (list(uuids), damaged)


def test_only_the_lone_surrogate_is_replaced():
    line = record("a", "\ud83d \\ud83d \U0001f600")
    assert reader.decode(line, Record).message.content == "\ufffd \\ud83d \U0001f600"


def test_a_line_past_the_limit_is_skipped_and_counted(monkeypatch):
    monkeypatch.setattr(reader, "LINE_LIMIT", 1000)
    summary = summarise(io.BytesIO(b"\n".join([A, record("b", "x" * 5000), C, b""])))
    assert (summary.messages, summary.oversized, summary.lines) == (2, 1, 3)


pieces = st.lists(
    st.tuples(st.text(max_size=30), st.sampled_from(["whole", "cut", "joined", "nul", "crlf"])),
    max_size=12,
)


def damage(pieces, cut_at):
    content, whole = b"", []
    for number, (text, fate) in enumerate(pieces):
        line = record(f"u{number}", text, timestamp=f"2027-01-01T00:00:{number:02}Z")
        if fate == "cut":
            content += line[: 1 + cut_at % (len(line) - 1)]
        else:
            whole.append(f"u{number}")
            content += line + {"joined": b"", "nul": b"\0\0\0", "crlf": b"\r\n"}.get(fate, b"\n")
    return content + b"\n", whole


@settings(max_examples=400)
@given(pieces, st.integers(0, 500))
def test_damage_between_records_costs_no_whole_one(pieces, cut_at):
    content, whole = damage(pieces, cut_at)
    file = io.BytesIO(content)
    found = list(Reader(file, Record))
    assert [each.uuid for _, _, each in found] == whole
    assert all(read_at(file, offset, length, Record) == each for offset, length, each in found)


@settings(max_examples=300)
@given(pieces, st.integers(0, 500), st.lists(st.integers(0, 2000), max_size=4))
def test_reading_in_instalments_equals_reading_at_once(pieces, cut_at, ends):
    content, _ = damage(pieces, cut_at)
    summary = None
    for end in [*sorted(ends), len(content)]:
        summary = summarise(io.BytesIO(content[:end]), summary)
    fresh = summarise(io.BytesIO(content))
    for field in ("digests", "first_prompt", "updated", "newest_turn", "offset", "lines"):
        assert getattr(summary, field) == getattr(fresh, field)


@settings(max_examples=300)
@given(st.lists(st.binary(max_size=20) | st.sampled_from([b"{", b'"type":', b"}", b'"', b"\n", A])))
def test_any_bytes_before_a_line_leave_it_readable(junk):
    assert read(b"".join(junk) + b"\n" + C + b"\n")[0][-1] == "c"
