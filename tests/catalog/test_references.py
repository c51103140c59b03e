import pytest


@pytest.mark.parametrize("typo", ["login-fxi", "fix login", "1234abce"])
def test_a_failed_reference_suggests_near_ones(home, typo):
    meant = home.session(id="1234abcd-0000-4000-8000-000000000001").turn().name("login-fix")
    other = home.session(id="99999999-0000-4000-8000-000000000001").turn().name("billing")
    message = home.run("archive", typo, code=1).stderr
    assert meant.id in message and other.id not in message
    assert home.state(meant) == "active"
    assert "Did you mean" not in home.run("show", "zebra", code=1).stderr


def test_namesakes_are_told_apart_and_restore_takes_the_archived_one(home):
    old, new = (home.session().turn(prompt).name("twin") for prompt in ("first try", "second try"))
    home.run("archive", old.id)
    message = home.run("show", "twin", code=None).stderr
    date = home.json("info", old.id)["updated_at"][:10]
    assert all(fact in message for fact in (date, "archived", "active", "first try", "second try"))
    home.run("restore", "twin")
    assert home.state(old) == "active"
    home.run("archive", old.id, new.id)
    assert "matches 2 sessions" in home.run("restore", "twin", code=None).stderr


def test_a_bare_export_takes_the_newest_listed_session(home):
    home.session(began=300, entrypoint="sdk-cli").turn()
    home.run("export", "--dry-run", code=1)
    listed = home.session().turn()
    home.session(began=200).user("<command-name>/clear</command-name>")
    assert home.json("export", "--dry-run")["id"] == listed.id
