"""The usage cache on disk. It holds counts and model names, and no conversation text.

`replies` has a row for each reply in each file. Of those with one key, exactly one is counted.
Triggers keep `totals`, the sums of the counted ones for each quarter of an hour, because every
time zone's days begin on such a quarter.
"""

from collections.abc import Collection, Mapping
from pathlib import Path
from typing import NamedTuple

import apsw
import msgspec

from ccsd import cache_files
from ccsd.claude.usage import CountedReply, Counts
from ccsd.usage.prices import Prices, Tariff

# Raise it whenever the tables, or what goes into them, change. The cache is then made anew.
FORMAT = 1

_QUARTER = 900
_FIGURES = (*Counts._fields, "cost")
_COLUMNS = ", ".join(_FIGURES)
_SUMS = ", ".join(f"sum({name})" for name in _FIGURES)


def _size(row: str) -> str:
    return " + ".join(f"{row}.{name}" for name in Counts._fields)


def _add_to_totals(row: str, sign: str) -> str:
    return f"""
        INSERT INTO totals
        SELECT {row}.at / {_QUARTER}, {row}.file, {row}.tariff, {sign}1,
            {", ".join(f"{sign}{row}.{name}" for name in _FIGURES)}
        WHERE {row}.is_counted
        ON CONFLICT DO UPDATE SET
            {", ".join(f"{name} = {name} + excluded.{name}" for name in ("replies", *_FIGURES))};"""


_SCHEMA = f"""
    CREATE TABLE tariffs (id INTEGER PRIMARY KEY, model, speed, prices BLOB);
    CREATE TABLE files (
        id INTEGER PRIMARY KEY, session, name, size, mtime_ns, offset, probe,
        UNIQUE (session, name));
    CREATE TABLE replies (
        key INTEGER, file INTEGER, at INTEGER, tariff, is_copy, is_counted, {_COLUMNS},
        PRIMARY KEY (key, file)) WITHOUT ROWID;
    CREATE INDEX replies_by_file ON replies (file, at);
    CREATE TABLE totals (
        quarter INTEGER, file INTEGER, tariff, replies, {_COLUMNS},
        PRIMARY KEY (quarter, file, tariff)) WITHOUT ROWID;
    CREATE INDEX totals_by_file ON totals (file);
    CREATE TRIGGER added AFTER INSERT ON replies BEGIN {_add_to_totals("new", "+")} END;
    CREATE TRIGGER changed AFTER UPDATE ON replies BEGIN
        {_add_to_totals("old", "-")} {_add_to_totals("new", "+")} END;
"""

# The rows come as JSON, because each statement gives up the interpreter lock and waits for it.
_ADD_REPLIES = f"""
    INSERT INTO replies SELECT
        value ->> 0, ?1, value ->> 1, value ->> 2, value ->> 3,
        NOT EXISTS (SELECT 1 FROM replies AS other WHERE other.key = value ->> 0),
        {", ".join(f"value ->> {4 + n}" for n in range(len(_FIGURES)))}
    FROM json_each(?2) WHERE true
    ON CONFLICT DO UPDATE SET
        {", ".join(f"{name} = excluded.{name}" for name in ("at", "tariff", *_FIGURES))}
    WHERE {_size("excluded")} > {_size("replies")}
"""
# The fullest one, since a copy may be cut short or zeroed; then an original; then the first read.
_CHOOSE_COUNTED = f"""
    UPDATE replies SET is_counted = NOT is_counted
    WHERE key IN (SELECT value FROM json_each(?)) AND is_counted != (file = (
        SELECT file FROM replies AS other WHERE other.key = replies.key
        ORDER BY {_size("other")} DESC, is_copy, file LIMIT 1))
"""
_SINGLE_REPLIES = f"""
    SELECT file, tariff, 1, {_COLUMNS} FROM replies
    WHERE file IN (SELECT file FROM totals WHERE quarter = {{0}} / {_QUARTER})
        AND at >= {{0}} AND at < {{1}} AND is_counted
"""
_SUMS_BETWEEN = f"""
    SELECT session, tariff, sum(replies), {_SUMS} FROM (
        SELECT file, tariff, replies, {_COLUMNS} FROM totals
        WHERE quarter >= :first / {_QUARTER} AND quarter < :last / {_QUARTER} AND replies
        UNION ALL {_SINGLE_REPLIES.format(":start", ":first")}
        UNION ALL {_SINGLE_REPLIES.format(":last", ":end")}
    ) CROSS JOIN files ON files.id = file GROUP BY session, tariff
"""


class File(NamedTuple):
    """How far a file has been read."""

    id: int
    size: int
    mtime_ns: int
    offset: int
    probe: int


# A session, the id of a tariff, the number of replies, each of Counts, and the cost.
Sum = tuple[str, int, int, int, int, int, int, int, int, int]


class Database:
    """Not thread-safe. `edition` is that of the prices."""

    def __init__(self, path: Path, edition: str) -> None:
        self.tariffs: dict[int, Tariff] = {}
        self.prices: dict[int, Prices | None] = {}  # of the tariffs that have been looked up
        self._connection = cache_files.connect(path, _SCHEMA, f"{FORMAT} {edition}")
        try:
            for number, model, speed, prices in self._connection.execute("SELECT * FROM tariffs"):
                self.tariffs[number] = Tariff(model, speed)
                if prices is not None:
                    self.prices[number] = msgspec.json.decode(prices, type=Prices | None)
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        self._connection.close(True)

    def transaction(self) -> apsw.Connection:
        """For `with`. After an error in it, this object is out of step with the file."""
        return self._connection

    def sessions(self) -> set[str]:
        return {each for (each,) in self._connection.execute("SELECT DISTINCT session FROM files")}

    def files(self, session_id: str) -> dict[str, File]:
        query = "SELECT name, id, size, mtime_ns, offset, probe FROM files WHERE session = ?"
        return {name: File(*rest) for name, *rest in self._connection.execute(query, [session_id])}

    def add_file(self, session_id: str, name: str) -> File:
        query = "INSERT INTO files VALUES (NULL, ?, ?, -1, 0, 0, 0)"
        self._connection.execute(query, [session_id, name])
        return File(self._connection.last_insert_rowid(), -1, 0, 0, 0)

    def remove_file(self, file: File) -> None:
        self.remove_replies(file)
        self._connection.execute("DELETE FROM files WHERE id = ?", [file.id])

    def remove_replies(self, file: File) -> None:
        execute = self._connection.execute
        removed = execute("DELETE FROM replies WHERE file = ? RETURNING key", [file.id])
        self._choose_counted([key for (key,) in removed])
        execute("DELETE FROM totals WHERE file = ?", [file.id])

    def add_replies(self, file: File, replies: Mapping[int, CountedReply]) -> None:
        """Also records how far `file` has now been read."""
        numbers = {tariff: number for number, tariff in self.tariffs.items()}
        rows = []
        for key, (at, model, speed, counts, is_copy) in replies.items():
            if (tariff := Tariff(model, speed)) not in numbers:
                numbers[tariff] = self._add_tariff(tariff)
            prices = self.prices.get(number := numbers[tariff])
            cost = prices.cost(at, counts) if prices else 0
            rows.append((key - (1 << 63), at, number, is_copy, *counts, cost))
        if rows:
            self._connection.execute(_ADD_REPLIES, [file.id, _json(rows)])
            self._choose_counted([row[0] for row in rows])
        query = "UPDATE files SET size = ?2, mtime_ns = ?3, offset = ?4, probe = ?5 WHERE id = ?1"
        self._connection.execute(query, file)

    def _add_tariff(self, tariff: Tariff) -> int:
        self._connection.execute("INSERT INTO tariffs VALUES (NULL, ?, ?, NULL)", tariff)
        self.tariffs[number := self._connection.last_insert_rowid()] = tariff
        return number

    def _choose_counted(self, keys: list[int]) -> None:
        self._connection.execute(_CHOOSE_COUNTED, [_json(keys)])

    def set_prices(self, number: int, prices: Prices | None) -> None:
        """Also gives a cost to the replies that were added before."""
        execute = self._connection.execute
        execute("UPDATE tariffs SET prices = ? WHERE id = ?", [msgspec.json.encode(prices), number])
        self.prices[number] = prices
        if prices:

            def cost(at: int, *counts: int) -> int:
                return prices.cost(at, Counts(*counts))

            self._connection.create_scalar_function("cost_of", cost)  # type: ignore[arg-type]
            counts = ", ".join(Counts._fields)
            execute(f"UPDATE replies SET cost = cost_of(at, {counts}) WHERE tariff = ?", [number])

    def first_use(self, start: int) -> int | None:
        """A moment from `start` on, less than a quarter before the next counted reply."""
        query = "SELECT quarter FROM totals WHERE quarter >= ? AND replies ORDER BY 1 LIMIT 1"
        found = self._connection.execute(query, [start // _QUARTER]).get
        return None if found is None else max(found * _QUARTER, start)

    def sums_between(self, start: int, end: int) -> list[Sum]:
        """Whole quarters come from `totals`, and the rest at both ends from `replies`."""
        first = min(start + -start % _QUARTER, end)
        last = max(end - end % _QUARTER, first)
        bounds = {"start": start, "first": first, "last": last, "end": end}
        return list(self._connection.execute(_SUMS_BETWEEN, bounds))

    def sums_of(self, session_ids: Collection[str]) -> list[Sum]:
        query = f"""
            SELECT session, tariff, sum(replies), {_SUMS}
            FROM files CROSS JOIN totals ON file = files.id
            WHERE session IN (SELECT value FROM json_each(?)) AND replies GROUP BY session, tariff
        """
        return list(self._connection.execute(query, [_json(session_ids)]))


def _json(value: object) -> str:
    return msgspec.json.encode(value).decode()
