"""Judging what the daemon says of itself and of the Claude home."""

import re
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta

from ccsctl import text
from ccsctl.service.findings import Finding, note, ok, problem
from ccsd.claude.settings import DEFAULT_RETENTION_DAYS
from ccsd.protocol.control import Status
from ccsd.protocol.service import Diagnosis
from ccsd.protocol.sync import SyncStatus

_NAMED = 5
_SILENT_FOR_LONG = timedelta(days=7)
# A type comes from a transcript, so only what looks like Claude Code's own is repeated.
_RECORD_TYPE = re.compile(r"[a-z]+(?:[-_][a-z]+)*")


def watches(status: Status) -> Finding:
    if status.watching == "events":
        return ok("watches", "file system events arrive")
    if status.watching.startswith("waiting"):
        fix = "run Claude Code once, or set CLAUDE_CONFIG_DIR to the folder that it uses"
        return note("watches", status.watching, fix)
    fix = (
        "raise the sysctls fs.inotify.max_user_watches and fs.inotify.max_user_instances, "
        "then `ccsctl stop` and `ccsctl start`"
    )
    return problem("watches", status.watching, fix)


def registry(status: Status, diagnosis: Diagnosis) -> Iterator[Finding]:
    if doubt := diagnosis.registry_doubt:
        fix = "start a current Claude Code, and restart any that runs; it writes the registry"
        level = problem if diagnosis.transcripts else note
        yield level("registry", f"{doubt}; nothing moves without --force", fix)
    else:
        yield ok("registry", text.count(status.open_sessions, "open session"))
    if pids := diagnosis.unregistered_clients:
        detail = f"Claude Code runs unregistered as process {', '.join(map(str, pids))}"
        yield note("registry", detail, "restart it; until then its project's sessions stay put")
    if doubted := diagnosis.doubted_sessions:
        detail = f"{text.count(doubted, 'session')} may be open in a container or a starting job"
        yield note("registry", detail, "`ccsctl info` says why; --force moves one that is closed")


def projects(diagnosis: Diagnosis) -> Iterator[Finding]:
    if count := diagnosis.projects_out_of_reach:
        folders = text.count(count, "project folder")
        detail = f"the daemon cannot read {folders}, so ccsctl looks there for it"
        fix = "none is needed, though a program of your own on the socket may get `out_of_reach`"
        yield note("projects", detail, fix)


def retention(status: Status, diagnosis: Diagnosis) -> Finding:
    cleanup = f"Claude Code deletes sessions after {diagnosis.retention_days:g} days"
    if diagnosis.is_retention_managed:
        return ok("retention", f"{cleanup} by your organisation's policy, and so does ccsd")
    if off_because := status.keeping.off_because:
        fix = "set `enabled = true` under [keep] in <settings>"
        if diagnosis.retention_days <= DEFAULT_RETENTION_DAYS:
            fix += ", or raise cleanupPeriodDays in <claude home>/settings.json"
        reason = off_because.partition(";")[0]
        return note("retention", f"{cleanup}, and ccsd makes no copies because {reason}", fix)
    return ok("retention", f"{cleanup}; ccsd has copies of {status.keeping.protected:,}")


def store(status: Status, diagnosis: Diagnosis, damaged: list[str]) -> Iterator[Finding]:
    for trouble in diagnosis.move_problems:
        yield problem("store", trouble, "remove that cause, then `ccsctl stop` and `ccsctl start`")
    for trouble in diagnosis.copy_problems:
        if trouble.startswith("vanished"):
            yield note("store", trouble, "`ccsctl restore` or `ccsctl delete` each of them")
        else:
            yield problem("store", trouble, "check the free space and permissions of <data>")
    if damaged:
        detail = f"damaged, with no original left: {text.count(len(damaged), 'file')}"
        fix = "take it from a backup; `zstd -dc` prints what comes before the damage"
        yield problem("store", f"{detail}, such as {damaged[0]}", fix)
    if not (diagnosis.move_problems or diagnosis.copy_problems or damaged):
        archived = text.count(status.sessions.get("archived", 0), "archived session")
        yield ok("store", f"{archived}; {text.size(status.keeping.bytes)} of copies read back")


def index(status: Status) -> Iterator[Finding]:
    for trouble in status.index.problems:
        fix = (
            "check the free space, and that file's permissions; to start afresh, "
            "`ccsctl stop` and remove <data>/cache"
        )
        yield problem("index", trouble, fix)
    if status.index.is_current:
        yield ok("index", f"current, in {text.size(status.index.bytes)}")
    elif not status.index.problems:
        fix = "`ccsctl status --wait` waits for it"
        yield note("index", "still being built, so a search may miss sessions", fix)


def sync(state: SyncStatus) -> Iterator[Finding]:
    """Without names and errors, which can tell of the user's machines and accounts."""
    fix = "`ccsctl sync status` says more"
    if state.has_stopped:
        yield problem("sync", "the backup has stopped", "`ccsctl sync now` says why")
    elif state.failure:
        yield note("sync", "the last attempt failed, and it is being repeated", fix)
    if state.problems:
        yield problem("sync", "some sessions are not carried", fix)
    if state.missing_files:
        detail = f"the target does not hold {text.count(state.missing_files, 'file')} whole"
        yield note("sync", detail, "if that lasts, run `ccsctl sync now --check` on each machine")
    if left := state.deleted_elsewhere:
        detail = f"deleted on another machine, yet still here: {_some(left)}"
        yield note("sync", detail, "`ccsctl delete` each of them")
    for machine in state.machines:
        who = "this machine" if machine.is_this else "another machine"
        when = (
            f"last synced {text.age(machine.synced_at)}" if machine.synced_at else "has not synced"
        )
        if machine.synced_at and datetime.now(UTC) - machine.synced_at > _SILENT_FOR_LONG:
            yield note(
                "sync", f"{who} {when}", "if it is still in use, run `ccsctl sync now` on it"
            )
        else:
            yield ok("sync", f"{who} {when}")


def records(diagnosis: Diagnosis) -> Iterator[Finding]:
    if unreadable := diagnosis.unreadable_transcripts:
        detail = f"cannot read {_some(unreadable)}"
        yield problem("records", detail, "`ccsctl info` names the file; make it readable to you")
    if damaged := diagnosis.damaged_transcripts:
        counts = ((diagnosis.damaged_lines, "damaged"), (diagnosis.oversized_lines, "oversized"))
        lines = " and ".join(text.count(n, f"{kind} line") for n, kind in counts if n)
        fix = "none is needed, as every other record is read; `ccsctl info` has each one's count"
        yield note("records", f"{lines} in {_some(damaged)}", fix)
    if unknown := diagnosis.unknown_records:
        named = [f"{kind} ({n:,})" for kind, n in unknown.items() if _RECORD_TYPE.fullmatch(kind)]
        detail = f"{text.count(sum(unknown.values()), 'record')} of a type that ccsd does not know"
        detail += f": {', '.join(named[: _NAMED * 2])}" if named else ""
        fix = "none is needed"
        if diagnosis.unknown_from_newer_version:
            fix = "`ccsctl update`, as Claude Code is newer than this ccsd"
        yield note("records", detail, f"{fix}; such records are kept, and not shown")
    if not (unreadable or damaged or unknown):
        yield ok("records", f"all understood, in {text.count(diagnosis.transcripts, 'transcript')}")


def remaining(status: Status, diagnosis: Diagnosis) -> Iterator[Finding]:
    """The problems in `status` that no check above has told of."""
    told = [*diagnosis.move_problems, *diagnosis.copy_problems, diagnosis.registry_doubt]
    told += [*status.index.problems, *status.sync.troubles]
    told += [f"cannot read {session_id[:8]}" for session_id in diagnosis.unreadable_transcripts]
    for trouble in status.problems:
        if "ccsctl adopt" in trouble:
            yield note("store", "ccs has left sessions or marks", "`ccsctl adopt` takes them over")
        elif not any(known and known in trouble for known in told):
            fix = "<data>/daemon.log has more; `ccsctl stop` and `ccsctl start` try afresh"
            # An error that nobody foresaw can quote anything.
            yield problem("daemon", re.sub(r"(?s)(?<= failed): .*", "", trouble), fix)


def _some(session_ids: list[str]) -> str:
    more = f" and {len(session_ids) - _NAMED:,} more" if len(session_ids) > _NAMED else ""
    return ", ".join(sorted(session_id[:8] for session_id in session_ids)[:_NAMED]) + more
