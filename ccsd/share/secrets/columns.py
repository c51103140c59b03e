"""Secrets in a table, under a heading with a telling name."""

import re
from collections.abc import Iterator

from ccsd.share.secrets import values
from ccsd.share.secrets.names import STEMS, Meaning, meaning_of
from ccsd.share.secrets.patterns import lazy
from ccsd.share.secrets.text import Found, Source, Text, found_at

# What stands between two cells: in SQL shells and Markdown, TSV, CSV, and aligned output.
_DIVIDERS = [lazy(each) for each in (r"[|│┃]", "\t", ",", ";", r"(?<=\S) {2,}")]
_HEADINGS = lazy(r"""[\w |│┃\t,;"'`*().#-]{3,400}""")
_HEADING = lazy(r"[A-Za-z_#][\w.-]*(?: \w+){0,2}(?: ?\([\w ]+\))?|")
_RULER = lazy(r"[\W_]+")
_PADDING = " \t\"'`*"
_INSERT = lazy(r"(?i)\(([\w\s,`\"]{3,1000})\)\s*values\s*(\((?:'[^'\0]*+'|[^'\0;]++)*)")
_SQL_VALUE = lazy(r"'([^']*)'|\w+\([^()]*\)|[^\s,()']+")


def in_columns(text: Text) -> Iterator[Found]:
    data, read = text.data, 0
    for start, end in text.lines(STEMS) if text.source is not Source.CODE else ():
        if start >= read and _HEADINGS.fullmatch(data, start, end):
            for divider in _DIVIDERS:
                headings = [cell.strip(_PADDING) for cell in divider.split(data[start:end])]
                is_alone = len(headings) == 1 and data[end + 1 : end + 4] == "---"
                is_list = data[end - 1] == "," or ", " in data[start:end]  # as in code
                is_table = is_alone or (len(list(filter(None, headings))) > 1 and not is_list)
                if is_table and all(map(_HEADING.fullmatch, headings)):
                    meanings = list(map(meaning_of, headings))
                    for read, cells in _rows(data, end + 1, divider, len(headings), any(meanings)):
                        yield from _in_row(data, read, zip(meanings, cells, strict=True))
                    break


def in_inserts(text: Text) -> Iterator[Found]:
    read = 0
    for offset in text.offsets("insert into"):
        if offset >= read and (start := text.data.find("(", offset, offset + 100)) > 0:
            if match := _INSERT.match(text.data, start):
                read = match.end()
                meanings = [meaning_of(name) for name in match[1].split(",")]
                for place, cell in enumerate(_SQL_VALUE.finditer(text.data, *match.span(2))):
                    meaning = meanings[place % len(meanings)]
                    if meaning and cell[1] and _is_secret(meaning, cell[1]):
                        yield found_at(meaning.kind, text.data, cell.start(1), cell[1])


def in_dumps(text: Text) -> Iterator[Found]:
    """pg_dump lists the columns, and then the rows with tabs."""
    for start, end in text.lines(" from stdin;"):
        names = text.data[start:end].partition("(")[2].partition(")")[0].split(",")
        meanings = list(map(meaning_of, names))
        for row, cells in _rows(text.data, end + 1, lazy("\t"), len(names), any(meanings)):
            yield from _in_row(text.data, row, zip(meanings, cells, strict=True))


def _rows(
    data: str, start: int, divider: re.Pattern[str], width: int, is_wanted: bool
) -> Iterator[tuple[int, list[str]]]:
    """The start and the cells of each line from `start` on, for as long as they fit the table."""
    while is_wanted and (end := data.find("\n", start)) > start and data[start] != "\0":
        if not _RULER.fullmatch(data, start, end):
            cells = divider.split(data[start:end])
            if divider.pattern == "\t" and len(cells) == width - 1 > 1:
                cells.insert(0, "")  # an id, which `plain` took for a line number
            if len(cells) != width:
                return
            yield start, cells
        start = end + 1


def _in_row(data: str, start: int, cells: Iterator[tuple[Meaning | None, str]]) -> Iterator[Found]:
    for meaning, cell in cells:
        start = data.index(cell, start)
        value = cell.strip().strip("\"'`")
        if meaning and _is_secret(meaning, value):
            yield found_at(meaning.kind, data, start + cell.index(value), value)
        start += len(cell)


def _is_secret(meaning: Meaning, value: str) -> bool:
    if meaning.kind != "password" or not meaning.is_chosen:
        return values.looks_like_password(value)
    return not (values.is_placeholder(value) or values.is_code(value) or value.count(" ") > 5)
