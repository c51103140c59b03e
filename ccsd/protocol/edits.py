"""The requests that lead from code to conversations, and to the versions of a file."""

from datetime import datetime
from typing import Annotated, Literal, get_args

import msgspec

from ccsd.protocol.base import Request
from ccsd.protocol.sessions import Count, Scope, SessionRow

LARGEST_FILE = 10_000_000

# "text" is right but for its line endings and byte order mark, which transcripts do not record.
# The last two are replayed edits, and may lack what something else changed in between. With
# "likely" nothing points to such a change.
Fidelity = Literal["exact", "text", "likely", "guess"]
FIDELITIES: tuple[Fidelity, ...] = get_args(Fidelity)
Origin = Literal["backup", "read", "before", "edit", "write"]
WholePath = Annotated[str, msgspec.Meta(pattern=r"^/[^\x00]*$")]
Moment = Annotated[datetime, msgspec.Meta(tz=True)]


class Turn(msgspec.Struct):
    """Where in a conversation something was done to a file."""

    session: str
    title: str
    at: datetime
    position: str  # for `show --around`
    prompt: str | None  # the start of it, on one line


class Blamed(msgspec.Struct):
    turns: list[Turn]
    lines: list[int | None]  # for each line, its place in `turns`


class Blame(Request[Blamed], tag="blame"):
    path: WholePath
    text: str  # the whole file
    start: Count = 0  # of the lines to answer for, counted from 0
    stop: Count | None = None


class CommitFile(msgspec.Struct):
    paths: Annotated[list[str], msgspec.Meta(min_length=1)]  # in the tree; then any earlier name
    lines: list[Annotated[str, msgspec.Meta(min_length=1)]]  # of its unified diff, from `@@` on


class CommitSession(SessionRow):
    session: str  # `id`, under the name that it has in a Turn
    lines: int  # that it wrote, of those that the commit adds
    share: float
    committed: bool  # it ran `git commit`
    at: datetime  # these three are of its largest edit
    position: str
    prompt: str | None


class BlameCommit(Request[list[CommitSession]], tag="blame_commit"):
    tree: WholePath
    hash: Annotated[str, msgspec.Meta(min_length=7)]
    subject: str
    authored_at: Moment
    committed_at: Moment
    files: list[CommitFile]


class ChangedFile(msgspec.Struct):
    path: str
    name: str  # relative to the project, if it lies there
    diff: str
    added: int
    removed: int
    incomplete: str | None  # why `diff` is not one diff of the whole file
    edits: list[Turn]


class SessionChanges(msgspec.Struct):
    session: SessionRow
    files: list[ChangedFile]


class GetChanges(Request[SessionChanges], tag="changes"):
    ref: str
    scope: Scope | None = None


class Version(Turn, omit_defaults=True):
    version: int  # the oldest is 1
    origin: Origin
    exact: bool
    fidelity: Fidelity
    size: int
    content: bytes | None = None


class Versions(msgspec.Struct):
    versions: list[Version]
    lost: int  # edits whose result cannot be rebuilt


class ListVersions(Request[Versions], tag="versions"):
    path: WholePath
    current: bytes | None = None  # the file as it is now


class GetVersion(Request[Version], tag="version"):
    path: WholePath
    version: int
    current: bytes | None = None


class ListKnownFiles(Request[list[str]], tag="known_files"):
    """The result is relative to `path`, and has "" for `path` itself."""

    path: WholePath
    at: Moment | None = None


class Rebuilt(msgspec.Struct):
    newest: Version | None  # that is no guess
    guess: Version | None  # a later one
    missed: int  # edits after `newest`


class Rebuild(Request[Rebuilt], tag="rebuild"):
    path: WholePath
    at: Moment | None = None
    current: bytes | None = None
