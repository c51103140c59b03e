from ccsd.protocol.picker import Browse
from tests.support.transcripts import DAY


def test_a_pin_keeps_a_session_out_of_bulk_archiving_and_at_the_top(home):
    oldest, old = (home.session(began=days * DAY).turn() for days in (50, 40))
    new = home.session().turn()
    assert home.json("pin", oldest.id)[0]["pinned"]
    home.stop()
    assert [row.id for row in home.ask(Browse()).rows] == [oldest.id, new.id, old.id]
    assert home.run("list").stdout.splitlines()[-1].startswith("pinned")
    assert home.ids("archive", "--older-than", "30d") == [old.id]
    home.run("unpin", oldest.id)
    assert home.ask(Browse()).rows[0].id == new.id
    assert home.ids("archive", "--older-than", "30d") == [oldest.id]


def test_a_pin_covers_a_later_continuation_and_goes_with_the_session(home):
    original = home.session().turn()
    home.run("pin", original.id)
    copy = original.continue_in(original.copy().turn())
    assert [(row["id"], row["pinned"]) for row in home.json("list")] == [(copy.id, True)]
    assert not home.json("unpin", copy.id)[0]["pinned"]
    home.run("pin", copy.id)
    home.run("delete", copy.id, "--yes")
    assert not list(home.data.glob("marks/pinned/*"))


def test_one_bad_reference_pins_nothing(home):
    session = home.session().turn()
    home.run("pin", session.id, "nothing-like-it", code=1)
    home.run("pin", code=2)
    assert not home.json("info", session.id)["pinned"]
