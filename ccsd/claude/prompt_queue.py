"""Prompts typed during a turn that have no record of their own.

Versions 2.1.6 to 2.1.91 write only an `enqueue`, and a `remove` when the model gets the prompt.
Later ones add an attachment, and a prompt that waits for the next turn gets a `user` record. Only
the records that follow tell which of these an `enqueue` is.
"""

import uuid
from collections.abc import Iterable, Iterator
from typing import BinaryIO, TypeVar
from zlib import crc32

import msgspec

from ccsd.claude.events import Command, Notice, Prompt
from ccsd.claude.interpreter import interpret, is_rewind_to_start, prompt_text
from ccsd.claude.reader import read_at
from ccsd.claude.records import Record
from ccsd.claude.topics import is_command

R = TypeVar("R", bound=Record)

_LONGEST_QUEUE = 100


class Queued(msgspec.Struct, frozen=True, array_like=True, gc=False):
    offset: int
    length: int
    checksum: int  # of its text
    sent_at: str | None = None


def queued_uuid(record: Record) -> str:
    """The uuid of an `enqueue` in the chain, the same at every reading."""
    name = f"{record.timestamp} {_checksum(prompt_text(record))}"
    return str(uuid.uuid5(uuid.NAMESPACE_OID, name))


def with_queued_prompts(
    records: Iterable[tuple[int, int, R]], file: BinaryIO, queue: list[Queued]
) -> Iterator[tuple[int, int, R]]:
    """The records that a Chain needs, with such prompts linked in before the next reply.

    `queue` is changed. Keep it to read on once the file has grown.
    """
    for found in records:
        record = found[2]
        if not record.uuid:
            if record.type == "queue-operation":
                _note_operation(queue, *found)
            elif is_rewind_to_start(record):
                yield found
            continue
        if queue and not record.is_sidechain:
            for sent in _take_sent(queue, record):
                place = file.tell()
                prompt = read_at(file, sent.offset, sent.length, type(record))
                file.seek(place)
                if prompt:
                    yield sent.offset, sent.length, _link(prompt, record)
        yield found


def _checksum(text: str) -> int:
    return crc32(text.encode(errors="replace"))


def _note_operation(queue: list[Queued], offset: int, length: int, record: Record) -> None:
    text = prompt_text(record)
    if record.operation == "enqueue" and text and len(queue) < _LONGEST_QUEUE:
        if not is_command(text):  # a command waits for its turn
            queue.append(Queued(offset, length, _checksum(text)))
    elif record.operation == "remove":
        for number, each in enumerate(queue):
            if each.sent_at is None and (not record.content or each.checksum == _checksum(text)):
                queue[number] = msgspec.structs.replace(each, sent_at=record.timestamp)
    elif record.operation == "popAll":  # taken back into the prompt box
        queue[:] = [each for each in queue if each.sent_at is not None]


def _take_sent(queue: list[Queued], record: Record) -> list[Queued]:
    """Those that are now certain to get no record. Drops those that `record` accounts for."""
    is_past = record.type == "assistant"
    for event in interpret(record):
        is_past |= isinstance(event, Notice) and record.type == "user"
        if isinstance(event, Command) or (isinstance(event, Prompt) and not event.is_in_result):
            checksum = _checksum(event.text)
            if same := next((each for each in queue if each.checksum == checksum), None):
                queue.remove(same)
            elif record.attachment:  # this version gives every prompt a record
                queue.clear()
            else:  # it was changed on the way, or the queue ended with its process
                queue[:], is_past = [each for each in queue if each.sent_at is not None], True
    # A reply can be written after a `remove` that it came before.
    sent = [q for q in queue if is_past and q.sent_at is not None and q.sent_at <= record.timestamp]
    queue[:] = [each for each in queue if each not in sent]
    return sent


def _link(prompt: R, before: R) -> R:
    """It takes the form that later versions write."""
    fields = {
        "type": "attachment",
        "attachment": {"type": "queued_command", "prompt": prompt_text(prompt)},
        "uuid": queued_uuid(prompt),
        "parentUuid": before.parent_uuid,
        "timestamp": prompt.timestamp,
        "cwd": before.cwd,
    }
    linked = msgspec.convert(fields, type(prompt))
    before.parent_uuid = linked.uuid
    return linked
