"""Bulk indexing, and an index that is damaged, killed or out of room."""

import random
import shutil
import signal
import time
from contextlib import closing, suppress
from pathlib import Path

import apsw
import psutil
import pytest

from ccsctl.daemon_process import daemon_command, is_locked
from ccsd.claude.reader import LINE_LIMIT
from ccsd.protocol.changes import Delete
from ccsd.protocol.control import GetStatus
from ccsd.protocol.sessions import GetInfo
from ccsd.search import snippets
from tests.support.home import wait_for
from tests.support.mounts import start_with_mounts
from tests.support.transcripts import line


def index_of(home):
    return home.data / "cache" / "search.db"


def remove(path):
    shutil.rmtree(path.parent)


def overwrite(path):
    for each in path.parent.glob("search.db*"):
        if not each.name.endswith("-shm"):
            with each.open("r+b") as file:
                file.write(random.Random(1).randbytes(each.stat().st_size))


def scribble(path):
    with closing(apsw.Connection(str(path))) as index:
        index.execute("UPDATE talk_data SET block = x'ffffffffffffffff' WHERE id > 10")


def outdate(path):
    with closing(apsw.Connection(str(path))) as index:
        index.execute("DELETE FROM rows; PRAGMA user_version = 0")


@pytest.mark.parametrize(
    ("damage", "is_running"),
    [*((d, r) for d in (remove, overwrite, scribble) for r in (False, True)), (outdate, False)],
)
def test_a_damaged_index_is_rebuilt_by_itself(home, damage, is_running):
    session = home.session().turn("walrus")
    assert home.found("walrus") == [session.id]
    if not is_running:
        home.stop()
    damage(index_of(home))
    session.turn("badger")
    for _ in range(2):
        matches = home.find("walrus badger")
        assert [len(match.hits) for match in matches.sessions] == [2]
        assert not matches.incomplete
        home.stop()


def fill(home, count=12):
    """Enough that a child process indexes it, in several batches."""
    home.configure("[keep]\nenabled = false")
    home.stop()
    output = " ".join(f"w{n}" for n in range(3000))
    sessions = [home.session().turn(f"prompt{number}") for number in range(count)]
    for number, session in enumerate(sessions):
        block = {"type": "tool_result", "content": output}
        record = session.record("user", message={"content": [block]}, toolUseResult=output * 4)
        session.write(line(record) * 80).tool("Bash", {}, f"last{number}")
    return sessions


def frozen_indexer(home):
    """The child, stopped at a moment when it has stored some rows and has more to do."""

    def indexers():
        with suppress(psutil.Error):
            return [
                p for p in home.daemon.children() if "ccsd.search.indexer_process" in p.cmdline()
            ]

    def has_begun():
        """It runs only in short steps, or on a busy machine it could finish unseen."""
        child.resume()
        time.sleep(0.01)
        child.suspend()
        return home.found("prompt0")

    home.spawn(*daemon_command())
    wait_for(lambda: Path(home.locations.socket).exists() and is_locked(home.locations))
    (child,) = wait_for(indexers)
    wait_for(has_begun, timeout=60)
    return child


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_the_first_indexing_says_so_and_goes_on_after_kills(home):
    sessions = fill(home)
    child = frozen_indexer(home)
    try:
        assert "Still indexing" in home.run("search", "prompt0").stderr
        (progress,) = home.ask(GetStatus()).unfinished
        assert progress.name == "search index" and 0 < progress.done < progress.total
        assert home.locations.lock not in [file.path for file in child.open_files()]
        home.kill()
        assert not is_locked(home.locations)
    finally:
        child.resume()
    wait_for(lambda: has_ended(child))

    frozen_indexer(home).send_signal(signal.SIGKILL)
    assert home.json("status", "--wait")["index"]["is_current"]
    for number, session in enumerate(sessions):
        assert home.found(f"prompt{number} last{number} w2999") == [session.id]
    assert home.run("search", "prompt0").stderr == ""
    assert "made anew" not in (home.data / "daemon.log").read_text()
    wait_for(lambda: not home.daemon.children())


def test_huge_lines_give_bounded_snippets_and_leave_the_daemon_small(home):
    session = home.session().turn()
    home.hold(session)
    home.find("hello")
    session.tool("Bash", {}, "some output " * 4_000_000 + "walrus")
    (hit,) = home.find("walrus").sessions[0].hits
    assert hit.snippet.endswith("output walrus") and len(hit.snippet) <= snippets.LENGTH + 2
    session.user("badger " + "x" * LINE_LIMIT).user("narwhal")
    assert (home.found("badger"), home.found("narwhal")) == ([], [session.id])
    assert home.ask(GetInfo(session.id)).damage.oversized_lines == 1
    assert home.daemon.memory_info().rss < 100_000_000


def test_a_full_disk_is_named_and_search_and_delete_still_work(home):
    home.stop()
    shutil.rmtree(home.data / "cache", ignore_errors=True)
    session, doomed = home.session().turn("walrus"), home.session().turn("zzq")
    root = start_with_mounts(home, small=home.data / "cache")
    cache = root / (home.data / "cache").relative_to("/")
    assert home.found("walrus") == [session.id]
    with pytest.raises(OSError, match="No space"):
        (cache / "filler").write_bytes(bytes(5 << 20))
    session.turn("badger")
    done = home.run("search", "walrus")
    assert session.id[:8] in done.stdout and "the disk is full" in done.stderr
    assert "the disk is full" in home.run("status", "--wait").stdout
    (cache / "filler").unlink()
    assert home.run("search", "badger").stderr == ""
    assert home.ask(GetStatus()).index.problems == []

    with (cache / "filler").open("wb") as filler:
        filler.write(bytes(shutil.disk_usage(cache).free - 20_000))
    home.ask(Delete([doomed.id], force=True))
    assert not any(b"zzq" in path.read_bytes() for path in cache.iterdir())
    (cache / "filler").unlink()
    assert home.found("badger") == [session.id]
