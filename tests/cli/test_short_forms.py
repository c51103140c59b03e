from tests.support.home import wait_for


def test_the_forms_of_ccs(home):
    here, there = home.session().turn(), home.session(home.path / "other").turn()
    assert home.ids() == [here.id]
    home.run(here.id[:4])
    home.run("-p", there.cwd, "-f", there.id)
    assert home.ids("-l") == [here.id]
    assert home.ids("-p", there.cwd, "-l") == [there.id]
    home.run("-p", there.cwd, "-r", there.id[:6])
    assert there.path.exists()
    home.run("--restore-all")
    client = home.hold(here)
    home.run(here.id[:8])
    home.release(client)
    home.run("--pending")
    wait_for(lambda: not here.path.exists())


def test_a_bare_word_archives_only_an_id_of_this_project(home):
    here = home.session(id="abc12345-0000-4000-8000-000000000000").turn().name("beef")
    there = home.session(home.path / "other").turn()
    for word in ("abc", "beef", "lsit", there.id, "ID..."):
        home.run(word, code=2)
    home.run(here.id, "oops", code=2)
    assert here.path.exists()
    assert there.path.exists()


def test_the_forms_of_find_session(sample_home):
    assert "/home/dev/app" in sample_home.run("find", "MIGR").stdout
    details = sample_home.run("find", "-i", "migr").stdout
    assert "ccsctl open c7744c8e-16a0" in details
    assert "lines" in details
    assert sample_home.ids("find", "mock", "36", "-p", "專案")[0].startswith("13c80710")


def test_resume_and_unarchive_are_open_and_restore(home):
    session = home.session().turn()
    home.run("archive", session.id)
    home.run("unarchive", session.id)
    assert session.path.exists()
    said = home.run("resume", "--help").stdout
    assert "ccsctl open" in said and "-h" in said and "<bool>" not in said
