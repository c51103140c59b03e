import pytest

from ccsd.catalog.liveness import CLOSED, Facts, Subject, UnregisteredClaude, judge, strongest
from ccsd.protocol.sessions import Holder

ID = "11111111-0000-4000-8000-000000000001"
QUIET = Subject(ID, "-app", "/app", quiet_for=3600, saw_last_holder_leave=False)
HELD = {ID: [Holder(7, None, None)]}


def running(directory, folder, command="claude"):
    return Facts(unregistered=[UnregisteredClaude(7, directory, folder, command)])


@pytest.mark.parametrize(
    ("facts", "liveness"),
    [
        (Facts(), "closed"),
        (Facts(holders=HELD, doubt_for_all="no registry"), "open"),
        (Facts(doubt_for_all="no registry"), "unknown"),
        (Facts(doubts={ID: "elsewhere"}), "unknown"),
        (Facts(doubts={ID[:8]: "a job"}), "unknown"),
        (Facts(doubts={"22222222": "a job"}), "closed"),
        (running("/app", "-other"), "unknown"),
        (running("/other", "-app"), "unknown"),
        (running("/other", "-other", f"claude --resume {ID}"), "unknown"),
        (running("/other", "-other"), "closed"),
    ],
)
def test_a_holder_beats_a_doubt_and_a_doubt_beats_quiet(facts, liveness):
    assert judge(QUIET, facts).liveness == liveness


@pytest.mark.parametrize(
    ("quiet_for", "saw_exit", "settles_in"), [(4, False, 6), (0.25, True, 0.75), (4, True, 0)]
)
def test_a_recent_write_settles_sooner_after_an_exit(quiet_for, saw_exit, settles_in):
    verdict = judge(QUIET._replace(quiet_for=quiet_for, saw_last_holder_leave=saw_exit), Facts())
    assert (verdict.liveness == "closed", verdict.settles_in) == (not settles_in, settles_in)


def test_a_conversation_is_as_open_as_its_most_open_member():
    recent = judge(QUIET._replace(quiet_for=1), Facts())
    doubted, held = judge(QUIET, Facts(doubt_for_all="?")), judge(QUIET, Facts(holders=HELD))
    ordered = [CLOSED, recent, doubted, held]
    assert [strongest(ordered[n::-1]) for n in range(4)] == ordered
