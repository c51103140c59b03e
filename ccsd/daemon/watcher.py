"""Turning file system events and the ends of processes into hints for the catalog."""

import logging
import os
import threading
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import partial

from watchdog import events
from watchdog.observers import Observer
from watchdog.observers.api import BaseObserver, ObservedWatch

from ccsd import system
from ccsd.claude import layout

_EVENTS: list[type[events.FileSystemEvent]] = [
    *(events.FileCreatedEvent, events.FileModifiedEvent, events.FileAttribEvent),
    *(events.FileDeletedEvent, events.FileMovedEvent),
    *(events.DirCreatedEvent, events.DirDeletedEvent, events.DirMovedEvent),
    events.EventsLostEvent,
]

log = logging.getLogger(__name__)


def _new_observer() -> BaseObserver:
    if system.IS_MACOS:
        from ccsd.daemon import fsevents

        return fsevents.observer()
    return Observer()


class _Root(events.FileSystemEventHandler):
    """watchdog reports nothing through a symlink and loses a replaced root, so we check both."""

    def __init__(
        self, path: str, on_path: Callable[[list[str]], None], on_lost: Callable[[], None]
    ) -> None:
        self.path = path
        self.identity: tuple[str, int] | None = None
        self.watch: ObservedWatch | None = None
        self.refused: str | None = None
        self._on_path, self._on_lost = on_path, on_lost

    def look(self) -> tuple[str, int] | None:
        try:
            inode = os.stat(self.path).st_ino
        except OSError:
            return None
        return os.path.realpath(self.path), inode

    @property
    def is_stale(self) -> bool:
        return self.look() != self.identity or bool(self.watch and not self.identity)

    def dispatch(self, event: events.FileSystemEvent) -> None:
        identity = self.identity
        if isinstance(event, events.EventsLostEvent) or identity is None:
            self._on_lost()
            return
        for path in filter(None, (event.src_path, event.dest_path)):
            # By depth, not length: FSEvents spells the root in another Unicode form.
            if below := os.fsdecode(path).split("/")[identity[0].count("/") + 1 :]:
                self._on_path(below)
            elif event.event_type in ("deleted", "moved"):
                self.identity = None  # a new folder can get the old one's inode
                self._on_lost()


class Watcher:
    def __init__(
        self,
        claude_home: str,
        on_project_file: Callable[[str, str], None],
        on_change: Callable[[], None],
        on_lost: Callable[[], None],
    ) -> None:
        def in_projects(pieces: list[str]) -> None:
            if len(pieces) > 1:
                on_project_file(pieces[0], pieces[1])
            else:
                self._has_new_folders = True
            on_change()

        def lose_events() -> None:
            self._has_new_folders = True
            on_lost()

        self._observer = _new_observer()
        self._in_projects = in_projects
        self._folders: dict[str, _Root] = {}
        self._sides: dict[str, _Root] = {}
        self._has_new_folders = True
        self._on_lost, self._on_gap = lose_events, on_lost
        self._attaching = threading.Lock()
        self._roots = [
            _Root(layout.projects_path(claude_home), in_projects, lose_events),
            _Root(layout.registry_path(claude_home), lambda _: on_change(), on_lost),
        ]

    def start(self) -> None:
        self._observer.start()
        self.attach()

    def stop(self) -> None:
        self._observer.stop()

    @property
    def is_stale(self) -> bool:
        """Whether a root has appeared, gone or been replaced since `attach`."""
        return self._has_new_folders or any(root.is_stale for root in self._roots)

    def attach(self) -> None:
        with self._attaching:
            for root in self._roots:
                if root.is_stale:
                    self._attach(root)
                    self._on_lost()
            self._has_new_folders = False
            if not system.WATCHES_TREES and self._attach_folders():
                self._on_gap()

    def _attach_folders(self) -> bool:
        """Each project folder, and nothing below: inotify needs a watch for every folder."""
        projects, is_changed = self._roots[0].path, False
        with suppress(OSError):
            for name in set(os.listdir(projects)) - self._folders.keys():
                if os.path.isdir(path := f"{projects}/{name}"):
                    on_path = partial(self._in_folder, name)
                    self._folders[name] = _Root(path, on_path, self._on_lost)
        watched = set()
        for name, folder in list(self._folders.items()):
            identity = folder.look()
            if identity in watched:  # another name for the same folder
                continue
            if folder.is_stale:
                self._attach(folder)
                is_changed = True
            if identity:
                watched.add(identity)
            else:
                del self._folders[name]
        return is_changed

    def watch_open(self, transcripts: Iterable[str]) -> None:
        """The side folders of the open sessions, where subagents write."""
        paths = set() if system.WATCHES_TREES else {p.removesuffix(".jsonl") for p in transcripts}
        with self._attaching:
            for path in self._sides.keys() - paths:
                self._detach(self._sides.pop(path))
            for path in paths:
                if path not in self._sides:
                    on_path = partial(self._in_folder, "/".join(path.split("/")[-2:]))
                    self._sides[path] = _Root(path, on_path, self._on_gap)
                if (side := self._sides[path]).is_stale:
                    self._attach(side, recursive=True)
                    self._in_projects(path.split("/")[-2:])  # for what came before the watch

    def _in_folder(self, name: str, pieces: list[str]) -> None:
        self._in_projects([*name.split("/"), *pieces])

    def _detach(self, root: _Root) -> None:
        if root.watch:
            with suppress(KeyError):  # two names of one folder share a watch
                self._observer.unschedule(root.watch)

    def _attach(self, root: _Root, recursive: bool = system.WATCHES_TREES) -> None:
        self._detach(root)
        root.identity, root.watch, root.refused = root.look(), None, None
        if root.identity:
            try:
                root.watch = self._observer.schedule(
                    root, root.identity[0], recursive=recursive, event_filter=_EVENTS
                )
            except OSError as error:
                root.refused = error.strerror or str(error)
                log.warning("cannot watch %s, so it is polled: %s", root.path, error)

    @property
    def is_complete(self) -> bool:
        return all(root.watch for root in self._roots) and not self.is_refused

    @property
    def is_refused(self) -> bool:
        return any(root.refused for root in self._all())

    def _all(self) -> list[_Root]:
        return [*self._roots, *list(self._folders.values()), *list(self._sides.values())]

    def describe(self) -> str:
        for root in self._all():
            if root.refused:
                return f"polling, because a watch was refused: {root.refused}"
            if not root.watch and root in self._roots:
                return f"waiting for {root.path}"
        return "events"


class ExitWatcher:
    """No file changes when Claude Code is killed, and it removes its entry before it ends."""

    def __init__(self, on_exit: Callable[[], None]) -> None:
        self._on_exit = on_exit
        self._watched: set[int] = set()

    def watch(self, pids: Iterable[int]) -> None:
        for pid in set(pids) - self._watched:
            self._watched.add(pid)
            threading.Thread(target=self._wait, args=[pid], name="exit", daemon=True).start()

    def _wait(self, pid: int) -> None:
        try:
            system.wait_for_exit(pid)
        except ProcessLookupError:
            pass
        except OSError:  # an old kernel; open sessions are polled as well
            return
        self._watched.discard(pid)
        self._on_exit()
