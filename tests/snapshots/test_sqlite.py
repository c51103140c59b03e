import signal
import subprocess
import sys
from datetime import UTC, datetime

import pytest

from ccsd.errors import CcsdError
from ccsd.protocol.snapshots import NewItem
from ccsd.snapshots import sqlite_store
from ccsd.snapshots.drafts import drafts_from
from tests.snapshots.ctx_save import query, write_database

KILLED_WRITER = """
import os, sqlite3, sys
db = sqlite3.connect(sys.argv[1])
db.execute("PRAGMA cache_size = 1")
db.executemany("INSERT INTO context_saves (content) VALUES (?)", [("x" * 4000,)] * 200)
os.kill(os.getpid(), 9)
"""


@pytest.fixture
def store(tmp_path):
    path = write_database(tmp_path / "context.db", [{"content": "kept"}])
    return sqlite_store.SqliteStore(str(path), str(tmp_path))


def contents_of(store):
    return [item.content for saved in store.read().snapshots for item in saved.draft.items]


def test_a_killed_save_leaves_the_rest_readable(store, tmp_path):
    done = subprocess.run([sys.executable, "-c", KILLED_WRITER, store.path])
    assert done.returncode == -signal.SIGKILL and (tmp_path / "context.db-journal").exists()
    assert contents_of(store) == ["kept"] and not store.read().problems


def test_an_odd_row_does_not_cost_the_others(store, tmp_path):
    rows = [{"content": "x", "created_at": "soon"}, {"content": b"caf\xe9", "session_id": None}]
    write_database(tmp_path / "context.db", rows)
    assert contents_of(store) == ["kept", "caf\ufffd"]
    assert "row 2 of" in store.read().problems[0]


def test_an_endless_trigger_fails_the_save_and_changes_nothing(store, monkeypatch):
    monkeypatch.setattr(sqlite_store, "_LONGEST_TRANSACTION", 0.2)
    endless = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i FROM n) SELECT count(*) FROM n"
    query(
        store.path, f"CREATE TRIGGER t AFTER INSERT ON context_saves BEGIN SELECT ({endless}); END"
    )
    with pytest.raises(CcsdError, match="cannot change"):
        store.add(drafts_from([NewItem("new")], None, datetime.now(UTC)))
    assert contents_of(store) == ["kept"]
