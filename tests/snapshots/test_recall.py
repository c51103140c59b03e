from pathlib import Path

import pytest

from ccsd.protocol.sessions import Scope
from ccsd.protocol.snapshots import NewItem, RecallItems, SaveSnapshot
from tests.snapshots.ctx_save import MARKDOWN, query, write_database, write_markdown


def save(home, session_id, *contents, store=None):
    items = [NewItem(content, "task", session_id=session_id) for content in contents]
    return home.ask(SaveSnapshot(items, Scope(str(home.project)), store))[0]


def recalled(home, session_id):
    return home.ask(RecallItems(session_id)).text.split("\n")[1:]


def test_a_session_gets_its_own_items_newest_first_from_both_stores(home):
    save(home, "mine", "first", "repeated", store="sqlite")
    save(home, "other", "foreign", store="sqlite")
    save(home, "mine", "第二", "repeated", store="markdown")
    home.stop()
    assert recalled(home, "mine") == ["- [task] 第二", "- [task] repeated", "- [task] first"]
    assert home.run("ctx", "recall", "../nothing").stdout == ""
    assert "foreign" in home.run("ctx", "recall", env={"CLAUDE_CODE_SESSION_ID": "other"}).stdout


def test_a_cloned_snapshot_that_claims_the_session_never_qualifies(home):
    session_id = "0b6d1c1e-aaaa-4bbb-8ccc-000000000001"
    assert session_id in MARKDOWN
    write_markdown(home.project)
    database = home.project / ".ctx-save" / "context.db"
    write_database(database, [{"session_id": session_id, "content": "planted"}])
    assert home.ask(RecallItems(session_id)).text == ""

    save(home, session_id, "mine", store="sqlite")
    ((time,),) = query(database, "SELECT created_at FROM context_saves WHERE content = 'mine'")
    planted = {"session_id": session_id, "created_at": time, "content": "planted"}
    write_database(database, [planted | {"title": "mine"}])
    path = Path(save(home, session_id, "replaced by a checkout", store="markdown").path)
    path.write_text(path.read_text().replace("replaced by a checkout", "planted"))
    result = home.ask(RecallItems(session_id))
    assert "- [task] mine" in result.text and "planted" not in result.text
    assert (result.included, result.left_out) == (1, 2)


def test_a_removed_snapshot_stays_away_and_leaves_no_text(home):
    Path(save(home, "mine", "regretted").path).unlink()
    assert home.ask(RecallItems("mine")).text == ""
    assert not any(b"regretted" in p.read_bytes() for p in home.data.rglob("*") if p.is_file())


def test_a_continuation_qualifies_and_a_fork_does_not(home):
    original = home.session().turn()
    save(home, original.id, "before")
    fork = original.copy().turn("fork")
    second = original.continue_in(original.copy()).turn("in the background")
    third = second.continue_in(second.copy()).turn("again")
    save(home, third.id, "after")
    assert recalled(home, third.id) == ["- [task] after", "- [task] before"]
    assert recalled(home, fork.id) == []


@pytest.mark.parametrize("letter", ["x", "字", "😀"])
def test_it_fits_what_the_client_passes_on_whole(home, letter):
    older = save(home, "mine", *(f"{number} {letter * 300}" for number in range(60)))
    save(home, "mine", letter * 20_000, "short and new")
    result = home.ask(RecallItems("mine"))
    assert 8000 < len(result.text.encode("utf-16-le")) // 2 < 9000
    assert result.text.index("short and new") < result.text.index(f"0 {letter * 300}")
    assert result.included + result.left_out == 62 and older.id in result.text


@pytest.mark.parametrize("store", ["markdown", "sqlite"])
def test_items_return_after_their_project_has_moved(home, store):
    session = home.session().turn()
    save(home, session.id, "pack the bags", store=store)
    home.project = home.project.rename(home.path / "moved")
    home.run("relocate", session.cwd, home.project)
    assert recalled(home, session.id) == ["- [task] pack the bags"]
