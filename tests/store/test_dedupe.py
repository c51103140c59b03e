import time

import pytest

from tests.support.home import wait_for


@pytest.fixture
def original(home):
    home.configure("dedupe = false")
    return home.session().turn("one").turn("two").turn("three")


def test_a_predecessor_goes_even_if_its_copy_is_shorter(home, original):
    copy = original.continue_in(original.copy(first_line=5)).turn("newest")
    assert home.ids("dedupe", "--dry-run") == [original.id]
    assert original.path.exists()
    assert home.ids("dedupe") == [original.id]
    assert home.ids("list") == [copy.id]
    assert home.json("log")[0]["reason"] == f"continued in {copy.id[:8]}"


def test_notes_after_the_marker_are_no_turns(home, original):
    original.continue_in(original.copy()).turn()
    original.user("<command-name>/model</command-name>").user("Caveat", isMeta=True)
    original.user("<local-command-stdout>set</local-command-stdout>")
    original.assistant("No response requested.", model="<synthetic>")
    assert home.ids("dedupe") == [original.id]


@pytest.mark.parametrize("way", ["turn", "queued"])
def test_diverged_members_are_two_conversations(home, original, way):
    copy = original.continue_in(original.copy()).turn("in the copy")
    getattr(original, way)("in the original")
    assert home.ids("dedupe") == []
    assert set(home.ids("list")) == {original.id, copy.id}
    assert home.ids("archive", copy.id) == [copy.id]


def test_a_turn_from_a_second_terminal_before_the_marker_is_kept(home, original):
    copy = original.copy().turn("in the copy")
    original.turn("second terminal").continue_in(copy)
    assert home.ids("dedupe") == []


@pytest.mark.parametrize("is_stub", [False, True])
def test_an_idle_copy_goes_once_the_original_has_gone_on(home, original, is_stub):
    copy = original.continue_in(home.session().name("stub") if is_stub else original.copy())
    original.turn("went on")
    assert home.ids("dedupe") == [copy.id]
    assert home.ids("list") == [original.id]


def test_stubs_missing_copies_and_forks_take_nothing(home, original):
    fork = original.copy().turn()
    original.continue_in(home.session().name("stub"))
    fork.continue_in(home.session())
    assert home.ids("dedupe") == []
    assert set(home.ids("list")) == {original.id, fork.id}


def test_a_long_chain_and_a_cycle_keep_one_member(home, original):
    second = original.continue_in(original.copy()).turn()
    third = second.continue_in(second.copy())
    third.continue_in(second)
    assert len(home.ids("dedupe")) == 2
    assert home.ids("list")[0] in (second.id, third.id)


def test_what_was_restored_by_hand_stays(home, original):
    original.continue_in(original.copy()).turn()
    home.run("dedupe")
    home.run("restore", original.id)
    home.stop()
    assert home.ids("dedupe") == []
    assert original.path.exists()


def test_restoring_a_conversation_leaves_its_deduped_members(home, original):
    copy = original.continue_in(original.copy()).turn()
    home.run("dedupe")
    home.run("archive", copy.id)
    assert home.ids("restore", copy.id) == [copy.id]


def test_an_original_stays_when_its_copy_is_gone(home, original):
    copy = original.continue_in(original.copy()).turn()
    home.settle()
    copy.path.unlink()
    assert home.ids("dedupe") == []
    assert (home.state(original), home.state(copy)) == ("active", "expired")


def test_the_daemon_waits_for_every_member_to_close(home):
    original = home.session().turn()
    copy = original.continue_in(original.copy()).turn()
    client = home.hold(copy, kind="bg")
    home.settle()
    assert "open in background job" in home.run("dedupe").stderr
    assert original.path.exists()
    home.registry_entry(client).unlink()
    time.sleep(1)  # as while its last hooks run; no event follows
    assert original.path.exists()
    client.kill()
    wait_for(lambda: not original.path.exists())


def test_a_name_given_through_the_original_names_the_conversation(home, original):
    copy = original.continue_in(original.copy()).turn()
    home.run("rename", original.id, "payments")
    assert home.ids("find", "payments") == [copy.id]
