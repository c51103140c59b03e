from array import array

from hypothesis import given
from hypothesis import strategies as st

from ccsd.catalog.lineage import trace
from ccsd.claude.summary import Summary


def session(*turns, **continued_in):
    """`continued_in` gives the newest turn at the time of each copy."""
    digests, newest = array("Q", turns).tobytes(), turns[-1] if turns else 0
    return Summary(digests=digests, newest_turn=newest, continued_in=continued_in)


def test_a_copy_that_went_on_makes_its_original_redundant():
    lineage = trace({"a": session(1, 2, b=2), "b": session(1, 2, 3)})
    assert (lineage.members("a"), lineage.redundant) == (["b", "a"], {"a": "continued in b"})
    assert lineage.originals == {"b": ["a"]}


def test_a_shorter_copy_that_starts_at_a_compaction_is_the_head():
    assert trace({"a": session(1, 2, 3, 4, b=4), "b": session(4, 5)}).head("a") == "b"


def test_a_stub_needs_its_original():
    lineage = trace({"a": session(1, b=1), "b": session()})
    assert (lineage.head("b"), lineage.redundant) == ("a", {})


def test_a_stub_protects_its_original_from_another_copy():
    lineage = trace({"a": session(1, b=1, c=1), "b": session(), "c": session(1, 2)})
    assert (lineage.head("b"), lineage.redundant) == ("c", {})


def test_a_copy_with_nothing_new_is_redundant_once_the_original_goes_on():
    for copy in (session(), session(1)):
        lineage = trace({"a": session(1, 2, b=1), "b": copy})
        assert (lineage.head("b"), list(lineage.redundant)) == ("a", ["b"])


def test_two_that_both_went_on_are_two_conversations():
    lineage = trace({"a": session(1, 2, b=1), "b": session(1, 3)})
    assert (lineage.follows, lineage.redundant) == ({}, {})


def test_a_fork_and_a_missing_copy_join_nothing():
    lineage = trace({"a": session(1, gone=1, a=1), "fork": session(1, 2)})
    assert (lineage.follows, lineage.redundant, lineage.members("a")) == ({}, {}, ["a"])


def test_a_chain_runs_from_the_newest_to_the_oldest():
    lineage = trace({"c": session(1, a=1), "a": session(1, 2, b=2), "b": session(2, 3)})
    assert lineage.members("c") == ["b", "a", "c"]


def test_markers_that_point_at_each_other_make_no_circle():
    lineage = trace({"a": session(1, b=1), "b": session(1, c=1, a=1), "c": session(1)})
    assert lineage.members("a") == ["c", "b", "a"]


IDS = st.sampled_from("abcd")
TURNS = st.lists(st.integers(1, 5), unique=True, max_size=4)


@given(st.dictionaries(IDS, st.tuples(TURNS, st.dictionaries(IDS, st.integers(0, 5)))))
def test_in_any_tangle_a_redundant_members_newest_turn_is_carried_on(rows):
    summaries = {id: session(*turns, **copies) for id, (turns, copies) in rows.items()}
    lineage = trace(summaries)
    for id, summary in summaries.items():
        assert lineage.members(id).count(id) == 1
        assert lineage.head(id) not in lineage.redundant
        if id in lineage.redundant and summary.newest_turn:
            assert summary.newest_turn in summaries[lineage.follows[id]].keys
