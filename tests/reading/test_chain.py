import pytest
from hypothesis import given
from hypothesis import strategies as st

from ccsd.claude.chain import live_chain
from ccsd.claude.records import Block, Message, Record


def user(uuid, parent, text="words", **fields):
    return Record("user", uuid=uuid, parent_uuid=parent, message=Message(content=text), **fields)


def reply(uuid, parent, message=None):
    return Record("assistant", uuid=uuid, parent_uuid=parent, message=Message(message or uuid))


def result(uuid, parent):
    return user(uuid, parent, [Block("tool_result")])


def boundary(uuid, parent):
    return Record("system", "compact_boundary", uuid, logical_parent_uuid=parent)


def note(uuid, parent, subtype=""):
    return Record("system", subtype, uuid, parent)


def live(*records):
    return " ".join(live_chain((record, record.uuid) for record in records))


START = user("u1", None), reply("a1", "u1")


def test_a_rewound_turn_is_left_out():
    rewound = user("x", "a1"), reply("y", "x"), result("z", "y")
    assert live(*START, *rewound, user("u2", "a1")) == "u1 a1 u2"


def test_a_second_root_is_no_rewind():
    assert live(*START, user("u2", None), reply("a2", "u2")) == "u1 a1 u2 a2"


def test_a_marked_rewind_to_the_start_leaves_the_first_root_out():
    mark = Record("last-prompt", leaf_uuid="00000000-0000-0000-0000-000000000000")
    root, answer, later = user("u2", None), reply("a2", "u2"), (user("u3", None), reply("a3", "u3"))
    assert live(*START, mark, root, answer) == live(*START, root, mark, answer) == "u2 a2"
    assert live(*START, mark, root, answer, *later) == "u2 a2 u3 a3"
    assert live(*START, mark) == "u1 a1"


def test_a_rewind_shows_through_notes_and_at_the_first_prompt():
    left = note("n1", "a1"), user("x", "n1"), reply("y", "x")
    assert live(*START, *left, note("n2", "a1"), user("u2", "n2")) == "u1 a1 n2 u2"
    assert live(note("n", None), user("x", "n"), reply("y", "x"), user("u", "n")) == "n u"


def test_a_prompt_on_a_late_api_error_is_no_rewind():
    turn = user("u2", "a1"), reply("a2", "u2")
    for parent in ("a1", "u2"):
        error = note("e", parent, "api_error")
        assert live(*START, *turn, error, user("u3", "e")) == "u1 a1 u2 a2 e u3"


@pytest.mark.parametrize("logical_parent", ["a1", "a2", "lost", None, "s"])
@pytest.mark.parametrize("next_parent", ["a1", "a2", "s"])
def test_odd_parents_around_a_compaction_are_no_rewind(logical_parent, next_parent):
    before = *START, user("u2", "a1"), reply("a2", "u2")
    compaction = boundary("b", logical_parent), user("s", "b", is_compact_summary=True)
    assert live(*before, *compaction, user("u3", next_parent)) == "u1 a1 u2 a2 b s u3"


def test_two_terminals_that_take_turns_both_stay():
    one, other = (user("x", "a1"), reply("y", "x")), (user("u2", "a1"), reply("a2", "u2"))
    assert live(*START, *one, *other, user("z", "y")) == "u1 a1 x y u2 a2 z"


def test_parallel_calls_stay_whichever_result_comes_last():
    calls = user("u1", None), reply("c1", "u1", "m"), reply("c2", "c1", "m")
    first, second = result("r1", "c1"), result("r2", "c2")
    assert live(*calls, first, second, reply("a", "r2")) == "u1 c1 c2 r1 r2 a"
    assert live(*calls, second, first, reply("a", "r1")) == "u1 c1 c2 r2 r1 a"


def test_a_late_local_command_on_an_old_record_does_not_take_the_conversation_away():
    clear = user("x", "u1", "<command-name>/clear</command-name>")
    assert live(*START, user("u2", "a1"), clear) == "u1 a1 u2 x"


def test_a_missing_parent_is_bridged():
    assert live(*START, user("u2", "lost"), reply("a2", "u2")) == "u1 a1 u2 a2"


def test_the_chain_runs_through_progress_records():
    progress = [Record("progress", uuid=f"p{n + 1}", parent_uuid=f"p{n}") for n in range(10_000)]
    records = reply("p0", None), user("x", "p0"), *progress, user("u", "p10000")
    assert live(*records) == "p0 u"


def test_messages_written_again_after_a_compaction_keep_their_place():
    again = boundary("b", "a1"), user("s", "b", is_compact_summary=True), reply("a1", "s")
    assert live(*START, *again, user("u2", "a1")) == "u1 a1 b s u2"


def test_a_record_written_before_its_parent_follows_it():
    assert live(user("u1", None), user("u2", "a1"), reply("a1", "u1")) == "u1 a1 u2"


def test_an_old_clients_inline_subagent_is_not_the_conversation():
    assert live(*START, user("x", None, is_sidechain=True)) == "u1 a1"


@given(
    st.lists(st.tuples(st.sampled_from([user, reply, result, boundary]), *[st.integers(0, 7)] * 2))
)
def test_any_tangle_ends_and_gives_each_record_once(rows):
    found = live(*(make(str(uuid), str(parent)) for make, uuid, parent in rows)).split()
    assert len(found) == len(set(found))
    assert bool(found) == bool(rows)


def test_an_old_clients_shell_command_on_the_shared_caveat_is_no_rewind():
    caveat = user("c", None, "Caveat: The messages below were generated", is_meta=True)
    clear = user("x", "c", "<command-name>/clear</command-name>")
    start = caveat, clear, user("u1", "x"), reply("a1", "u1")
    assert live(*start, user("b", "c", "<bash-input>make</bash-input>")) == "c x u1 a1 b"
    assert live(*start, user("u2", "c")) == "c u2"
