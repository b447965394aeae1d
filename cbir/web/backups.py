"""Backups for download. A browser never names a path to write to."""

import os
import threading
from datetime import date
from functools import partial
from typing import IO

from flask import Response

from cbir.errors import NotFound
from cbir.jobs import Job, Jobs, Progress
from cbir.library import Library
from cbir.store import partials
from cbir.web.responses import as_download

_KEPT_SECONDS = 600  # for a page to fetch a finished copy, which may fill much of the disk


def temporary_copy(library: Library, progress: Progress | None = None) -> IO[bytes]:
    """A backup as an open file with no name, so that nothing is left of it after a kill."""
    # Beside the library, since the usual temporary folder may be small, or in memory.
    path = partials.name_for(library.path)
    library.backup(path, progress)
    while_open = getattr(os, "O_TEMPORARY", 0)  # with which Windows lets an open file be removed
    try:
        return open(path, "rb", opener=lambda name, flags: os.open(name, flags | while_open))
    finally:
        path.unlink(missing_ok=True)


def download(copy: IO[bytes]) -> Response:
    return as_download(copy, f"cbir-{date.today()}.db")


class Backup:
    """The backup that a page waits for. It has its own queue, so as not to wait for indexing."""

    def __init__(self) -> None:
        self.job: Job | None = None
        self._jobs = Jobs()
        self._lock = threading.Lock()

    def start(self, library: Library) -> None:
        with self._lock:
            if self._jobs.current is None:
                self._drop(self.job)
                self.job = self._jobs.submit("backup", "Backing up", partial(self._make, library))

    def wait(self, seconds: float) -> None:
        self._jobs.wait(seconds)

    def take(self) -> IO[bytes]:
        """The finished copy, for the taker to close."""
        with self._lock:
            if not (self.job and self.job.result):
                raise NotFound("This backup is no longer there. Make another on the Admin page.")
            copy: IO[bytes] = self.job.result
            self.job = None
            return copy

    def cancel(self) -> None:
        self._jobs.cancel()
        self._jobs.wait(timeout=10)
        self._expire(self.job)

    def _make(self, library: Library, progress: Progress) -> IO[bytes]:
        copy = temporary_copy(library, progress)
        with self._lock:
            expiry = threading.Timer(_KEPT_SECONDS, self._expire, [self.job])
        expiry.daemon = True
        expiry.start()
        return copy

    def _expire(self, job: Job | None) -> None:
        with self._lock:
            self._drop(job)

    def _drop(self, job: Job | None) -> None:
        if job and job is self.job:
            self.job = None
            if job.result:
                job.result.close()
