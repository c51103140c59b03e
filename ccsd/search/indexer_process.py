"""The process that does long work on the index, so that its memory goes with it."""

import os
import queue
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import apsw
import msgspec

from ccsd import cache_files
from ccsd.errors import CcsdError
from ccsd.search import database
from ccsd.search.jobs import Job, Outcome
from ccsd.search.writing import Writer


class _Reply(msgspec.Struct):
    outcome: Outcome | None = None
    error: tuple[int, str] | None = None  # SQLite's code and message


class IndexerProcess:
    """It inherits no descriptor but its pipes, and ends when the daemon's side of them closes."""

    def __init__(self, path: Path) -> None:
        self._command = [sys.executable, "-P", "-m", __name__, str(path)]
        self._process: subprocess.Popen[bytes] | None = None

    def run_job(self, job: Job) -> Outcome:
        if self._process is None:
            pipe = subprocess.PIPE
            self._process = subprocess.Popen(self._command, stdin=pipe, stdout=pipe)
        jobs, replies = self._process.stdin, self._process.stdout
        assert jobs and replies
        with suppress(BrokenPipeError):
            jobs.write(msgspec.json.encode(job) + b"\n")
            jobs.flush()
        line = replies.readline()
        if not line.endswith(b"\n"):
            raise CcsdError(f"the indexer ended with status {self._process.wait()}")
        reply = msgspec.json.decode(line, type=_Reply)
        if reply.error:
            failure = apsw.exception_for(reply.error[0])
            failure.args = (reply.error[1],)
            raise failure
        return reply.outcome or Outcome()

    def kill(self) -> None:
        if self._process:
            self._process.kill()

    def close(self) -> None:
        if self._process:
            with suppress(BrokenPipeError), self._process:
                self.kill()


def _serve(path: Path) -> None:
    jobs: queue.SimpleQueue[bytes] = queue.SimpleQueue()

    def listen() -> None:
        for line in sys.stdin.buffer:
            jobs.put(line)
        os._exit(0)

    threading.Thread(target=listen, daemon=True).start()
    decode = msgspec.json.Decoder(Job).decode
    sys.setswitchinterval(0.0002)  # the thread that feeds SQLite must not wait for the reader
    writer = None
    while True:
        job = decode(jobs.get())
        try:
            writer = writer or Writer(database.connect(path), ThreadPoolExecutor(1))
            reply = _Reply(writer.run_job(job))
        except (apsw.Error, *cache_files.DAMAGE) as error:
            reply = _Reply(error=(getattr(error, "result", apsw.SQLITE_CORRUPT), str(error)))
        sys.stdout.buffer.write(msgspec.json.encode(reply) + b"\n")
        sys.stdout.buffer.flush()


if __name__ == "__main__":
    _serve(Path(sys.argv[1]))
