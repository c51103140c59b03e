"""Writing a session to one file: resumable JSON, or Markdown or HTML to read."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from itertools import count
from pathlib import Path

import msgspec

from ccsd import files
from ccsd.errors import CcsdError
from ccsd.locations import Locations
from ccsd.protocol.sharing import Format, ShareSource
from ccsd.share.format import LARGEST_FILE
from ccsd.share.outgoing import Outgoing
from ccsd.share.writing import as_json, as_page

_LONGEST_SLUG = 40


@dataclass(frozen=True)
class ExportOptions:
    format: Format = "json"
    output: Path | None = None  # a file, or a folder that exists
    include_thinking: bool = False
    include_images: bool = False
    sanitize: bool = True
    overwrite: bool = False
    dry_run: bool = False


class ExportReport(msgspec.Struct):
    id: str
    title: str
    path: str
    format: Format
    bytes: int
    messages: int
    subagents: int
    sanitized: bool
    dry_run: bool
    redacted: dict[str, int]
    left_out: dict[str, int]


def export_session(
    source: ShareSource, locations: Locations, options: ExportOptions
) -> ExportReport:
    """Never call it in the daemon, which would keep the scanner's memory."""
    output = options.output or Path(locations.user_home, "session-shares")
    is_folder = options.output is None or output.is_dir()
    if not is_folder and os.path.lexists(output):
        if not options.overwrite:
            raise CcsdError(f"{output} exists; pass --overwrite to replace it", "refused")
        if not output.is_file() or output.resolve().is_relative_to(locations.claude_home):
            raise CcsdError(f"{output} is not a file that an export may replace", "refused")
    session = Outgoing(
        source,
        locations if options.sanitize else None,
        thinking=options.include_thinking,
        images=options.include_images,
    )
    path = _free_name(output, session.title, options.format) if is_folder else output
    is_json = options.format == "json"
    pieces = _importable(as_json(session)) if is_json else as_page(session, options.format)
    if options.dry_run:
        size = sum(map(len, pieces))
    else:
        with files.atomic_write(path, replace=options.overwrite and not is_folder) as file:
            size = sum(map(file.write, pieces))
    return ExportReport(
        source.id,
        session.title,
        str(path),
        options.format,
        size,
        session.written["user"] + session.written["assistant"],
        len(session.gathered.subagents),
        options.sanitize,
        options.dry_run,
        dict(session.redacted.most_common()),
        dict(session.left_out.most_common()),
    )


def _importable(pieces: Iterator[bytes]) -> Iterator[bytes]:
    size = 0
    for piece in pieces:
        if (size := size + len(piece)) > LARGEST_FILE:
            limit = f"{LARGEST_FILE >> 20} MiB"
            raise CcsdError(f"the file would pass the {limit} that `import` reads", "refused")
        yield piece


def _free_name(folder: Path, title: str, extension: str) -> Path:
    slug = "-".join(re.findall(r"[^\W_]+", title.lower()))[:_LONGEST_SLUG].rstrip("-")
    stem = f"session-{date.today()}-{slug or 'untitled'}"
    paths = (folder / f"{stem}{f'-{n}' * (n > 1)}.{extension}" for n in count(1))
    return next(path for path in paths if not os.path.lexists(path))
