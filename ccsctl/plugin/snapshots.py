"""/ctx-save: its modes that need no model, and the tools of the one that does."""

import re
from typing import Annotated

import msgspec

from ccsctl import text
from ccsctl.caller import Caller
from ccsctl.commands.snapshots import project_scope
from ccsctl.plugin.messages import Answer, Call, Question, Typed
from ccsctl.plugin.running import command, first_rows, quoted
from ccsd.errors import CcsdError
from ccsd.protocol.reading import GetDropped
from ccsd.protocol.snapshots import (
    CleanSnapshots,
    GetContextSettings,
    ListSnapshots,
    NewItem,
    SaveSnapshot,
    SnapshotRow,
    SnapshotSource,
    StoreKind,
)

DROPPED = "dropped"
_DROPPED_LABEL = "What the last compaction dropped"
_CANCEL, _REMOVE = "Cancel", "Remove them"
_MOST_OPTIONS = 4
_MOST_NAMED = 12
_MOST_RESTORED = 60_000
_NO_HURRY_PERCENT = 50


class Point(msgspec.Struct):
    category: str
    content: str
    tags: list[str] | None = None


class SaveInput(msgspec.Struct):
    title: str
    items: Annotated[list[Point], msgspec.Meta(min_length=1)]
    store: StoreKind | None = None


class FindInput(msgspec.Struct):
    words: str = ""


class LoadInput(msgspec.Struct):
    snapshot: str


def choose_mode(caller: Caller, call: Call, given: Typed) -> Answer:
    match given.words.split():
        case ["list"]:
            return first_rows(command(caller, "ctx list"), "ccsctl ctx list")
        case ["search"]:
            return Answer("Say what to look for: /ctx-save search WORD", failed=True)
        case ["search", *words]:
            return first_rows(command(caller, "ctx search", *words), "ccsctl ctx search")
        case ["clean", *days]:
            return _clean(caller, " ".join(days) or "30", given)
        case ["view"]:
            return command(caller, "view", background=True, snapshots=True)
        case ["restore"] if given.answer is None:
            return _offer(caller, call)
        case ["restore", *words]:
            return _restore(caller, call, " ".join(words) or _chosen(given))
    return Answer(runs_skill=True)


def facts(caller: Caller, call: Call, given: Typed) -> Answer:
    """Added to the skill's text. Where a guard forbids that, the skill calls it as a tool."""
    store = caller.ask(GetContextSettings(project_scope(caller, None))).store
    if call.context_percent is None:
        use = "not measured yet"
    else:
        is_low = call.context_percent < _NO_HURRY_PERCENT
        use = f"{call.context_percent:g}%" + (", so there is no hurry" if is_low else "")
    return Answer(f"Context use: {use}.\nDefault store: {store}.")


def save(caller: Caller, call: Call, given: SaveInput) -> Answer:
    caller.run_locally()  # a relay that fails is repeated, which would save twice
    facts = call.session, call.context_percent, call.model
    items = [NewItem(item.content, item.category, None, item.tags, *facts) for item in given.items]
    (saved,) = caller.ask(
        SaveSnapshot(items, project_scope(caller, None), given.store, given.title)
    )
    return Answer(
        f"Saved {text.count(saved.item_count, 'item')} as {saved.id} in {saved.path}. "
        "They come back by themselves after a compaction of this session."
    )


def find(caller: Caller, _call: Call, given: FindInput) -> Answer:
    words = given.words.split()
    found = command(caller, "ctx search" if words else "ctx list", *words, limit=30)
    return Answer(quoted(found.text, "from this project's snapshots"), failed=found.failed)


def load(caller: Caller, call: Call, given: LoadInput) -> Answer:
    if given.snapshot == DROPPED:
        found = command(caller, "brief", call.session, before_compaction=True)
        source = "what the last compaction dropped from this conversation"
    else:
        found, source = command(caller, "ctx restore", given.snapshot), "a saved snapshot"
    return found if found.failed else Answer(quoted(found.text, source, _MOST_RESTORED))


def _offer(caller: Caller, call: Call) -> Answer:
    snapshots = caller.ask(ListSnapshots(SnapshotSource(project_scope(caller, None)))).snapshots
    labels = [_label(caller, snapshot) for snapshot in snapshots[:_MOST_NAMED]]
    lines = list(labels)
    if _was_compacted(caller, call):
        labels.insert(0, _DROPPED_LABEL)
        lines.insert(0, f"{DROPPED}  {_DROPPED_LABEL}")
    if not labels:
        return Answer("This project has no snapshots, and this session was never compacted.")
    question = "What should be loaded into the conversation?"
    if older := labels[_MOST_OPTIONS:]:
        question = "\n".join(["For an older snapshot, type its id or title:", *older, "", question])
    shown = [snapshot.id for snapshot in snapshots[:_MOST_OPTIONS]]
    return Answer(
        "\n".join(["Choose with `/ctx-save restore ID`:", *lines]),
        question=Question(question, [*labels, _CANCEL][:_MOST_OPTIONS], shown),
    )


def _label(caller: Caller, snapshot: SnapshotRow) -> str:
    title = text.shorten(text.one_line(snapshot.title), 50)
    details = f"{caller.local_time(snapshot.created_at)}, {text.count(snapshot.item_count, 'item')}"
    return f"{snapshot.id}  {title} ({details})"


def _was_compacted(caller: Caller, call: Call) -> bool:
    try:
        caller.ask(GetDropped(call.session))
    except CcsdError as error:
        if error.code != "not_found":
            raise
        return False
    return True


def _chosen(given: Typed) -> str:
    """The reference in the label that was picked, or what was typed instead."""
    answer = (given.answer or "").strip()
    if (first_word := answer.partition(" ")[0]) in given.shown:
        return first_word
    return {_DROPPED_LABEL: DROPPED, _CANCEL: ""}.get(answer, answer)


def _restore(caller: Caller, call: Call, reference: str) -> Answer:
    if not reference:
        return Answer("Nothing was loaded.")
    loaded = load(caller, call, LoadInput(reference))
    if loaded.failed:
        return loaded
    what = _DROPPED_LABEL if reference == DROPPED else f"Snapshot {text.one_line(reference)}"
    return Answer(f"{what} goes to the model with your next prompt.", context=loaded.text)


def _clean(caller: Caller, days: str, given: Typed) -> Answer:
    if not re.fullmatch(r"[0-9]{1,5}", days):
        return Answer("Give a number of days: /ctx-save clean 30", failed=True)
    source = SnapshotSource(project_scope(caller, None))
    if given.answer == _REMOVE:
        removed = caller.ask(CleanSnapshots(source, int(days), given.shown))
        done = f"Removed {text.count(len(removed.snapshots), 'snapshot')}."
        return Answer(text.plain("\n".join([done, *removed.problems])))
    if given.answer is not None:
        return Answer("Nothing was removed.")
    old = caller.ask(CleanSnapshots(source, int(days), dry_run=True)).snapshots
    if not old:
        return Answer(f"No snapshot is older than {days} days.")
    lines = [f"{text.count(len(old), 'snapshot')} older than {days} days:"]
    lines += [_label(caller, snapshot) for snapshot in old[:_MOST_NAMED]]
    lines += [f"and {len(old) - _MOST_NAMED:,} more"] if len(old) > _MOST_NAMED else []
    question = "\n".join([*lines, "", "Remove them for good?"])
    return Answer(
        "\n".join([*lines, f"Nothing was removed; `ccsctl ctx clean {days}` does that."]),
        question=Question(question, [_CANCEL, _REMOVE], [snapshot.id for snapshot in old]),
    )
