import secrets

from tests.support.editing import Editor, commit, git


def test_the_model_gets_prompts_and_positions_but_no_secret_and_no_line(home, call):
    token = f"ghp_{secrets.token_hex(18)}"
    git(home.project, "init", "-q")
    session = Editor.start(home, f"add the retry, the token is {token}")
    session.put("up.py", "retry_three_times = True\nwait_between_them = 2\n")
    commit(home.project)
    position = home.json("blame", "up.py")[0]["position"]
    by_file, by_commit = call("blame", file="up.py")["text"], call("blame", commit="HEAD")["text"]
    for text in (by_file, by_commit):
        assert "add the retry" in text and position in text
        assert token not in text and "retry_three_times" not in text
    assert "lines 1-2" in by_file
    assert call("blame", file="up.py:9")["failed"] and call("blame")["failed"]
