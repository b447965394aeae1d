"""Giving stored photos whatever they lack. Each batch is committed, so any later run resumes."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from sqlite3 import Connection
from typing import Generic, TypeVar

from cbir.indexing.pipeline import in_batches
from cbir.jobs import Progress
from cbir.store import backlog, window
from cbir.store.database import Database

Made = TypeVar("Made")


class Task(ABC, Generic[Made]):
    """One thing that photos may lack."""

    stage: str  # for the user
    threads = 1
    at_once = 1  # photos to one call of `make`

    @abstractmethod
    def lacking(self, db: Connection) -> Sequence[int]:
        """The photos to work on, in order."""

    @abstractmethod
    def make(self, ids: Sequence[int]) -> dict[int, Made]:
        """Runs in a thread. A photo that is left out still lacks it at the next run."""

    @abstractmethod
    def store(self, db: Connection, id: int, made: Made) -> None: ...


class Reread(Task[Made]):
    """What follows from a photo's file. Every stored photo lacks it once `version` has risen."""

    name: str
    version: int

    def __init__(self, database: Database) -> None:
        """Make it before a scan, so that the photos which the scan adds are not read twice."""
        self.database = database
        with database.reading() as db:
            is_current = backlog.is_current(db, self.name, self.version)
        if not is_current:
            with database.writing() as db:
                backlog.queue_all(db, self.name, self.version)

    def lacking(self, db: Connection) -> list[int]:
        return backlog.within_reach(db, self.name)

    def store(self, db: Connection, id: int, made: Made) -> None:
        if backlog.finish(db, self.name, id):
            self.apply(db, id, made)

    @abstractmethod
    def apply(self, db: Connection, id: int, made: Made) -> None: ...


def backfill(database: Database, task: Task[Made], progress: Progress) -> None:
    with database.reading() as db:
        ids = task.lacking(db)
    if not ids:
        return
    progress.begin(task.stage, len(ids))
    chunks = (ids[start : start + task.at_once] for start in range(0, len(ids), task.at_once))
    for batch in in_batches(task.make, chunks, task.threads, progress, steps=len):
        with database.writing() as db:
            for _, made in batch:
                for id in made:
                    task.store(db, id, made[id])
            window.trim_log(db)
