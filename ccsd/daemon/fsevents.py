"""watchdog's observer for macOS, made to report lost events as the one for Linux does."""

from watchdog.events import EventsLostEvent
from watchdog.observers.api import BaseObserver
from watchdog.observers.fsevents import FSEventsEmitter

# kFSEventStreamEventFlagMustScanSubDirs. It also comes with each flag for dropped events.
_MUST_SCAN = 0x1


class _Emitter(FSEventsEmitter):
    def events_callback(
        self, paths: list[bytes], inodes: list[int], flags: list[int], ids: list[int]
    ) -> None:
        super().events_callback(paths, inodes, flags, ids)
        if any(each & _MUST_SCAN for each in flags):
            self.queue_event(EventsLostEvent(self.watch.path, is_directory=True))


def observer() -> BaseObserver:
    return BaseObserver(_Emitter)
