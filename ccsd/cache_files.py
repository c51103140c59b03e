"""SQLite files that hold a cache, and so are made anew when they are damaged or out of date."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from zlib import crc32

import apsw
import msgspec

from ccsd import files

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


def files_of(path: Path) -> list[Path]:
    """The log first: beside a new database, an old log would do harm."""
    return [path.with_name(path.name + suffix) for suffix in ("-wal", "-shm", "-journal", "")]


def remove(path: Path) -> None:
    """An open connection goes on working. Close it before a new database takes the name."""
    for file in files_of(path):
        file.unlink(missing_ok=True)


@contextmanager
def rewritten(connection: apsw.Connection, path: Path) -> Iterator[None]:
    """Puts a copy without any deleted bytes at `path`. The block closes every connection."""
    partial = path.with_name(f".{path.name}{files.PARTIAL}")
    files.make_folder(path.parent)
    try:
        connection.execute("VACUUM INTO ?", (str(partial),))
        with closing(apsw.Connection(str(partial))) as copy:
            copy.pragma("journal_mode", "WAL")
        yield
        partial.replace(path)
    finally:
        remove(partial)
