"""Long runs, bounded. CCSD_TEST_KILLS=1000 makes the first one as long as it is meant to be."""

import json
import os
import random
import shutil
import threading
import time
from contextlib import suppress
from functools import partial

from ccsd.errors import CcsdError
from ccsd.protocol.changes import Archive, Restore
from ccsd.protocol.sessions import GetInfo, ListSessions
from ccsd.share.importing import Incoming
from tests.support.home import SAMPLES, tree, wait_for
from tests.support.transcripts import line

KILLS = int(os.environ.get("CCSD_TEST_KILLS", 30))
EVERY_STATE = ListSessions(states=["active", "pending", "archived", "expired", "trashed"])


def without_liveness(rows):
    return [(row.id, row.state, row.title, row.messages, row.updated_at) for row in rows]


def test_random_kills_among_writers_and_clients_lose_nothing(home, zygote):
    rng = random.Random(1)
    closed = [home.session().turn().with_every_kind_of_file() for _ in range(6)]
    files = [session.files() for session in closed]
    writing = [home.session(quiet_for=0).turn() for _ in range(3)]
    written = [bytearray(session.path.read_bytes()) for session in writing]
    for session in writing:
        home.hold(session)
    theirs, is_over = home.path / "theirs", threading.Event()
    theirs.mkdir()
    moves = []

    def write():
        while not is_over.wait(0.01):
            for session, expected in zip(writing, written, strict=True):
                record = line(session.record("user", message={"role": "user", "content": "more"}))
                session.write(record)
                expected += record

    def move(seed):
        choose = random.Random(seed).choice
        while not is_over.wait(0.002):
            id = choose(closed + writing).id
            with suppress(CcsdError):
                request = choose([Archive([id], force=True), Restore([id])])
                moves.extend(c for c in home.ask(request, start=False) if c.outcome == "archived")

    def import_sessions():
        shared = json.loads((SAMPLES / "session-share-v1.json").read_text())
        shared["tool_results"] = {"whole.txt": "whole result"}
        (home.path / "shared.json").write_text(json.dumps(shared))
        ask = partial(home.ask, start=False)
        while not is_over.wait(0.2):
            with suppress(CcsdError, OSError):
                incoming = Incoming(home.path / "shared.json")
                incoming.bring_in(ask, str(theirs), str(home.path), None, True)

    threads = [threading.Thread(target=write), threading.Thread(target=import_sessions)]
    threads += [threading.Thread(target=move, args=[seed]) for seed in range(2)]
    for thread in threads:
        thread.start()
    try:
        for number in range(KILLS):
            zygote.start(home)
            if number % 10 == 0:  # on a loaded machine, no move fits into the time below
                wait_for(partial(lambda before: len(moves) > before, len(moves)), timeout=60)
            time.sleep(rng.uniform(0, 0.4))
            home.kill()
    finally:
        is_over.set()
        for thread in threads:
            thread.join()

    zygote.start(home)
    home.ask(Restore(everything=True))
    assert [session.files() for session in closed] == files
    assert [session.path.read_bytes() for session in writing] == written
    history = home.json("log", "--limit", 1_000_000)
    moved = {entry["id"] for entry in history if entry["action"] == "archived"}
    assert moved
    assert moved.isdisjoint(session.id for session in writing)
    answer = home.ask(EVERY_STATE)
    imported = [row for row in answer if row.project == str(theirs)]
    assert len(answer) == len(closed + writing + imported)
    assert {(row.state, row.messages) for row in imported} == {("active", imported[0].messages)}
    results = tree(home.session(theirs).path.parent).values()
    assert list(results).count(b"whole result") == len(imported) == len(results) / 2
    home.stop()
    shutil.rmtree(home.data / "cache")
    assert without_liveness(home.ask(EVERY_STATE)) == without_liveness(answer)


def test_memory_and_descriptors_stay_flat_over_100_000_appends(home):
    sessions = [home.session(quiet_for=0).turn() for _ in range(20)]
    for session in sessions:
        home.hold(session)

    def append(rounds):
        for _ in range(rounds):
            for session in sessions:
                for _ in range(50):
                    session.user("one more line")
            assert home.ask(GetInfo(session.id)).messages == session.path.read_bytes().count(b"\n")
        home.settle()
        return home.daemon.memory_info().rss, home.daemon.num_fds()

    memory, descriptors = append(20)
    memory_after, descriptors_after = append(80)
    assert memory_after < memory + 12_000_000
    assert descriptors_after <= descriptors + 4
