"""init, join and leave, and each kind of target."""

import re
import shutil
import socket
import subprocess
from pathlib import Path

import pytest

from ccsd.sync.settings import SyncSettings
from tests.support.home import holding, tree, wait_for
from tests.support.machines import find_rclone, history, put_on_path, sync

RECORDING = """
echo "$@" >> "$HOME/arguments"
if [ -e "$HOME/requests" ]; then exec "$RCLONE" "$@" -vv --dump headers 2>> "$HOME/requests"; fi
"""


def _requests_when_idle(home):
    sync(home)
    (log := home.path / "requests").touch()
    sync(home)
    count = log.read_text().count("HTTP REQUEST")
    log.unlink()
    return count


def _free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def _is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def _serve(home, rclone, kind, folder):
    """Returns the server's process, and the lines of rclone.conf that lead to it."""
    port, secret = _free_port(), f"secret-{folder.stat().st_ino}"
    if kind == "s3":
        if (
            subprocess.run([rclone, "serve", "s3", "--help"], capture_output=True).stdout.count(
                b"--auth-key"
            )
            == 0
        ):
            pytest.skip("this rclone cannot serve S3; see docs/development.md")
        options = ["--auth-key", f"tester,{secret}"]
        config = f"provider = Other\nendpoint = http://127.0.0.1:{port}\n"
        config += f"access_key_id = tester\nsecret_access_key = {secret}\n"
    else:
        options = ["--user", "me", "--pass", secret]
        obscured = subprocess.check_output([rclone, "obscure", secret], text=True)
        config = f"host = 127.0.0.1\nport = {port}\nuser = me\npass = {obscured}"
    server = home.spawn(
        rclone, "serve", kind, folder, "--addr", f"127.0.0.1:{port}", "-q", *options
    )
    wait_for(lambda: _is_listening(port))
    return server, f"[far]\ntype = {kind}\n{config}"


@pytest.mark.parametrize("kind", ["folder", "folder with an old rclone", "sftp", "s3"])
def test_a_session_goes_there_and_back_and_is_deleted(kind, make_home, tmp_path):
    rclone = find_rclone("CCSD_TEST_OLD_RCLONE" if "old" in kind else "CCSD_TEST_RCLONE")
    laptop, desk, target = make_home(), make_home(), tmp_path / "my backup, 備份"
    server = None
    if kind in ("sftp", "s3"):
        (server, config), target = _serve(laptop, rclone, kind, tmp_path), "far:bucket/ccsd"
        for home in (laptop, desk):
            (home.path / ".config/rclone").mkdir(parents=True, exist_ok=True)
            (home.path / ".config/rclone/rclone.conf").write_text(config)
    for home in (laptop, desk):
        put_on_path(home, rclone, RECORDING)
    long = laptop.path / ("very-long-" * 22)
    session = laptop.session(long).turn("pelican").with_every_kind_of_file()

    key = laptop.json("sync", "init", target, "--name", "laptop")["key"]
    laptop.run("sync", "now")
    desk.run("sync", "join", target, "--name", "desk", input=f"\ufeff {key.upper()}\r\n")
    assert "laptop: synced just now, 1 session in the backup" in desk.run("sync", "now").stdout
    (row,) = desk.json("search", "pelican")
    assert (row["id"], row["state"], row["machine"]) == (session.id, "remote", "laptop")

    stored = tree(tmp_path)
    for secret in ("pelican", session.id[:8], "very-long", "laptop", key):
        assert not any(secret in name or secret.encode() in b for name, b in stored.items())
    for home in (laptop, desk):
        assert holding(home.path, key.encode()) == [
            str((home.data / "sync/key").relative_to(home.path))
        ]
        assert (home.data / "sync/key").stat().st_mode & 0o077 == 0

    assert not sync(laptop, check=True).troubles and tree(tmp_path) == stored
    laptop.run("delete", session.id, "--yes")
    sync(laptop, desk)
    assert history(desk) == []
    assert len(tree(tmp_path)) <= 5  # the marker, and two indexes for each machine
    if kind == "s3":
        few = _requests_when_idle(laptop)
        for _ in range(20):
            laptop.session().turn()
        assert 0 < few == _requests_when_idle(laptop)
    if server:
        server.kill()
        assert "cannot use far:bucket/ccsd" in desk.run("sync", "now", code=1).stderr


def test_a_mistake_gets_a_clear_error_and_changes_nothing(machines, home, tmp_path):
    def refusal(*arguments, input=machines.key):
        message = home.run("sync", *arguments, input=input or "", code=1).stderr
        assert not (home.data / "sync").exists() and machines.files() == before
        return message

    sync(machines.add("laptop"))
    before, target, key = machines.files(), machines.target, machines.key
    path, home.env["PATH"] = home.env["PATH"], str(tmp_path)
    assert "needs rclone" in refusal("init", tmp_path / "other")
    home.env["PATH"] = path
    put_on_path(home, machines.rclone)
    assert "does not fit" in refusal("join", target, input=key[::-1])
    assert "not a key" in refusal("join", target, input=key[1:])
    assert "no backup in" in refusal("join", tmp_path / "empty", input=key)
    assert "holds a backup already" in refusal("init", target)
    assert "is it connected" in refusal("init", tmp_path / "unplugged" / "ccsd")
    assert "cannot use nowhere:x" in refusal("init", "nowhere:x")
    assert "not set up" in refusal("now")
    (target / "ccsd-sync.json").write_text('{"format": 2}')
    before = machines.files()
    assert "upgrade ccsd" in refusal("join", target, input=key)
    assert not (tmp_path / "empty").exists() and not (tmp_path / "other").exists()


def test_a_password_in_the_target_is_never_shown():
    def shown(target):
        return SyncSettings(target=target, name="", rclone="", env={}).shown_target

    assert shown(":s3,endpoint='http://a:1',secret_access_key=b:bucket/x") == ":s3:bucket/x"
    assert [shown(each) for each in ("nas:a,b", "/mnt/a,b:c")] == ["nas:a,b", "/mnt/a,b:c"]


def test_leaving_keeps_the_backup_and_carries_the_last_deletion(machines, pair):
    laptop, desk = pair
    laptop.session().turn("pelican")
    doomed = desk.session().turn("heron")
    desk.session().turn("stork")
    sync(laptop, desk)
    machines.target.rename(away := machines.target.with_name("away"))
    desk.run("delete", doomed.id, "--yes")
    assert "still in the backup" in desk.run("sync", "leave", code=1).stderr
    away.rename(machines.target)
    desk.run("sync", "leave")
    assert history(desk) == [["stork"]] and not (desk.data / "sync").exists()
    assert holding(desk.data, b"pelican") == []
    sync(laptop)
    assert history(laptop) == [["pelican"], ["stork"]]


def test_uninstall_leaves_the_key_and_says_so(pair):
    laptop, desk = pair
    laptop.session().turn()
    sync(laptop, desk)
    data = desk.data
    assert "its key in" in desk.run("uninstall").stdout
    assert (data / "sync/key").exists() and not (data / "sync/machines").exists()


def test_the_manuals_recipe_needs_only_rclone_and_zstd(machines, home):
    if not shutil.which("zstd"):
        pytest.skip("needs zstd")
    laptop = machines.add("laptop")
    session = laptop.session().turn("first").subagent()
    sync(laptop)
    session.turn("second")
    sync(laptop)
    manual = (Path(__file__).parents[2] / "docs/sync.md").read_text()
    recipe = re.search(r"without ccsd.*?```sh\n(.*?)```", manual, re.S)[1]
    put_on_path(home, machines.rclone)
    env = home.env | {"TARGET": str(machines.target), "ID": session.id}
    done = subprocess.run(
        ["bash", "-ec", recipe], env=env, cwd=home.path, input=machines.key + "\n", text=True,
        capture_output=True, check=True,
    )  # fmt: skip
    assert session.id in done.stdout and str(laptop.project) in done.stdout
    assert (home.path / f"{session.id}.jsonl").read_bytes() == session.path.read_bytes()
