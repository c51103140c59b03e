"""Carrying one file from one place to another, in steps that are safe to repeat."""

import os
from pathlib import Path
from typing import Literal

import msgspec

from ccsd import files


class FileMove(msgspec.Struct):
    source: str
    target: str
    kind: Literal["file", "link", "folder"] = "file"
    stays: bool = False  # another session points to the source, so it is copied
    existed: bool = False  # the target was there before, so undoing leaves it

    @classmethod
    def plan(cls, source: Path, target: Path, follow_link: bool, stays: bool = False) -> "FileMove":
        step = cls(str(source), str(target), "file", stays, os.path.lexists(target))
        if source.is_symlink() and not (follow_link and source.is_file()):
            step.kind = "link"
        elif source.is_dir():
            step.kind = "folder"
        return step

    def reversed(self) -> "FileMove":
        return FileMove(self.target, self.source, self.kind, stays=self.existed, existed=self.stays)

    def _is_one_entry(self) -> bool:
        """Through a linked folder both paths can name one file, which must not be dropped."""
        source, target = Path(self.source), Path(self.target)
        is_namesake = source.name == target.name and target.parent.is_dir()
        return is_namesake and source.parent.samefile(target.parent)

    def has_arrived(self) -> bool:
        """Whether the target holds everything that the source does."""
        source, target = Path(self.source), Path(self.target)
        if not os.path.lexists(target):
            return False
        if not os.path.lexists(source) or self._is_one_entry():
            return True
        if self.kind == "link":
            return target.is_symlink() and os.readlink(target) == os.readlink(source)
        if self.kind == "folder":
            return target.is_dir()
        # A link to the source would die with it.
        is_its_own = not target.is_symlink() or target.resolve() != source.resolve()
        return is_its_own and target.is_file() and files.holds(target, source)

    def place(self) -> None:
        """Make the target, unless something is there. The caller syncs its folder."""
        source, target = Path(self.source), Path(self.target)
        if os.path.lexists(target) or not os.path.lexists(source):
            return
        files.make_folder(target.parent)
        if self.kind == "link":
            target.symlink_to(os.readlink(source))
        elif self.kind == "folder":
            target.mkdir(0o700)
        elif self.stays or source.is_symlink() or not _link(source, target):
            files.copy_file(source, target, replace=False)

    def drop(self) -> bool:
        """Remove the source if the target holds it. False if it had to be left."""
        if self.stays or not os.path.lexists(self.source) or self._is_one_entry():
            return True
        if not self.has_arrived():
            return False
        if self.kind != "folder":
            os.unlink(self.source)
        elif not os.listdir(self.source):
            os.rmdir(self.source)
        return True


def _link(source: Path, target: Path) -> bool:
    """Unlike a rename, a hard link never overwrites, and leaves the source until all is placed."""
    files.sync(source)  # Claude Code does not, and a power cut would leave an empty target
    try:
        os.link(source, target)
    except OSError as error:
        if error.errno not in files.NO_HARD_LINK:
            raise
        return False
    return True
