"""The request that groups sessions by project."""

import msgspec

from ccsd.protocol.base import Request


class ProjectRow(msgspec.Struct):
    path: str  # as a scope, it lists exactly the sessions that are counted here
    sessions: int = 0  # archived ones too, but no headless runs
    disk_bytes: int | None = None


class ListProjects(Request[list[ProjectRow]], tag="projects"):
    """A repository is one project, with its subfolders and worktrees."""

    disk: bool = False  # measuring it looks at every file
