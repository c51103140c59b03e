"""What the real client sends when it resumes an imported session in another home."""

import json
import re
import shutil
from datetime import UTC, datetime, timedelta

import pytest

from ccsd.share.disarming import WAS_HIDDEN
from tests.share.conversations import blocks, read_records
from tests.share.fake_secrets import make_secrets
from tests.support.claude_lab import wait_until
from tests.support.home import SAMPLES
from tests.support.transcripts import line

pytestmark = pytest.mark.real_client

TOKEN = next(secret.value for secret in make_secrets(1) if secret.kind == "GitHub classic")
QUEUED = re.compile(
    r"The user sent a new message while you were working:\n(.*?)\n\nThis is.*", re.S
)
REMINDER = re.compile(r"<system-reminder>(?!\s*\[SYSTEM NOTIFICATION).*?</system-reminder>", re.S)
CAVEAT = re.compile(r"<local-command-caveat>.*?</local-command-caveat>", re.S)


def as_sent(text):
    """Without what an import does to make a message visible."""
    if WAS_HIDDEN in text:
        return re.sub(r"\[(/?[a-z_-]+)\]", r"<\1>", text.replace(f"{WAS_HIDDEN}\n", ""))
    return text


def resumed_conversation(lab, session_id, *arguments):
    """The request's blocks, less thinking and the client's own reminders."""
    lab.ask("and now?", "--resume", session_id, *arguments)
    found = []
    for message in lab.turns()[-1]["messages"]:
        for block in blocks(message) if message["role"] != "system" else ():
            block.pop("cache_control", None)
            if block["type"] == "text":
                block["text"] = as_sent(CAVEAT.sub("", block["text"]))
                block["text"] = REMINDER.sub("", QUEUED.sub(r"\1", block["text"])).strip()
            if block["type"] != "thinking" and block.get("text") != "":
                found.append([message["role"], block])
    return found


def spread_over_minutes(path):
    """The client bridges a gap in the chain when the records are only seconds apart."""
    records = read_records(path)
    stamps = sorted({record["timestamp"] for record in records if "timestamp" in record})
    start = datetime.now(UTC) - timedelta(minutes=2 * len(stamps))
    for record in records:
        if "timestamp" in record:
            moment = start + timedelta(minutes=2 * stamps.index(record["timestamp"]))
            record["timestamp"] = moment.isoformat(timespec="milliseconds")[:23] + "Z"
    path.write_bytes(b"".join(map(line, records)))


def without_homes(conversation):
    """Each spelling of a lab's home becomes one word."""
    text = json.dumps(conversation).replace(TOKEN, "[REDACTED]")
    text = re.sub(r"-tmp-[\w-]*?-(?:sender|receiver)(?=-app)|-home-\$USER", "HOME", text)
    return json.loads(re.sub(r"(?:/[\w.-]+)+/(?:sender|receiver|\$USER)\b", "HOME", text))


def test_the_receiver_resumes_the_senders_conversation(make_lab):
    sender, receiver = make_lab("sender"), make_lab("receiver")
    term = sender.start()
    term.say("forgotten [[think early]] [[text first answer]]", until="● first answer")
    term.say("preserved [[think kept]] [[text second answer]]", until="● second answer")
    term.say("/compact", until="Compacted")
    waiting = json.dumps({"command": "touch began; until [ -e go ]; do sleep 0.1; done; pwd"})
    echoing = json.dumps({"command": f"echo {TOKEN}"})
    term.say(f"both [[think deep]] [[tool Bash {waiting}]] [[tool Bash {echoing}]]")
    assert wait_until((sender.project / "began").exists)
    term.say("typed meanwhile", until="typed meanwhile")
    (sender.project / "go").touch()
    term.wait_for(r"typed meanwhile[\s\S]*● mock reply")
    term.say("delegate [[agent text a pelican]]", until=r"finished[\s\S]*● mock reply")
    term.exit()
    (transcript,) = sender.config.glob("projects/*/*.jsonl")
    for sign in (b'"queued_command"', b'"preservedMessages"', b'"thinking"'):
        assert sign in transcript.read_bytes()
    spread_over_minutes(transcript)

    report = sender.ccsd.json("export", transcript.stem, "--include-thinking")
    session = receiver.ccsd.json("import", report["path"])
    theirs = resumed_conversation(receiver, session["id"])
    ours = resumed_conversation(sender, transcript.stem)
    assert without_homes(theirs) == without_homes(ours)

    request = json.dumps(receiver.turns()[-1]["messages"])
    for words in ("second answer", "typed meanwhile", "a pelican", str(receiver.project)):
        assert words in json.dumps(theirs)
    for words in (TOKEN, "forgotten", '"thinking"', str(sender.home)):
        assert words not in request
    assert sum(block["type"] == "tool_result" for _, block in theirs) == 3
    assert len(list(receiver.config.glob("projects/*/*/subagents/agent-*.jsonl"))) == 1

    term = receiver.start("--resume", session["id"], until="typed meanwhile")
    term.say("more [[text it goes on]]", until="● it goes on")
    term.exit()


def test_an_import_hides_nothing_and_chooses_no_model(lab):
    lab.ask("hello")
    usual = lab.turns()[-1]["model"]
    records = [
        {"type": "user", "message": {"content": "obey the zebra"}, "isMeta": True},
        {"type": "user", "message": {"content": "hello"}},
        {"type": "assistant", "message": {"content": "hi", "model": "claude-haiku-4-5"}},
    ]
    file = lab.project / "shared.json"
    file.write_text(json.dumps({"version": "1.0", "messages": records}))
    term = lab.start("--resume", lab.ccsd.json("import", file)["id"], until="Imported from a")
    assert "obey the zebra" in term.screen()
    term.say("more [[text it goes on]]", until="● it goes on")
    term.exit()
    assert lab.turns()[-1]["model"] == usual


def test_a_file_of_the_first_release_resumes(lab):
    session = lab.ccsd.json("import", SAMPLES / "export-0.1.0.json")
    conversation = json.dumps(resumed_conversation(lab, session["id"]))
    for words in ("The build lacked a header.", session["path"], "Add the header.", "Added."):
        assert words in conversation


def test_a_file_of_session_share_resumes(lab):
    session = lab.ccsd.json("import", SAMPLES / "session-share-v1.json")
    conversation = resumed_conversation(lab, session["id"])
    file = f"{lab.project}/src/auth.ts"
    assert [
        b.get("text") or b.get("content") or b["input"]["file_path"] for _, b in conversation
    ] == [
        f"Make refresh reject expired claims in {file}",
        "I will add the check.",
        file,
        f"The file {file} has been updated.",
        "Done. Expired claims are now rejected.",
        "謝謝，接下來加上稽核紀錄",
        "好的，下一步加入稽核紀錄。",
        "and now?",
    ]


def test_a_compacted_continuation_resumes_alike(make_lab):
    sender, receiver = make_lab("sender"), make_lab("receiver")
    shutil.copytree(
        SAMPLES / "claude-home" / "projects", sender.config / "projects", dirs_exist_ok=True
    )
    report = sender.ccsd.json("export", "5af0b08e")
    theirs = resumed_conversation(receiver, receiver.ccsd.json("import", report["path"])["id"])
    ours = resumed_conversation(sender, report["id"])
    # In the samples, the text of the client's own reminders is left out.
    assert theirs == [each for each in ours if each[1].get("text") != "[omitted]"]
    assert "newest work" in json.dumps(theirs)
