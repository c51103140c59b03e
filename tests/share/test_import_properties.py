"""Whatever a file holds, it is refused clearly or becomes a valid conversation."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ccsd.errors import CcsdError
from ccsd.protocol.sharing import ImportPlan
from ccsd.share.importing import Incoming
from ccsd.share.names import SIDE_FILE
from tests.share.conversations import assert_valid, said
from tests.support.home import SAMPLES

PLAN = ImportPlan("11111111-1111-4111-8111-111111111111", "title", "/p", "/side", "/inbox")
SAMPLE = (SAMPLES / "session-share-v1.json").read_bytes()
ALLOWED = {
    *("type", "subtype", "level", "content", "message", "origin", "isMeta", "isCompactSummary"),
    *("uuid", "parentUuid", "logicalParentUuid", "timestamp", "cwd", "gitBranch", "version"),
    *("sessionId", "isSidechain", "agentId", "userType", "compactMetadata", "customTitle"),
    *("isVisibleInTranscriptOnly", "isApiErrorMessage"),
}

ids = st.sampled_from(["a", "b", "c", "", "../x"])
words = st.sampled_from(["", " ", "words", "~/x", "\0", "\ud83d"])
junk = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(-1e9, 1e9) | words,
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(ids, inner, max_size=2),
    max_leaves=4,
)
block = st.one_of(
    st.builds(lambda text: {"type": "text", "text": text}, words),
    st.builds(lambda id: {"type": "tool_use", "id": id, "name": "Bash"}, ids),
    st.builds(lambda id, c: {"type": "tool_result", "tool_use_id": id, "content": c}, ids, junk),
    st.just({"type": "thinking", "thinking": "hmm", "signature": "x"}),
)
content = st.lists(block, max_size=3) | words
record = st.one_of(
    st.builds(lambda c: {"type": "user", "message": {"content": c}}, content),
    st.builds(lambda c, i: {"type": "assistant", "message": {"id": i, "content": c}}, content, ids),
    st.builds(
        lambda c: {"type": "attachment", "attachment": {"type": "queued_command", "prompt": c}},
        content,
    ),
    st.builds(
        lambda numbers: {
            "type": "system",
            "subtype": "compact_boundary",
            "compactMetadata": {"preservedMessages": {"anchorUuid": "5", "uuids": numbers}},
        },
        st.lists(st.sampled_from("0123456")),
    ),
    st.just({"type": "attachment", "attachment": {"type": "prompt_snapshot"}}),
)


def chained(records):
    links = ({"uuid": str(n), "parentUuid": str(n - 1) if n else None} for n in range(len(records)))
    return [each | link for each, link in zip(records, links, strict=True)]


@pytest.fixture(scope="module")
def imported(tmp_path_factory):
    """The transcript that some bytes become, checked; None if they are refused."""
    path = tmp_path_factory.mktemp("properties") / "shared.json"

    def run(data):
        path.write_bytes(data)
        try:
            incoming = Incoming(path)
        except CcsdError as error:
            assert "nothing was imported" in str(error)
            return None
        files = {name: b"".join(pieces) for name, pieces in incoming.files(PLAN, "/home/r")}
        records = [json.loads(line) for line in files.pop("").splitlines()]
        assert all(map(SIDE_FILE.fullmatch, files))
        assert_valid(records)
        assert all(r.keys() <= ALLOWED and r["sessionId"] == PLAN.id for r in records)
        assert '"type": "thinking"' not in json.dumps(records)
        return records

    return run


def encoded(messages):
    return json.dumps({"version": "1.0", "messages": messages}).encode()


@settings(max_examples=200)
@given(st.lists(record, max_size=10))
def test_any_chain_keeps_its_prompts_in_order(imported, records):
    prompts = [{"type": "user", "message": {"content": f"prompt {n}"}} for n in range(3)]
    result = imported(
        encoded(chained([prompts[0], *records[:5], prompts[1], *records[5:], prompts[2]]))
    )
    assert [text for text in said(result) if text.startswith("prompt")] == [
        f"prompt {n}" for n in range(3)
    ]


@settings(max_examples=200)
@given(st.lists(st.tuples(record, ids, ids | st.none()), max_size=8))
def test_any_tangle_of_parents_is_refused_or_valid(imported, tangle):
    imported(encoded([each | {"uuid": own, "parentUuid": parent} for each, own, parent in tangle]))


def places(value):
    keys = value if isinstance(value, dict) else range(len(value) * isinstance(value, list))
    for key in keys:
        yield value, key
        if isinstance(value[key], dict | list):
            yield from places(value[key])


@settings(max_examples=200)
@given(st.lists(st.tuples(st.integers(0, 999), junk), min_size=1, max_size=3))
def test_any_value_in_any_place_is_refused_or_valid(imported, changes):
    content = json.loads(SAMPLE) | {"tool_results": {"a.txt": "x"}, "home_entries": ["x"]}
    content["subagents"] = [{"id": "a", "meta": {"agentType": "x"}, "messages": [{"uuid": "a"}]}]
    spots = list(places(content))
    for number, value in changes:
        holder, key = spots[number % len(spots)]
        holder[key] = value
    imported(json.dumps(content).encode())


@given(st.integers(0, len(SAMPLE.rstrip()) - 1))
def test_a_file_cut_anywhere_is_refused(imported, length):
    assert imported(SAMPLE[:length]) is None
