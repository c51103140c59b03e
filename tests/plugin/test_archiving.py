from tests.support.home import wait_for


def test_archive_and_unarchive_this_session(home, call):
    session = home.session().turn()
    home.hold(session)
    assert call("status", session.id)["status"] == ""
    assert "/unarchive" in call("/archive", session.id)["status"]
    assert home.state(session) == "pending"
    assert call("status", session.id)["status"] and not call("status")["status"]
    assert call("/unarchive", session.id)["status"] == ""
    assert home.state(session) == "active"
    assert "not marked" in call("/unarchive", session.id)["text"]


def test_a_session_without_a_transcript_can_be_marked(home, call):
    kept, marked = home.session(), home.session()
    clients = [home.hold(kept), home.hold(marked)]
    assert call("/archive", kept.id)["status"] and call("/archive", marked.id)["status"]
    assert call("/unarchive", kept.id)["status"] == ""
    home.stop()
    for session, client in zip((kept, marked), clients, strict=True):
        session.turn()
        home.release(client)
    wait_for(lambda: home.state(marked) == "archived")
    assert home.state(kept) == "active"


def test_other_sessions_by_ids_or_by_name(home, call):
    first, second = home.session().turn("first"), home.session().turn("second")
    named = home.session().turn().name("部署 fix")
    call("/archive", words=f" {first.id[:8]}  {second.id} ")
    call("/archive", words="部署 fix")
    assert not any(session.path.exists() for session in (first, second, named))
    assert "No sessions" in call("/archive", words="list")["text"]
    assert len(call("/unarchive", words="list")["text"].splitlines()) == 3
    assert "Restored" in call("/unarchive", words=first.id[:8])["text"]
    assert first.path.exists() and not second.path.exists()


def test_words_never_become_options_or_shell(home, call):
    active, archived = home.session().turn(), home.session().turn()
    home.run("archive", archived.id)
    for words in ("--all", "--older-than=1s", "--help", "-h", "$(touch x); touch x"):
        for name in ("/archive", "/unarchive"):
            answer = call(name, words=words)
            assert answer["failed"] and "no session matches" in answer["text"]
    assert active.path.exists() and not archived.path.exists()
    assert not (home.project / "x").exists()


def test_a_long_list_is_cut_and_fits_the_screen(home, call):
    for _ in range(45):
        home.session().turn("a long title " * 20)
    lines = call("/archive", facts={"columns": 80}, words="list")["text"].splitlines()[2:-1]
    assert len(lines) == 41 and "5 more" in lines[-1]
    assert max(map(len, lines)) < 80


def test_bad_calls_are_explained(call):
    assert "ccsctl install" in call("from a later plugin")["text"]
    assert "$.session" in call("/archive", "../../elsewhere")["text"]
    assert "query" in call("search")["text"]
