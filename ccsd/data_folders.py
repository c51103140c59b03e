"""Choosing the one data folder of a Claude home, the first time that it is needed."""

import os
from contextlib import suppress
from pathlib import Path

from ccsd import files
from ccsd.catalog import cache
from ccsd.claude import layout
from ccsd.locations import Data, Locations, digest, recorded_home

_IN_HOME = "ccsd"


def choose(locations: Locations) -> str:
    """Changes nothing."""
    roots, home = locations.roots, locations.real_home
    named = [f"{root}/{locations.name_in(root)}" for root in roots]
    others = [str(folder) for root in roots for folder in _linked_folders(root)]
    found = next((each for each in (*named, *others) if belongs(each, locations, named)), None)
    # One that is not `named` would not be found again to be merged, so it stays in use.
    if found in (None, *named) and not locations.is_root_chosen and _needs_its_own(locations):
        return f"{home}/{_IN_HOME}"
    spare = (f"{roots[0]}/{digest(home)}{end}" for end in ("", *(f"-{n}" for n in range(2, 99))))
    # Another command may be claiming one for this same home right now.
    free = (e for e in (named[0], *spare) if not _is_store(e) or recorded_home(e) == home)
    return found or next(free)


def belongs(data: str, locations: Locations, named: list[str]) -> bool:
    """A store follows its Claude home when that is moved, and never passes to another."""
    recorded = recorded_home(data)
    if not _is_store(data) or recorded == locations.real_home:
        return recorded is not None
    if recorded and os.path.isdir(recorded) and os.path.realpath(recorded) == recorded:
        return False
    known = {path.name for path in Path(data, Data.KEPT).glob("*/*")}
    known |= {session.id for session in cache.load(Path(data, Data.CATALOG))}
    present = {path.stem for path in layout.transcript_paths(Path(locations.real_home))}
    if known & present:
        return True
    is_link = os.path.islink(locations.claude_home)
    if recorded is None or not os.path.lexists(recorded):
        return data in named and not (is_link and (recorded or (known and present)))
    return False


def _is_store(data: str) -> bool:
    return any(os.path.exists(f"{data}/{name}") for name in (Data.FORMAT, Data.HOME))


def _needs_its_own(locations: Locations) -> bool:
    """Whether the Claude home may outlast the home folder, as a dev container's volume does."""
    home, user_home = Path(locations.real_home), Path(locations.user_home).resolve()
    if _is_store(f"{home}/{_IN_HOME}"):
        return True
    existing = next(folder for folder in (home, *home.parents) if os.path.exists(folder))
    if not os.access(existing, os.W_OK):
        return False
    if not home.is_relative_to(user_home):
        return True
    import psutil

    mounts = {Path(each.mountpoint) for each in psutil.disk_partitions(all=True)}
    return any(
        m in mounts and m not in (user_home, *user_home.parents) for m in (home, *home.parents)
    )


def claim(locations: Locations) -> None:
    data, link = Path(locations.data), Path(locations.link)
    files.make_folder(data)
    if data == Path(locations.real_home, _IN_HOME):  # people keep their Claude home in git
        files.write_file(data / Data.GITIGNORE, b"*\n")
    if recorded_home(str(data)) is None and _is_store(str(data)) and locations.is_root_chosen:
        # The service of 0.1.0 passes a shell's XDG_DATA_HOME on as CCSD_HOME.
        usual = Path(locations.link_in(locations.usual_root))
        if not usual.exists() and not _is_store(f"{locations.usual_root}/{data.name}"):
            _link(usual, data)
    set_home(str(data), locations.real_home)
    files.make_folder(link.parent)
    for other in link.parent.iterdir():
        with suppress(FileNotFoundError):
            is_stale = not other.exists() if other == link else other.resolve() == data.resolve()
            if is_stale:  # it led nowhere, or it was this home's before the home was moved
                other.unlink()
    with suppress(FileExistsError):
        link.symlink_to(data)
    files.sync(link.parent)


def redirect(locations: Locations, merged: str) -> None:
    """A service or plugin that names the root of a merged store finds the new one from there."""
    link = Path(locations.link_in(os.path.dirname(merged)))
    if link != Path(locations.link):
        _link(link, Path(locations.data))


def _link(link: Path, data: Path) -> None:
    files.make_folder(link.parent)
    link.unlink(missing_ok=True)
    link.symlink_to(data)


def store_of_a_container(locations: Locations) -> Path | None:
    """A container that mounts this Claude home has a store in it, which is its own.

    Sharing one would let the container command a daemon that runs outside it.
    """
    data = Path(locations.real_home, _IN_HOME)
    return data if _is_store(str(data)) and data != Path(locations.data) else None


def set_home(data: str, home: str) -> None:
    files.write_file(Path(data, Data.HOME), os.fsencode(home) + b"\n")


def other_homes(locations: Locations) -> dict[str, Path]:
    """The other Claude homes that have a data folder, and that folder."""
    folders = (data for data in _linked_folders(locations.root) if data != Path(locations.data))
    return {home: data for data in folders if (home := recorded_home(str(data)))}


def homes_sharing_projects(locations: Locations) -> dict[str, Path]:
    ours = os.path.realpath(layout.projects_path(locations.real_home))
    return {
        home: data
        for home, data in other_homes(locations).items()
        if os.path.realpath(layout.projects_path(home)) == ours and os.path.realpath(home) == home
    }


def _linked_folders(root: str) -> list[Path]:
    return [link.readlink() for link in sorted(Path(root).glob("homes/*")) if link.is_symlink()]
