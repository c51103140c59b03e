"""Saying in words what became of a session's transcript and of its copy."""

from datetime import UTC, datetime

import msgspec

from ccsd.catalog.session import Session
from ccsd.kept.copies import Copies
from ccsd.kept.loss import CAUSES

_MOST_NAMED = 5
_ADVICE = "`ccsctl restore ID` brings one back, and `ccsctl delete ID` erases it for good."


def take_notice(copies: Copies) -> str:
    """What has vanished since the last call, or "" if nothing has."""
    if not copies.untold:
        return ""
    lines = []
    with copies.lock:
        for copy in sorted(copies.untold, key=lambda copy: copy.id):
            if (loss := copy.loss) and (session := copies.catalog.get(copy.id)):
                copies.set_loss(copy, msgspec.structs.replace(loss, is_told=True))
                title = " ".join(session.title.split())[:50]
                lines.append(f"  {copy.id[:8]}  {title} ({CAUSES[loss.cause]})")
    count = len(lines)
    if count > _MOST_NAMED:
        lines[_MOST_NAMED:] = [f"  and {count - _MOST_NAMED:,} more, which `ccsctl log` lists"]
    subject = "A session is" if count == 1 else f"{count:,} sessions are"
    heading = f"{subject} gone from Claude Code, and kept by ccsd:"
    return "\n".join([heading, *lines, _ADVICE]) if count else ""


def shortfall(copies: Copies, session: Session) -> str | None:
    """Says so if the transcript had grown, or may have grown, since the copy was made."""
    copy = copies.copy_of(session)
    loss = copy.loss if copy and session.place == "kept" else None
    if not (copy and loss):
        return None
    if (missing := loss.last_size - session.transcript.size) > 0:
        return f"the copy is from earlier, and lacks the last {missing:,} bytes"
    if not loss.witnessed:
        made = datetime.fromtimestamp(copy.manifest.checked_at, UTC)
        return (
            "it vanished while ccsd was not running, "
            f"so the copy lacks anything written after {made:%Y-%m-%d %H:%M} UTC"
        )
    return None


def describe_copy(copies: Copies, session: Session) -> str:
    copy = copies.copy_of(session)
    hint = f"`ccsctl restore {session.id[:8]}` brings it back"
    if session.machine:
        return f"a copy from {session.machine}; `ccsctl restore {session.id[:8]}` brings it here"
    earlier = [c for c in copies.earlier_copies(session.id) if not c.is_trashed]
    if any(other.manifest.is_continued for other in earlier):
        return f"its start vanished, and is kept as {earlier[0].id[:8]} until it closes"
    if earlier:
        ids = ", ".join(other.id[:8] for other in earlier)
        return f"it was cut or replaced, and the fuller copy stays as {ids}; {hint}"
    if copy is None or copy.transcript is None:
        return "no copy"
    if copy.loss:
        notes = (CAUSES[copy.loss.cause], shortfall(copies, session), hint)
        return f"only the copy is left: {'; '.join(filter(None, notes))}"
    return "a copy" if copy.transcript.size == session.transcript.size else "an earlier copy"
