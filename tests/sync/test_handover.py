"""Other machines' sessions: reading them, bringing them here, and handing them back."""

from ccsd.catalog.git import remotes
from ccsd.protocol.changes import Archive
from tests.support.home import holding, wait_for
from tests.support.machines import carry_on, clone_of, history, prompts, rows, sync


def test_a_remote_session_is_read_offline_in_this_machines_clone(machines, pair):
    laptop, desk = pair
    theirs = clone_of(laptop.path / "src/shop", "https://me:hunter2@example.com/Us/shop.git")
    ours = clone_of(desk.path / "work/a/store", "git@example.com:us/shop")
    (theirs / "web").mkdir()
    session = laptop.session(theirs / "web").turn("pelican").subagent("heron").name("birds")
    local = desk.session(ours).turn("stork")
    sync(laptop, desk)
    assert b"hunter2" not in machines.decrypting("cat", "backup:", "--include", "index*")
    machines.target.rename(machines.target.with_name("away"))
    desk.stop()

    assert set(desk.ids("list", cwd=ours)) == {session.id, local.id}
    assert "@laptop" in desk.run("list", cwd=ours).stdout
    assert desk.ids("search", "heron", "-p", ours) == [session.id]
    assert "pelican" in desk.run("show", "birds").stdout
    assert "pelican" in desk.run("brief", "birds").stdout
    for command in (["delete", "--yes"], ["archive"]):
        assert "it is on laptop" in desk.run(*command, session.id, code=1).stderr
    assert "it is on laptop" in desk.run("rename", session.id, "x", code=1).stderr

    assert "Will retry" not in laptop.run("status").stdout
    assert "is it connected" in desk.run("sync", "now", code=1).stderr
    assert "Will retry" in desk.run("status").stdout and not machines.target.exists()

    calls = desk.stand_in("claude")
    desk.run("open", "birds", cwd=desk.path)
    assert calls() == [{"args": ["--resume", session.id], "cwd": str(ours)}]


def test_one_repository_has_one_spelling(tmp_path):
    urls = ["ssh://git@Host.org:22/a/b.git", "https://x:p@ss@host.org/a/b/", "git@host.org:a/b.git"]
    found = {remotes(clone_of(tmp_path / str(n), url)) for n, url in enumerate(urls)}
    assert found == {("host.org/a/b",)}


def test_a_session_comes_with_its_files_and_grows_on_its_way_back(pair):
    laptop, desk = pair
    session = laptop.session(slug="the-plan")
    session.write(b"first plan", laptop.claude / "plans/the-plan.md")
    session.with_every_kind_of_file().turn("one")
    sync(laptop, desk)
    there = carry_on(desk, session.id)
    assert there.cwd == str(desk.project)
    assert len(there.files()) == len(session.files()) - 1  # a job would run again
    assert there.path.read_bytes().startswith(session.path.read_bytes())
    there.turn("two").subagent("more").write(b", changed", desk.claude / "plans/the-plan.md")
    there.name("renamed there")
    session.note("last-prompt", lastPrompt="one")  # merely closing it is no second branch
    laptop.ask(Archive([session.id]))
    sync(desk, laptop, desk)

    (row,) = rows(laptop).values()
    assert (row.id, row.machine, row.title) == (session.id, "desk", "renamed there")
    assert laptop.ids("search", "two") == [session.id]
    assert "it is on desk" in laptop.run("delete", session.id, "--yes", code=1).stderr
    carry_on(laptop, session.id).turn("three")
    assert prompts(session.path) == ["one", "two", "three"]
    assert prompts(session.side / "subagents/agent-a1.jsonl") == ["look into it", "more"]
    plans = sorted(path.read_bytes() for path in (laptop.claude / "plans").iterdir())
    assert plans == [b"first plan", b"first plan, changed"]
    assert (laptop.claude / "plans/the-plan.md").read_bytes() == plans[1]
    sync(laptop)

    # `restore` looks at the target by itself.
    carry_on(desk, session.id)
    for home in pair:
        assert history(home) == [["one", "two", "three"]]
        (row,) = rows(home).values()
        assert (row.state, row.project, row.title) == ("active", str(home.project), "renamed there")
        assert home.ids("list", "--all", "--state", "trashed") == []


def test_carried_on_in_both_places_it_is_two_conversations(machines, pair):
    laptop, desk = pair
    session = laptop.session().turn("one").subagent()
    sync(laptop, desk)
    there = carry_on(desk, session.id).turn("desk")
    sync(desk, laptop)
    session.turn("laptop")  # with plain `claude --resume`
    both = [["one", "desk"], ["one", "laptop"]]
    assert history(laptop) == both
    (other,) = rows(laptop).keys() - {session.id}
    assert laptop.ids("search", "desk") == [other]

    assert (carry_on(laptop, other).side / "subagents/agent-a1.jsonl").exists()
    third = machines.add("third")
    sync(laptop, desk, third)
    assert [history(home) for home in (laptop, desk, third)] == [both] * 3
    there.turn("again")
    sync(desk, laptop)
    assert prompts(rows(laptop)[other].path) == ["one", "desk", "again"]
    assert len(rows(laptop)) == 2


def test_it_asks_if_the_session_is_open_there_or_has_no_project_here(pair):
    laptop, desk = pair
    (project := laptop.path / "only-here").mkdir()
    session = laptop.session(project, quiet_for=0).turn("one")
    laptop.hold(session)
    sync(laptop)
    session.turn("two")
    sync(laptop, desk)
    assert history(desk) == [["one", "two"]]
    calls = desk.stand_in("claude")
    assert "still open on laptop" in desk.run("open", session.id, input="n\n", code=1).stderr
    assert "--project DIR" in desk.run("restore", session.id, "--force", code=1).stderr
    assert desk.state(session) == "remote"
    desk.run("open", session.id, input="y\n~/app\n", cwd=desk.path)
    assert calls() == [{"args": ["--resume", session.id], "cwd": str(desk.project)}]


def test_the_daemon_syncs_unasked_and_keeps_to_the_exclusions(machines, make_home):
    laptop, desk = make_home(), make_home()
    laptop.session(laptop.path / "secret").turn("pelican")
    laptop.session(laptop.path / "private").turn("heron")
    laptop.session().turn("stork")
    laptop.settle()
    laptop.configure('[keep]\nexclude = ["secret"]')  # its copy is there already
    desk.configure('[keep]\nexclude = ["private"]')
    machines.add("laptop", laptop)
    wait_for(lambda: laptop.json("sync", "status")["machines"][0]["synced_at"])
    machines.add("laptop", desk)
    assert wait_for(lambda: history(desk)) == [["stork"]]
    assert holding(desk.data, b"heron") == []
    listed = desk.json("sync", "status")["machines"]
    assert [(each["name"], each["sessions"]) for each in listed] == [("laptop-2", 0), ("laptop", 2)]


def test_blame_and_usage_count_a_session_once_wherever_it_is(pair):
    def reply(session, line):
        path = f"{session.cwd}/birds.py"
        session.user(f"write {line}").tool("Write", {"file_path": path, "content": line}, "done")
        message = {"id": f"msg_{line}", "role": "assistant", "model": "m", "content": []}
        session.add("assistant", message=message | {"usage": {"output_tokens": 10}})

    laptop, desk = pair
    reply(session := laptop.session(), "the_first_bird = 'pelican'")
    sync(laptop, desk)
    reply(
        carry_on(desk, session.id), line := "the_second_bird = 'a heron that stands in the water'"
    )
    sync(desk, laptop)
    (laptop.project / "birds.py").write_text(line)
    assert [each["session"] for each in laptop.json("blame", "birds.py")] == [session.id]
    assert [home.json("usage")["total"]["output_tokens"] for home in pair] == [20, 20]


def test_a_continued_conversation_stays_one(pair):
    laptop, desk = pair
    original = laptop.session().turn("one")
    copy = original.continue_in(original.copy()).turn("two")
    laptop.settle()
    sync(laptop, desk)
    assert list(rows(desk)) == [copy.id]
    carry_on(desk, copy.id)
    desk.run("delete", copy.id, "--yes")
    assert history(desk) == []
