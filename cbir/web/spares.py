"""The checked list of spare files, kept between the job that makes it and its download."""

import io
import os
from collections.abc import Callable
from dataclasses import dataclass

from flask import Response

from cbir.duplicates import check_kind
from cbir.duplicates.export import as_csv, as_paths
from cbir.duplicates.records import Spares
from cbir.errors import BadOption, Unavailable
from cbir.jobs import Job, Jobs, Progress
from cbir.library import Library
from cbir.web.responses import as_download

_Stamp = tuple[int, int] | None  # a file's size and time, if it is there


@dataclass(frozen=True)
class _Checked:
    spares: Spares
    stamps: dict[str, _Stamp]
    listed: Callable[[], set[tuple[str, str]]]  # each file with its keeper, as the library has them

    def still_holds(self) -> bool:
        pairs = {(spare.path, spare.keeper) for spare in self.spares.spares}
        unchanged = all(_stamp(path) == stamp for path, stamp in self.stamps.items())
        return unchanged and pairs <= self.listed()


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
        check_kind(kind)

        def listed() -> set[tuple[str, str]]:
            groups = library.duplicates.of_kind(kind)
            return {
                (photo.path, group.photos[0].path) for group in groups for photo in group.photos
            }

        def check(progress: Progress) -> _Checked:
            found = library.duplicates.spares(kind, progress)
            paths = {path for spare in found.spares for path in (spare.path, spare.keeper)}
            return _Checked(found, {path: _stamp(path) for path in paths}, listed)

        self.job = self._jobs.submit(
            "spares", f"Checking {kind or 'all'} duplicates", check, owner=self
        )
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
        if not checked.still_holds():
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
