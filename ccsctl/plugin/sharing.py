"""The tools of /session-share. The model can neither turn redaction off nor replace a file."""

from typing import Literal

import msgspec

from ccsctl.caller import Caller
from ccsctl.plugin.messages import Answer, Call
from ccsctl.plugin.running import command, quoted


class ExportInput(msgspec.Struct):
    session: str | None = None
    output: str | None = None
    format: Literal["json", "md", "html"] = "json"
    include_thinking: bool = False
    include_images: bool = False
    dry_run: bool = False


class ImportInput(msgspec.Struct):
    file: str
    title: str | None = None
    project: str | None = None


def export(caller: Caller, call: Call, given: ExportInput) -> Answer:
    options = msgspec.structs.asdict(given)
    return command(caller, "export", options.pop("session") or call.session, **options)


def import_(caller: Caller, _call: Call, given: ImportInput) -> Answer:
    file = caller.path(given.file)
    done = command(caller, "import", file, title=given.title, project=given.project, no_start=True)
    source = "the report of the import, with a title that the file's sender chose"
    return Answer(quoted(done.text, source), failed=done.failed)
