import io

import pytest

from ccsd.claude import tools
from ccsd.claude.events import Edit, Prompt, Result, Usage
from ccsd.claude.interpreter import interpret, is_turn, prompt_text
from ccsd.claude.prompt_queue import with_queued_prompts
from ccsd.claude.reader import Reader, decode
from ccsd.claude.records import Record
from ccsd.claude.topics import topic
from ccsd.claude.usage import counts_of
from tests.support.transcripts import line

REFUSED = "The user doesn't want to proceed with this tool use. The tool use was rejected."
SAID = f"{REFUSED} To tell you how to proceed, the user said:\n"


def user(content, **fields):
    return {"type": "user", "uuid": "u", "message": {"content": content}, **fields}


def result(content, is_error=False, **fields):
    block = {"type": "tool_result", "tool_use_id": "c", "content": content, "is_error": is_error}
    return user([block], **fields)


def events(record):
    return interpret(decode(line(record), Record))


def said(record):
    return [(event.kind, event.text) for event in events(record) if event.kind]


@pytest.mark.parametrize(
    "theirs",
    [
        "<system-reminder>be brief</system-reminder>",
        "<ide_opened_file>a.py</ide_opened_file>",
        "<ide_selection>x\ny</ide_selection>",
        "<local-command-caveat>Caveat</local-command-caveat>",
        "<local-command-stdout>done</local-command-stdout>",
        "<bash-stdout>a</bash-stdout><bash-stderr></bash-stderr>",
        "<user-prompt-submit-hook>checked</user-prompt-submit-hook>",
        "<command-name>/model</command-name>\n  <command-args></command-args>",
        "<task-notification><summary>ended</summary></task-notification>",
        '<teammate-message teammate_id="a">hello</teammate-message>',
    ],
)
def test_a_prompt_shares_its_text_with_any_tag(theirs):
    def typed(content):
        return [text for kind, text in said(user(content)) if kind == "prompt"]

    assert typed(theirs) == []
    assert typed(f"{theirs}\nmy words") == typed(f"my words\n{theirs}") == ["my words"]
    assert typed(f"my\n{theirs}\nwords") == ["my\nwords"]
    assert typed([{"type": "text", "text": t} for t in (theirs, "my words")]) == ["my words"]
    assert is_turn(decode(line(user(f"{theirs}\nmy words")), Record))
    for quoting in (f"why is {theirs} shown?", f"see\n```\n{theirs}\n```"):
        if "\n" not in theirs or "```" in quoting:
            assert typed(quoting) == [quoting]
    paste = f'<pasted_content id="1">\n{theirs}\n</pasted_content id="1">'
    assert typed(f"look {paste}") == [f"look \n{theirs}"]


@pytest.mark.parametrize("text", ["<div>\nhi</div>", "<system-reminder> is never closed", "a < b"])
def test_other_angle_brackets_are_typed(text):
    assert said(user(text)) == [("prompt", text)]


@pytest.mark.parametrize("piece", ["<system-reminder>\n", " <bash-stdout>", "```\n<", "<ide_a x"])
def test_very_many_openings_are_typed(piece):
    text = f"x{piece * 100_000}x"
    assert said(user(text)) == [("prompt", text)]


def test_stock_text_is_not_typed():
    task = "<task-notification><summary>ended</summary></task-notification>"
    assert said(user(f"{task}\nFull transcript available at: /tmp/x")) == [("notice", "ended")]
    assert said(user("Stop hook feedback:\nlint"))[0][0] == "notice"
    assert said(user("Stop hook feedback: why?", origin={"kind": "human"}))[0][0] == "prompt"
    both = [("notice", "Interrupted"), ("prompt", "stop")]
    assert said(user("[Request interrupted by user]\nstop")) == both
    assert said(user("secret", isDisplayOnly=True)) == []


@pytest.mark.parametrize("in_a_block", [False, True])
@pytest.mark.parametrize(
    ("text", "outcome", "words"),
    [
        (f"{SAID}use\n\nmake", "refused", ["use\n\nmake"]),
        (f"{SAID}retry\n\nNote: The user's next message may contain more.", "refused", ["retry"]),
        (f"{SAID}The user wants to clarify these questions.", "refused", []),
        (f"{REFUSED} STOP what you are doing.", "refused", []),
        ("Permission to use Bash with command rm x has been denied.", "refused", []),
        (f"Exit code 1\n{SAID}printed by a tool", "failed", []),
    ],
)
def test_a_refusal_and_its_words(text, outcome, words, in_a_block):
    first, *rest = events(result([{"type": "text", "text": text}] if in_a_block else text, True))
    assert (first.outcome, [prompt.text for prompt in rest]) == (outcome, words)
    assert not any(word in first.text for word in words)


def test_answers_come_from_the_details_or_else_from_the_text():
    text = (
        'User has answered your questions: "Which "db"?"="no, "larch"" user notes: soon, '
        '"Tag?"="v1" selected preview:\ngit tag. You can now continue with the answers in mind.'
    )
    details = {"answers": {'Which "db"?': 'no, "larch"', "Tag?": "v1"}}
    details["annotations"] = {'Which "db"?': {"notes": "soon"}}
    expected = Prompt('no, "larch" (soon)\nv1', "answer", questions='Which "db"?\nTag?')
    assert events(result(text, toolUseResult=details))[1] == events(result(text))[1] == expected
    (printed,) = events(result(text, toolUseResult={"stdout": text}))
    assert isinstance(printed, Result)


def test_an_edit_and_the_usage_of_its_reply():
    given = {"file_path": "/a.py", "old_string": "a", "new_string": "b"}
    call = {"type": "tool_use", "id": "c", "name": "Edit", "input": given}
    message = {"id": "m", "model": "opus", "content": [call], "usage": {"output_tokens": 7}}
    edit, usage = events({"type": "assistant", "message": message})
    assert isinstance(edit, Edit) and (edit.id, edit.path) == ("c", "/a.py")
    assert tools.replacements(edit.name, edit.input) == [("a", "b")]
    assert isinstance(usage, Usage)
    assert (usage.reply, usage.model, counts_of(usage)[0].output) == ("m", "opus", 7)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        *((text, "") for text in ("181", "yes, go ahead", "/review 181", "! make", "?")),
        *((text, text) for text in ("/plan add a cache", "/etc/hosts broke", "修好它", "lint")),
        ("Implement the following plan:\n\n# Plan: Add a cache\n\nFirst", "Add a cache"),
    ],
)
def test_what_makes_a_title(text, expected):
    assert topic(Prompt(text)) == expected


def queue_steps(script):
    """`+a` enqueues, `-` removes, `A` is an attachment, `Ua` a user record and `R` a reply."""
    operations = {"+": "enqueue", "-": "remove", ">": "dequeue", "^": "popAll"}
    for number, (sign, *rest) in enumerate(script.split()):
        text = "".join(rest)
        record = {"uuid": str(number), "timestamp": "0" if text == "early" else f"1{number:03}"}
        if sign in operations:
            record = {"type": "queue-operation", "operation": operations[sign]} | record
            yield record | {"uuid": ""} | ({"content": text} if text else {})
        elif sign == "A":
            queued = {"type": "queued_command", "prompt": text}
            yield record | {"type": "attachment", "attachment": queued}
        else:
            yield user(text) | record | {"type": "user" if sign == "U" else "assistant"}


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        ("+a - R", "a"),
        ("+a +b - - R R", "a b"),
        ("+a - Aa R", "a"),
        ("+a - Rearly Aa R", "a"),
        ("+a - Achanged R", "changed"),
        ("+a R > Ua R", "a"),
        ("+a +b > Ua R - R", "a b"),
        ("+a ^a R +b - R", "b"),
        ("+a +b -b R", "b"),
        ("+a Ub +c - R", "b c"),
        ("+a - Ub R", "a b"),
        ("+/compact +a - R", "a"),
        ("+a R", ""),
    ],
)
def test_a_queued_prompt_counts_once_wherever_the_reading_pauses(script, expected):
    lines = list(map(line, queue_steps(script)))
    for pause in range(len(lines)):
        queue, offset, prompts = [], 0, []
        for end in (pause, len(lines)):
            file = io.BytesIO(b"".join(lines[:end]))
            reader = Reader(file, Record, offset)
            prompts += (prompt_text(r) for _, _, r in with_queued_prompts(reader, file, queue))
            offset = reader.offset
        assert " ".join(filter(None, prompts)) == expected
