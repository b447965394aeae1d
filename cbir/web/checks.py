"""The results of the two checks of files, kept between the job that makes each and its download."""

import io
from datetime import datetime

from flask import Response

from cbir.duplicates import CheckReport, Spares, check_kind, export
from cbir.duplicates.rechecking import CheckedSpares
from cbir.errors import BadOption, Unavailable
from cbir.jobs import Job, Jobs
from cbir.library import Library
from cbir.paths import existing_key, from_key
from cbir.web.responses import as_download

_ENDINGS = {"csv": "csv", "paths": "txt", "nul": "nul"}


class SparesCheck:
    def __init__(self, jobs: Jobs) -> None:
        self.job: Job | None = None
        self.kind: str | None = None
        self._jobs = jobs

    def start(self, library: Library, kind: str | None) -> Job:
        check_kind(kind)
        self.kind = kind
        self.job = self._jobs.submit(
            "spares",
            f"Checking {kind or 'all'} duplicates",
            lambda progress: library.duplicates.check_spares(kind, progress),
            owner=self,
        )
        return self.job

    def summary(self, library: Library) -> Spares | None:
        """What the last check found, to look at, unless a choice or a scan has overtaken it."""
        checked = self._checked
        return checked.result if checked and library.duplicates.is_current(checked) else None

    def confirmed(self, library: Library) -> Spares:
        """The list to hand out. People delete what it names, so it must still be true."""
        if (checked := self._checked) is None:
            raise Unavailable("The files have not been checked yet. Check them first.")
        try:
            return library.duplicates.confirm(checked)
        except Unavailable:
            self.job = None
            raise

    def download(self, library: Library, format: str) -> Response:
        if format not in export.FORMATS:
            raise BadOption("format must be csv, paths or nul for a file, or json.")
        data = export.FORMATS[format](self.confirmed(library))
        return as_download(io.BytesIO(data), f"spare-photos.{_ENDINGS[format]}")

    @property
    def _checked(self) -> CheckedSpares | None:
        job = self.job
        return job.result if job and job.state == "done" else None


class FolderCheck:
    def __init__(self, jobs: Jobs) -> None:
        self.job: Job | None = None
        self.began = datetime.now()  # the next card may well have the same path
        self._jobs = jobs

    def start(self, library: Library, folder: str) -> Job:
        path = from_key(existing_key(folder))
        self.began = datetime.now()
        self.job = self._jobs.submit(
            "check", f"Checking {path}", lambda progress: library.check(path, progress), owner=self
        )
        return self.job

    def report(self) -> CheckReport:
        if not (self.job and self.job.state == "done"):
            raise Unavailable("No check of a folder has finished. Start one, or wait for it.")
        report: CheckReport = self.job.result
        return report

    def download(self, format: str) -> Response:
        data = export.path_list(self.report().to_copy, format)
        return as_download(io.BytesIO(data), f"photos-to-copy.{_ENDINGS[format]}")
