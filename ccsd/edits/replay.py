"""Going through a file's steps in order, to learn what it held after each."""

from codecs import BOM_UTF8, BOM_UTF16_LE
from collections.abc import Iterator
from typing import NamedTuple

import msgspec

from ccsd.claude.file_records import FileEdit
from ccsd.edits import contents
from ccsd.edits.scanning import StepKind
from ccsd.edits.steps import Found, Steps
from ccsd.protocol.edits import FIDELITIES, Fidelity, Origin

_REDACTED = "[REDACTED]"  # what an export leaves of a secret
_UNDECODED = "\ufffd"  # what a transcript has for a byte that is not UTF-8


class Content(NamedTuple):
    data: bytes
    text: str  # as a transcript would hold it
    fidelity: Fidelity

    @classmethod
    def of(cls, data: bytes, fidelity: Fidelity = "exact") -> "Content":
        return cls(data, contents.text_of(data), fidelity)

    def confirmed_by(self, other: "Content") -> "Content":
        """The better known of two sightings of the same text, and of equals the later."""
        return self if _rank(self.fidelity) < _rank(other.fidelity) else other


class Sighting(NamedTuple):
    found: Found
    origin: Origin
    content: Content | None  # None if it cannot be rebuilt, or the file did not exist
    edit: FileEdit | None = None
    before: str | None = None  # the text that the edit was made on


def sightings(steps: Steps, history: list[Found], current: bytes | None) -> Iterator[Sighting]:
    """`current` is the file as it is now. It shows how lines end where no backup does."""
    replay = _Replay(steps, current)
    for found in history:
        for sighting in replay.take(found):
            replay.last, replay.seen_by = sighting.content, found
            replay.model = sighting.content.data if sighting.content else replay.model
            yield sighting


class _Replay:
    def __init__(self, steps: Steps, current: bytes | None) -> None:
        self._steps = steps
        self._current = None if current is None else Content.of(current, "guess")
        self.last: Content | None = None
        self.seen_by: Found | None = None  # the step that `last` comes from
        self.model = current or b""

    def take(self, found: Found) -> Iterator[Sighting]:
        if found.step.kind == StepKind.edit:
            yield from self._edit(found)
        elif found.step.kind == StepKind.read:
            if (text := self._steps.text_read(found)) is not None:
                yield Sighting(found, "read", self._from_text(text))
        elif not found.step.note:
            yield Sighting(found, "backup", None)
        elif (data := self._steps.backup(found)) is not None:
            yield Sighting(found, "backup", Content.of(data))

    def _from_text(self, recorded: str) -> Content:
        text = contents.as_recorded(recorded)
        model = self.model
        if recorded.startswith("\ufeff") and not model.startswith((BOM_UTF8, BOM_UTF16_LE)):
            model = BOM_UTF8 + model  # an edit's original has the mark, which a Read drops
        elif self.last and self.last.text == text and self.last.fidelity == "exact":
            return self.last
        fidelity: Fidelity = "guess" if _UNDECODED in text else _unless_redacted("text", text)
        return Content(contents.saved_like(model, text), text, fidelity)

    def _edit(self, found: Found) -> Iterator[Sighting]:
        edit = self._steps.edit(found)
        if edit is None:
            yield Sighting(found, "edit", None)
            return
        base = self.last
        if edit.is_new_file:
            base = Content.of(b"")
        elif (original := edit.original) is not None:
            # An Edit that creates a file records an empty original.
            base = self._from_text(original) if original else Content.of(b"")
            if original:
                just_before = msgspec.structs.replace(found.step, at=found.step.at - 1)
                yield Sighting(found._replace(step=just_before), "before", base)
        elif base:
            base = base._replace(fidelity=max(base.fidelity, self._trust(found, edit), key=_rank))
        if edit.content is not None:
            yield self._write(found, edit, edit.content, base)
            return
        # After `git reset --hard`, the file on disk is what the lost edits were made on.
        for start in (base, self._current if edit.hunks and edit.original is None else None):
            if start and (text := contents.replayed(start.text, edit)) is not None:
                fidelity = start.fidelity
                if fidelity == "exact" and not contents.has_sure_endings(start.data, edit):
                    fidelity = "text"
                data = contents.saved_like(start.data, text)
                after = Content(data, text, _unless_redacted(fidelity, text))
                yield Sighting(found, "edit", after, edit, start.text)
                return
        yield Sighting(found, "edit", None, edit)

    def _trust(self, found: Found, edit: FileEdit) -> Fidelity:
        """How sure it is that an edit was made on `last`, if it does not record its original."""
        assert self.seen_by
        seen, step = self.seen_by.step, found.step
        if self.seen_by.session.id != found.session.id:
            return "guess"
        is_changed = edit.is_stale or step.noticed_at >= seen.at  # as by a hook after an edit
        if seen.at >= step.quiet_since and (seen.kind == StepKind.backup or not is_changed):
            return "exact"
        return "guess" if is_changed or edit.is_unseen else "likely"

    def _write(self, found: Found, edit: FileEdit, text: str, base: Content | None) -> Sighting:
        data = text.encode(errors="replace")
        # Whether a Write keeps the file's encoding and line endings depends on the version.
        is_plain = not base or contents.saved_like(base.data, "\n") == b"\n"
        is_same = base and contents.saved_like(base.data, contents.as_recorded(text)) == data
        fidelity: Fidelity = "exact" if is_plain or is_same else "text"
        if not edit.has_details:  # as after an export, which also rewrites paths and names
            fidelity = "likely"
        after = Content.of(data, _unless_redacted(fidelity, text))
        before = base.text if base and contents.fits(base.text, edit, "-") else None
        return Sighting(found, "write", after, edit, before)


def _rank(fidelity: Fidelity) -> int:
    return FIDELITIES.index(fidelity)


def _unless_redacted(fidelity: Fidelity, text: str) -> Fidelity:
    return "guess" if _REDACTED in text else fidelity
