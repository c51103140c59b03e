"""SQLite files that hold a cache, and so are made anew when they are damaged or out of date."""

from pathlib import Path
from zlib import crc32

import apsw
import msgspec

DAMAGE = (
    *(apsw.CorruptError, apsw.NotADBError, apsw.SQLError, apsw.ConstraintError),
    *(apsw.ReadOnlyError, msgspec.DecodeError, UnicodeDecodeError),
)


def connect(path: Path, schema: str, edition: str) -> apsw.Connection:
    """Creates a missing file. Raises one of DAMAGE if the file is not a cache of this `edition`."""
    path.parent.mkdir(0o700, exist_ok=True)
    path.touch(0o600)
    version = crc32(edition.encode()) % 0x7FFF_FFFF + 1  # a new file has 0
    connection = apsw.Connection(str(path))
    try:
        connection.execute("""
            PRAGMA locking_mode = EXCLUSIVE;
            PRAGMA synchronous = OFF; PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;
            PRAGMA cache_size = -1000; PRAGMA temp_store = MEMORY;
            PRAGMA journal_size_limit = 1000000;
        """).fetchall()
        if (found := connection.pragma("user_version")) == 0:
            with connection:
                connection.execute(f"{schema}; PRAGMA user_version = {version}")
        elif found != version:
            raise apsw.NotADBError("it is out of date")
    except BaseException:
        connection.close(True)
        raise
    return connection


def remove(path: Path) -> None:
    """The log first: beside a new database, an old log would do harm."""
    for suffix in ("-wal", "-journal", ""):
        path.with_name(path.name + suffix).unlink(missing_ok=True)
