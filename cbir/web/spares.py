"""The checked list of spare files, kept between the job that makes it and its download."""

import io
import os
from dataclasses import dataclass

from flask import Response

from cbir.duplicates.export import as_csv, as_paths
from cbir.duplicates.records import Spares
from cbir.errors import BadOption, Unavailable
from cbir.jobs import Job, Jobs, Progress
from cbir.library import Library
from cbir.records import Kind
from cbir.web.responses import as_download

_Stamp = tuple[int, int] | None  # a file's size and time, if it is there


@dataclass(frozen=True)
class _Checked:
    spares: Spares
    stamps: dict[str, _Stamp]


def _stamp(path: str) -> _Stamp:
    try:
        found = os.stat(path)
    except OSError:
        return None
    return found.st_size, found.st_mtime_ns


class SparesCheck:
    def __init__(self, jobs: Jobs) -> None:
        self.job: Job | None = None
        self._jobs = jobs

    def start(self, library: Library, kind: str | None) -> Job:
        kinds: dict[str | None, Kind | None] = {
            None: None,
            "identical": "identical",
            "same": "same",
        }
        if kind not in kinds:
            raise BadOption("kind must be identical or same, or left out for both.")

        def check(progress: Progress) -> _Checked:
            found = library.duplicates.spares(kinds[kind], progress)
            paths = {path for spare in found.spares for path in (spare.path, spare.keeper)}
            return _Checked(found, {path: _stamp(path) for path in paths})

        self.job = self._jobs.submit(f"Checking {kind or 'all'} duplicates", check)
        return self.job

    def discard(self) -> None:
        self.job = None

    @property
    def summary(self) -> Spares | None:
        """What the last check found, to look at."""
        checked = self._checked
        return checked.spares if checked else None

    def verified(self) -> Spares:
        """The list to hand out. People delete what it names, so it must still be true."""
        checked = self._checked
        if checked is None:
            raise Unavailable("The files have not been checked yet. Check them first.")
        if any(_stamp(path) != stamp for path, stamp in checked.stamps.items()):
            self.discard()
            raise Unavailable("Some files have changed since they were checked. Check them again.")
        return checked.spares

    def download(self, format: str) -> Response:
        formats = {"csv": (as_csv, "spare-photos.csv"), "paths": (as_paths, "spare-photos.txt")}
        if format not in formats:
            raise BadOption("format must be csv or paths for a file, or json.")
        write, name = formats[format]
        return as_download(io.BytesIO(write(self.verified())), name)

    @property
    def _checked(self) -> _Checked | None:
        job = self.job
        return job.result if job and job.state == "done" else None
