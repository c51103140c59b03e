import base64
import json
import shutil
import stat
from pathlib import Path

import pytest

from ccsd.claude.layout import folder_name
from ccsd.errors import CcsdError
from ccsd.protocol.changes import Archive
from ccsd.protocol.sharing import GetShareSource
from ccsd.share import exporting
from ccsd.share.exporting import ExportOptions, export_session
from tests.share.conversations import assert_valid, said
from tests.share.fake_secrets import make_secrets
from tests.support.home import wait_for
from tests.support.transcripts import DAY, Transcript

SECRETS = make_secrets(1)
TOKEN = next(secret.value for secret in SECRETS if secret.kind == "GitHub classic")
PNG = {"type": "base64", "media_type": "image/png", "data": base64.b64encode(b"pixels").decode()}


def export(home, session, **options):
    """The report and the file's text."""
    source = home.ask(GetShareSource(session if isinstance(session, str) else session.id))
    report = export_session(source, home.locations, ExportOptions(**options))
    return report, Path(report.path).read_text()


def messages(home, session, **options):
    records = json.loads(export(home, session, **options)[1])["messages"]
    assert_valid(records)
    return records


def thinking(words):
    return [{"type": "thinking", "thinking": words, "signature": "c2ln"}]


@pytest.mark.parametrize("format", ["json", "md", "html"])
def test_no_secret_survives_anywhere(sender, format):
    session, planted = sender.session(), []
    places = [
        lambda text: session.turn(f"use {text} please"),
        lambda text: session.turn(f"請用「{text}」，謝謝。", "好的"),
        lambda text: session.turn("and?", f"設定：{text}。完成"),
        lambda text: session.queued(text),
        lambda text: session.tool("Bash", {"command": text}, "ok"),
        lambda text: session.tool("mcp__x__y", {"deep": [{text: 1}]}, "ok"),
        lambda text: session.tool("Read", {}, [{"type": "text", "text": f"     1→{text}\n"}]),
        lambda text: session.large_result(f"log\n{text}\n", f"b{len(planted)}.txt"),
        lambda text: session.tool("Agent", {"prompt": f"task {len(planted)}"}, "ok").subagent(
            f"task {len(planted)}", text, f"a{len(planted)}"
        ),
    ]
    for seed, place in enumerate(places):
        for secret in make_secrets(seed):
            place(secret.text)
            planted.append(secret)
    in_title = make_secrets(99)
    session.name(" ".join(secret.text for secret in in_title))
    assert len({secret.kind for secret in planted}) >= 40

    report, text = export(sender, session, format=format)
    text += report.path + report.title
    assert [secret for secret in planted + in_title if secret.survives_in(text)] == []
    assert text.count("謝謝") >= len(SECRETS)
    assert report.redacted["Anthropic key"] >= 2 * len(places)


def test_the_files_name_is_redacted(sender):
    report, _ = export(sender, sender.session().turn(f"{TOKEN} fails"))
    assert Path(report.path).name.endswith("-redacted-fails.json")
    assert report.redacted["GitHub token"] == 1


def test_a_secret_is_known_from_what_does_not_travel(sender):
    session = sender.session().turn("start")
    file = {"type": "text", "file": {"content": "DB_PASSWORD=plum-Tree-41\n"}}
    session.add("attachment", attachment={"type": "file", "filename": ".env", "content": file})
    session.assistant(thinking("api_key: 7f3k9Qm2Lp0x"))
    fork = session.parent
    session.turn("rewound: password=oak4Leaf9")
    session.parent = fork
    session.turn("go on", "try plum-Tree-41, 7f3k9Qm2Lp0x or oak4Leaf9")
    assert said(messages(sender, session))[-2:] == [
        "go on",
        "try [REDACTED], [REDACTED] or [REDACTED]",
    ]


def test_secrets_in_a_tools_fields_are_known_by_their_keys(sender):
    given = {
        "password": "admin",
        "user": "admin",
        "pin_password": 90417733,
        "args": ["--token", "k3Jd82hsLq0v7Zp1xY5w", "-v"],
        "env": [{"name": "DB_PASSWORD", "value": 'a"b\\c-9911'}],
        "tags": [{"Key": "ApiSecret", "Value": "plum"}],
        "passphrase": {"value": "first7\nsecond8"},
    }
    session = sender.session().user("go").tool("mcp__db__open", given, "ok")
    assert messages(sender, session)[1]["message"]["content"][0]["input"] == {
        "password": "[REDACTED]",
        "user": "admin",
        "pin_password": "[REDACTED]",
        "args": ["--token", "[REDACTED]", "-v"],
        "env": [{"name": "DB_PASSWORD", "value": "[REDACTED]"}],
        "tags": [{"Key": "ApiSecret", "Value": "[REDACTED]"}],
        "passphrase": {"value": "[REDACTED]"},
    }


def test_only_what_is_on_the_allow_list_travels(sender):
    session = sender.session().user("hello", permissionMode="private-1", futureField="private-2")
    session.note("queue-operation", content="private-3").note("last-prompt", lastPrompt="private-4")
    session.add("attachment", attachment={"type": "prompt_snapshot", "content": "private-5"})
    session.assistant([{"type": "text", "text": "hi", "citations": ["private-6"]}])
    session.assistant([{"type": "future_block", "text": "private-7"}])
    session.add("system", subtype="local_command", isDisplayOnly=True, content="private-9")
    session.user("more", toolUseResult={"stdout": "private-8"})
    report, text = export(sender, session, sanitize=False)
    assert "private-" not in text
    assert said(json.loads(text)["messages"]) == ["hello", "hi", "more"]
    assert report.left_out == {"unknown block": 1}


def test_the_file_has_the_shape_of_session_shares(sender):
    session = sender.session().turn("first").queued("meanwhile").name("fix it")
    session.tool("Edit", {"file_path": f"{sender.project}/a.py"}, "ok")
    session.tool("Agent", {"prompt": "look into it"}, "ok").with_every_kind_of_file()
    report, text = export(sender, session)
    content = json.loads(text)
    assert content["version"] == "1.0"
    assert content["session"] == {"id": session.id, "title": "fix it", "original_project": "~/app"}
    assert content["context"] == {"summary": "first\n\nmeanwhile", "modified_files": ["~/app/a.py"]}
    assert content["stats"] == {"total_messages": 10, "user_messages": 5, "assistant_messages": 4}
    assert len(content["messages"]) == 10
    assert content["messages"][2]["origin"] == {"kind": "human"}
    assert said(content["subagents"][0]["messages"]) == ["look into it", "found it"]
    assert content["tool_results"] == {"b1.txt": "long output"}
    assert sender.path.name not in text and folder_name(sender.path.name) not in text
    assert stat.S_IMODE(Path(report.path).stat().st_mode) == 0o600
    assert report.bytes == len(text.encode())


def test_what_a_rewound_turn_led_to_stays_behind(sender):
    session = sender.session().turn("start")
    fork = session.parent
    session.user("unwanted").tool("Agent", {"prompt": "unwanted task"}, "ok")
    session.subagent("unwanted task").large_result("unwanted output")
    session.parent = fork
    assert "unwanted" not in export(sender, session.turn("instead"))[1]


def test_what_no_message_names_stays_behind(sender):
    session = sender.session().user("<system-reminder>private-1</system-reminder>\nstart")
    hook = session.side / "tool-results" / "hook-1-stdout.txt"
    session.write(b"private-2", hook).tool("Bash", {"command": "ls"}, str(hook))
    report, text = export(sender, session.subagent("a side question", "private-3"))
    assert "private-" not in text and report.left_out == {"unmentioned subagent": 1}


def test_subagents_travel_however_a_message_names_them(sender):
    session = sender.session().user("go")
    for details in ({"agentId": "a1"}, {"runId": "wf_1"}):
        session.user([{"type": "tool_result", "content": "ok"}], toolUseResult=details)
    session.subagent("a skill", "one", "a1").subagent("a workflow", "two", "a2")
    folder = session.side / "subagents" / "workflows" / "wf_1"
    folder.mkdir(parents=True)
    (session.side / "subagents" / "agent-a2.jsonl").rename(folder / "agent-a2.jsonl")
    assert export(sender, session)[0].subagents == 2


def test_a_result_file_that_was_deleted_stays_behind(sender):
    session = sender.session().user("go").large_result("private output")
    sender.settle()
    (session.side / "tool-results" / "b1.txt").unlink()
    assert list(sender.data.rglob("b1.txt*"))
    wait_for(
        lambda: sender.ask(GetShareSource(session.id)).results.get("b1.txt", "").endswith("zst")
    )
    report, text = export(sender, session)
    assert "private" not in text and report.left_out == {"deleted file": 1}


@pytest.mark.parametrize("comes_back", [False, True])
def test_a_deleted_result_file_stays_behind_once_the_session_has_expired(sender, comes_back):
    session = sender.session(quiet_for=40 * DAY).user("go").large_result("private output")
    session.large_result("shared output", "b2.txt")
    sender.settle()
    result, aside = session.side / "tool-results" / "b1.txt", sender.data.parent / "b1.txt"
    result.rename(aside)
    wait_for(lambda: sender.ask(GetShareSource(session.id)).deleted)
    sender.settle()
    if comes_back:
        aside.rename(result)
        wait_for(lambda: not sender.ask(GetShareSource(session.id)).deleted)
        sender.settle()
    sender.stop()
    session.path.unlink()
    shutil.rmtree(session.side)
    assert sender.state(session) == "expired"
    text = export(sender, session)[1]
    assert "shared output" in text and ("private" in text) == comes_back


def test_the_transcript_tells_which_plain_words_are_secrets(sender):
    session = sender.session().turn("deploy it", "What is the database password?")
    session.turn("marmalade").tool("Bash", {"command": "pass show work/db"}, "thunderbolt")
    session.tool("Read", {"file_path": "a.py"}, '     1→password = "blue-otter-41"')
    edit = {"old_string": '"blue-otter-41"', "new_string": '"red-fox-7"'}
    session.tool("Edit", {"file_path": "a.py", **edit}, "ok")
    session.tool("Bash", {"command": "git branch --show-current"}, "sunflower")
    session.tool("AskUserQuestion", {}, 'The user answered: "What is the PIN?"="walrus"')
    text = export(sender, session)[1]
    words = ("walrus", "marmalade", "thunderbolt", "blue-otter", "red-fox", "sunflower")
    assert [word for word in words if word in text] == ["sunflower"]


def test_a_fork_takes_along_the_results_that_it_names(sender):
    parent = sender.session().user("go").large_result("shared output")
    fork = parent.copy()
    parent.large_result("later output", "b2.txt")
    assert json.loads(export(sender, fork)[1])["tool_results"] == {"b1.txt": "shared output"}


def test_subagents_of_old_clients_are_taken_out_of_the_transcript(sender):
    session = sender.session().turn("main").tool("Task", {"prompt": "side"}, "ok")
    Transcript(sender.claude, sender.project, id=session.id, isSidechain=True).turn("side", "ok")
    content = json.loads(export(sender, session.turn("main again"))[1])
    assert said(content["messages"]) == ["main", "done", "main again", "done"]
    assert [said(each["messages"]) for each in content["subagents"]] == [["side", "ok"]]


def test_thinking_goes_unless_asked_for_and_untouched(sender):
    session = sender.session().user("go").assistant(thinking("harmless"))
    session.assistant(thinking(f"use {TOKEN}")).assistant("done")
    assert "thinking" not in json.dumps(messages(sender, session))
    kept = messages(sender, session, include_thinking=True)
    assert [r["message"]["content"] for r in kept[1:-1]] == [
        thinking("harmless"),
        [{"type": "text", "text": "done"}],
    ]


def test_images_become_placeholders_unless_asked_for(sender):
    image = {"type": "image", "source": PNG}
    session = sender.session().user([image]).tool("Read", {}, [image])
    session.large_result("%PDF-1.7 scanned", "paper.pdf")
    report, text = export(sender, session)
    assert PNG["data"] not in text and "PDF" not in text and text.count("[image left out]") == 2
    assert report.left_out == {"image": 2, "binary tool result": 1}
    assert export(sender, session, include_images=True)[1].count(PNG["data"]) == 2


def test_compaction_lists_name_only_records_that_travel(sample_sender):
    records = messages(sample_sender, "818e7e85")
    (boundary,) = (record for record in records if "compactMetadata" in record)
    reply = "f6ab85be-3dad-4a38-a6f6-b23806417695"
    assert boundary["compactMetadata"]["preservedMessages"]["uuids"] == [reply]
    assert boundary["compactMetadata"]["preservedSegment"]["tailUuid"] == reply
    assert boundary["logicalParentUuid"] == reply


def test_a_continuation_holds_its_past_but_an_original_not_its_future(sample_sender):
    copy, original, stub = (
        " ".join(said(messages(sample_sender, ref))) for ref in ("5af0b08e", "818e7e85", "882d2324")
    )
    assert "walrus" in copy and "newest work" in copy
    assert "walrus" in original and "newest work" not in original
    assert "mock reply" in stub


def test_archived_and_expired_sessions_export_whole(sender):
    archived, expired = (sender.session().turn() for _ in range(2))
    for session in (archived, expired):
        session.tool("Agent", {"prompt": "look into it"}, "ok").with_every_kind_of_file()
    sender.settle()
    sender.ask(Archive([archived.id]))
    sender.stop()
    expired.path.unlink()
    shutil.rmtree(expired.side)
    wait_for(lambda: sender.state(expired) == "expired")
    for session in (archived, expired):
        text = export(sender, session)[1]
        assert "found it" in text and "long output" in text


def test_a_failed_redaction_leaves_no_file(sender, monkeypatch):
    def fail(*_):
        raise RuntimeError("the scanner broke")

    session = sender.session().turn(TOKEN)
    monkeypatch.setattr("kingfisher_sdk.Scanner.scan", fail)
    with pytest.raises(CcsdError, match="nothing was written: the scanner broke"):
        export(sender, session)
    monkeypatch.undo()
    monkeypatch.setattr(exporting.Outgoing, "results", fail)
    with pytest.raises(RuntimeError):
        export(sender, session)
    assert list(sender.path.glob("session-shares/*")) == []


def test_the_command_never_replaces_a_file_unasked(sender):
    session = sender.session().turn(f"use {TOKEN}").name("Fix 登录")
    dry = sender.run("export", "--dry-run").stdout
    assert "Would export" in dry and "1  GitHub token" in dry and TOKEN not in dry
    assert not (sender.path / "session-shares").exists()
    names = [Path(sender.json("export", "--session", session.id)["path"]).name for _ in range(2)]
    assert [name[19:] for name in names] == ["fix-登录.json", "fix-登录-2.json"]

    assert "not -" in sender.run("export", "-o", "-", code=2).stderr
    target = sender.project / "out.md"
    target.write_text("mine")
    assert "--overwrite" in sender.run("export", "-o", "out.md", code=1).stderr
    assert target.read_text() == "mine"
    sender.run("export", "-o", "out.md", "--overwrite")
    assert target.read_text().startswith("# Fix 登录\n")
    sender.run("export", "-o", session.path, "--overwrite", code=1)


def test_the_current_session_comes_before_the_newest(sender):
    assert "no session" in sender.run("export", code=1).stderr
    current = sender.session(began=9000).turn("current")
    newest = sender.session().turn("newest")
    quick = ("export", "--dry-run", "--no-sanitize")
    assert sender.json(*quick)["id"] == newest.id
    assert sender.json(*quick, env={"CLAUDE_CODE_SESSION_ID": current.id})["id"] == current.id
    assert "kingfisher" not in "".join(m.path for m in sender.daemon.memory_maps())
