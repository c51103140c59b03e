from ccsd import files
from ccsd.catalog import projects
from ccsd.claude import layout
from ccsd.daemon.core import Daemon
from ccsd.locations import Data
from ccsd.protocol.projects import ListProjects, ProjectRow


def list_projects(daemon: Daemon, request: ListProjects) -> list[ProjectRow]:
    store = daemon.store
    sessions = [session for session in daemon.view.sessions() if session.summary.messages]
    roots = projects.roots_by_directory(sessions)
    rows = {root: ProjectRow(root) for root in sorted(roots.values())}
    for session in daemon.view.conversations(s for s in sessions if not s.is_headless):
        rows[roots[session.project]].sessions += 1
    if request.disk:
        for folder, root in {s.folder: roots[s.project] for s in sessions}.items():
            places = [layout.project_path(top, folder) for top in (store.home, store.archive)]
            used = sum(map(files.disk_usage, [*places, store.data / Data.KEPT / folder]))
            rows[root].disk_bytes = (rows[root].disk_bytes or 0) + used
    return list(rows.values())
