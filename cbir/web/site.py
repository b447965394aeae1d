"""What one application's views share: a library, and the long work that they start on it."""

import threading
from collections.abc import Callable
from pathlib import Path
from typing import cast

from flask import current_app
from werkzeug.local import LocalProxy

from cbir import sample
from cbir.errors import BadOption
from cbir.jobs import Job, Jobs, Progress
from cbir.library import Library
from cbir.records import IndexReport
from cbir.web.backups import Backup
from cbir.web.checks import FolderCheck, SparesCheck
from cbir.web.uploads import Uploads

SAMPLE_PREFIX = "/sample"


class Site:
    is_sample = False

    def __init__(self, open_library: Callable[[], Library], jobs: Jobs, uploads: Uploads) -> None:
        self.jobs = jobs
        self.uploads = uploads
        self.sample: SampleSite | None = None
        self.model_job: Job | None = None  # the latest to turn on words and subject
        self.backup = Backup()
        self.spares = SparesCheck(jobs)
        self.check = FolderCheck(jobs)
        self._open_library = open_library
        self._library: Library | None = None
        self._opening = threading.Lock()

    @property
    def library(self) -> Library:
        with self._opening:
            if self._library is None:
                self._library = self._open_library()
            return self._library

    def add_folder(self, folder: str, separate: bool = False) -> Job:
        if self.is_sample:
            raise BadOption("The sample library takes no folders. Add this one to your own.")
        self.library.add_folder(folder, separate=separate)
        return self.reindex()

    def relocate(self, old: str, new: str) -> Job:
        self.library.relocate(old, new)
        return self.reindex()

    def include(self, folder: str) -> Job:
        self.library.include(folder)
        return self.reindex()

    def reindex(self, subject: bool = False) -> Job:
        job = self._submit(
            "index",
            "Turning on words and subject" if subject else "Indexing",
            lambda progress: self.library.index(subject=subject, progress=progress),
        )
        if subject:
            self.model_job = job
        return job

    def train(self, reset: bool = False) -> Job:
        return self._submit(
            "train",
            "Going back to the built-in patterns" if reset else "Retraining",
            lambda progress: self.library.train(progress, reset=reset),
        )

    def find_duplicates(self) -> Job:
        def look(progress: Progress) -> None:
            self.library.index(progress=progress)  # files may have been deleted or copied since
            self.library.duplicates.find(progress)

        return self._submit("duplicates", "Looking for duplicates", look)

    def _submit(self, kind: str, name: str, work: Callable[[Progress], object]) -> Job:
        return self.jobs.submit(kind, name, work, owner=self)  # the sample shares the queue

    def close(self) -> None:
        """Stop all work and close the sample. The user's library belongs to whoever opened it."""
        self.jobs.cancel()
        self.backup.cancel()
        self.jobs.wait(timeout=10)  # a stalled download or drive must not hold up the exit
        if self.sample and self.sample._library:
            self.sample._library.close()


class SampleSite(Site):
    """Pictures to try things on, with a library file of their own. Nothing is made until asked."""

    is_sample = True

    def __init__(self, cache: Path, own: Site) -> None:
        super().__init__(lambda: Library(cache / "sample.db"), own.jobs, own.uploads)
        self._photos = cache / "Sample photos"

    def reindex(self, subject: bool = False) -> Job:
        if self._photos.is_dir() and self.library.status().folders:
            return super().reindex(subject)

        def prepare(progress: Progress) -> IndexReport:
            progress.begin("Drawing the pictures")
            sample.create(self._photos)
            return self.library.index(self._photos, subject=subject, progress=progress)

        return self._submit("index", "Preparing the sample", prepare)


# The site and library of the request in hand, in the manner of `flask.request`.
site = cast(Site, LocalProxy(lambda: current_app.extensions["cbir"]))
library = cast(Library, LocalProxy(lambda: current_app.extensions["cbir"].library))
