import json
import shutil
import subprocess

import pytest

from tests.e2e.test_sessions import state, sweep
from tests.support.home import CCSCTL, tree, wait_for
from tests.support.transcripts import DAY, age

pytestmark = pytest.mark.real_client

BIG = b"".join(b"\tline %d of a large file\n" % number for number in range(800))
FILES = {
    "crlf": b"one\r\ntwo\r\n",
    "open-end": b"x = 1\nx = 2",
    "marked": "\ufeffsay “hi”\ngone\nend\n".encode(),
    "utf16": "\ufeffa\nb\n".encode("utf-16-le"),
    "big": BIG,
}


def tool(name, path, **given):
    """With a short path, because Claude Code takes a long prompt for a paste."""
    short = str(path).partition("/app/")[2]
    return f"[[tool {name} {json.dumps({'file_path': short, **given})}]]"


def edit(path, old, new, **more):
    return tool("Edit", path, old_string=old, new_string=new, **more)


def versions(lab, path):
    """The bytes of each version, and its fidelity."""
    found = []
    for row in lab.ccsd.json("versions", path):
        command = [CCSCTL, "versions", path, "--show", str(row["version"])]
        shown = subprocess.run(command, env=lab.ccsd.env, capture_output=True, check=True)
        found.append((shown.stdout, row["fidelity"]))
    return found


def test_versions_are_the_files_real_bytes_also_after_the_cleanup(lab):
    (folder := lab.project / "src").mkdir()
    for name, content in FILES.items():
        (folder / name).write_bytes(content)
    truth = {name: [content] for name, content in FILES.items()}
    term = lab.start()

    def note():
        for name, content in tree(folder).items():
            if truth.setdefault(name, [])[-1:] != [content]:
                truth[name].append(content)

    def say(prompt):
        before = len(lab.turns())
        term.say(prompt)
        wait_for(lambda: len(lab.turns()) >= before + 2)
        wait_for(lambda: "esc to interrupt" not in term.screen())
        note()

    say("".join(tool("Read", folder / name) for name in FILES))
    say(
        edit(folder / "crlf", "two", "2\nthree")
        + edit(folder / "open-end", "x", "y", replace_all=True)
        + edit(folder / "marked", 'say "hi"', 'say "ho"')
        + edit(folder / "utf16", "b", "c")
        + edit(folder / "big", "line 7 ", "the $& edited line 7 ")
    )
    say(tool("Write", folder / "new", content="first\r\n") + edit(folder / "marked", "gone", ""))
    say("wrong " + edit(folder / "big", "line 9 ", "a wrong line 9 "))
    term.say("/rewind", until="Rewind")
    term.choose("Up", "Enter")
    term.wait_for("Restore code and conversation")
    term.choose("Enter")
    wait_for(lambda: (folder / "big").read_bytes() == truth["big"][-2])
    note()
    term.wait_for(r"❯\swrong")
    term.keys(*["C-u"] * 5)  # one for each row of the prompt that came back
    wait_for(lambda: "wrong" not in term.screen())
    say("delegate [[agent " + edit(folder / "big", "line 70 ", "by the agent, 70 ")[2:])
    wait_for(lambda: b"by the agent" in (folder / "big").read_bytes())  # it runs in the background
    wait_for(lambda: len(lab.ccsd.json("versions", folder / "big")) == 5)
    # The subagent never read the file, so only the next prompt's backup confirms its version.
    wait_for(lambda: "task-notification" in json.dumps(lab.turns()[-1]["messages"][-2:]))
    say(tool("Read", folder / "new"))
    wait_for(lambda: lab.ccsd.json("versions", folder / "big")[-1]["exact"])
    term.exit()

    (session,) = lab.ccsd.ids("list")
    blamed = [row for row in lab.ccsd.json("blame", folder / "big") if row["session"]]
    assert [(row["line"], row["session"]) for row in blamed] == [(8, session), (71, session)]
    assert blamed[1]["prompt"].startswith("delegate") and "/agent-" in blamed[1]["position"]
    diff = lab.ccsd.run("changes", session).stdout
    assert "+\tby the agent" in diff and "a wrong" not in diff and "incomplete" not in diff
    last = tree(folder)
    shutil.rmtree(folder)
    found = {name: versions(lab, folder / name) for name in truth}
    assert {name: [data for data, _ in each] for name, each in found.items()} == truth
    assert {fidelity for _, fidelity in found.pop("big")} <= {"exact", "likely"}
    assert {fidelity for each in found.values() for _, fidelity in each} == {"exact"}

    for area in ("projects", "file-history"):
        age(lab.config / area, 40 * DAY)
    lab.ccsd.run("status", "--wait")
    sweep(lab)
    wait_for(lambda: state(lab, session) == "expired")
    assert not list(lab.config.glob("file-history/*/*"))
    assert versions(lab, folder / "crlf") == found["crlf"]
    assert lab.ccsd.json("recover", folder, "--to", "out")["not_rebuilt"] == []
    assert tree(lab.project / "out") == last


def test_a_change_by_a_command_is_never_passed_off_as_replayed(lab):
    (path := lab.project / "big").write_bytes(BIG)
    command = {"command": "sleep 0.1; sed -i 's/line 500 /sed 500 /' big"}
    steps = [
        tool("Read", path),
        edit(path, "line 7 ", "A "),
        f"[[tool Bash {json.dumps(command)}]]",
    ]
    lab.ask("".join([*steps, edit(path, "line 9 ", "B ")]))
    assert b"sed 500" in path.read_bytes()
    assert [fidelity for _, fidelity in versions(lab, path)] == ["text", "text", "guess"]
