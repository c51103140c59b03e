from tests.support.home import tree, wait_for


def test_adopt_takes_the_archive_and_the_marks_of_ccs(home):
    ccs = home.path / "their data"
    archived = home.session().turn().with_every_kind_of_file()
    files, folder = archived.files(), ccs / archived.path.parent.name
    folder.mkdir(parents=True)
    for path in (archived.path, archived.side):
        path.rename(folder / path.name)
    pending, by_hand = home.session().turn(), home.session().turn()
    by_hand.continue_in(by_hand.copy()).turn()
    for kind, session in ((".pending", pending), (".keep", by_hand)):
        (ccs / kind).mkdir()
        (ccs / kind / session.id).write_text(str(session.path.parent))
    (ccs / "notes.txt").write_text("not ours")
    client = home.hold(pending)
    home.configure("dedupe = false")
    home.env["CCS_DIR"] = str(ccs)
    assert "ccsctl adopt" in home.run("status", "--wait").stdout

    assert set(home.ids("adopt")) == {archived.id, pending.id}
    assert list(tree(ccs)) == ["notes.txt"]
    assert "adopt" not in home.run("status").stdout
    assert archived.files(home.data / "archive") == files
    assert home.ids("dedupe") == []
    home.release(client)
    wait_for(lambda: home.state(pending) == "archived")


def test_a_link_to_our_own_archive_loses_nothing(home):
    session = home.session().turn()
    files = session.files()
    home.run("archive", session.id)
    (home.path / ".local/share/ccs").symlink_to(home.data / "archive/projects")
    home.run("adopt")
    assert session.files(home.data / "archive") == files
