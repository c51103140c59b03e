"""`.ctx-save/sessions/`: one Markdown file for each snapshot."""

import itertools
import os
import re
import stat
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from pathlib import Path

from ccsd import files
from ccsd.errors import CcsdError
from ccsd.snapshots import markdown
from ccsd.snapshots.drafts import LARGEST_SNAPSHOT, Draft
from ccsd.snapshots.store import Contents, Saved, cache, unreadable

_TIME_IN_NAME = "%Y-%m-%d_%H%M"
_SLUG_LENGTH = 40
_TOO_LARGE = f"a snapshot holds at most {LARGEST_SNAPSHOT >> 20} MiB"


@dataclass
class MarkdownStore:
    folder: str
    project: str

    def read(self) -> Contents:
        contents = Contents()
        try:
            with os.scandir(self.folder) as entries:
                for entry in entries:
                    if entry.name.lower().endswith(".md") and not entry.name.startswith("."):
                        contents.extend(self._read_entry(entry))
        except FileNotFoundError:
            pass
        except OSError as error:
            contents.extend(unreadable(self.folder, error.strerror or str(error)))
        return contents

    def _read_entry(self, entry: "os.DirEntry[str]") -> Contents:
        try:
            status = entry.stat(follow_symlinks=False)
            return cache.read(entry.path, [status], partial(self._load, entry.path, status))
        except FileNotFoundError:
            return Contents()
        except OSError as error:
            return unreadable(entry.path, error.strerror or str(error))

    def _load(self, path: str, status: os.stat_result) -> Contents:
        if not stat.S_ISREG(status.st_mode):
            return unreadable(path, "it is no plain file, and links are not followed")
        if status.st_size > LARGEST_SNAPSHOT:
            return unreadable(path, _TOO_LARGE)
        modified = datetime.fromtimestamp(int(status.st_mtime)).astimezone()
        try:
            draft = markdown.parse(Path(path).read_text("utf-8-sig"), _named_time(path), modified)
        except UnicodeDecodeError:
            return unreadable(path, "it is not UTF-8 text; save it as UTF-8")
        except ValueError as error:
            return unreadable(path, str(error))
        return Contents([Saved(draft, "markdown", path, self.project, "", status.st_mtime_ns)])

    def add(self, drafts: list[Draft]) -> list[Saved]:
        texts = [markdown.render(draft, self.project).encode() for draft in drafts]
        if any(len(text) > LARGEST_SNAPSHOT for text in texts):
            raise CcsdError(f"{_TOO_LARGE}; nothing was saved", "bad_request")
        return [self._write(draft, text) for draft, text in zip(drafts, texts, strict=True)]

    def _write(self, draft: Draft, text: bytes) -> Saved:
        slug = re.sub(r"\W+", "-", draft.title[:_SLUG_LENGTH].lower()).strip("-") or "snapshot"
        stem = f"{self.folder}/{draft.created_at:{_TIME_IN_NAME}}-{slug}"
        for number in itertools.count(1):
            path = f"{stem}.md" if number == 1 else f"{stem}-{number}.md"
            if not os.path.lexists(path):
                with suppress(FileExistsError):
                    files.write_file(Path(path), text, replace=False)
                    break
        return Saved(draft, "markdown", path, self.project)

    def remove(self, ids: Collection[str]) -> None:
        for saved in self.read().snapshots:
            if saved.id in ids:
                Path(saved.path).unlink(missing_ok=True)


def _named_time(path: str) -> datetime | None:
    start = os.path.basename(path)[: len("YYYY-MM-DD_HHmm")]
    return markdown.time_from(f"{start[:13]}:{start[13:]}")
