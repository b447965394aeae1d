"""Reading facts again, without pixels: after a rename, a changed sidecar or an upgrade."""

from collections.abc import Sequence
from contextlib import suppress
from sqlite3 import Connection

from cbir import metadata
from cbir.errors import BadPicture
from cbir.indexing.backfill import Reread
from cbir.indexing.pipeline import in_batches
from cbir.indexing.sidecars import FolderSidecars, Listings
from cbir.indexing.stamp import Stamp
from cbir.jobs import Progress
from cbir.paths import from_key
from cbir.store import backlog, facts, files
from cbir.store.database import Database
from cbir.store.facts import StoredFacts


class ReadFacts(Reread[StoredFacts]):
    name, version = "facts", 1
    stage = "Reading the dates, places and tags of photos"
    threads = 2  # one can parse while the other waits for the disk
    at_once = 8

    def __init__(self, database: Database) -> None:
        super().__init__(database)
        self._listings = Listings()

    def queue_outdated(self, progress: Progress) -> None:
        """Find the photos whose name or sidecars are not those that their facts were read with."""
        with self.database.reading() as db:
            unchecked, failed = facts.unchecked_folders(db), facts.with_skipped_sidecar(db)
        if failed:  # a sidecar can become readable with no change, as one in the cloud does
            with self.database.writing() as db:
                backlog.queue(db, self.name, failed)
        if unchecked:
            progress.begin("Looking for sidecars in folders", len(unchecked))
        for batch in in_batches(self._check, unchecked, 1, progress):
            with self.database.writing() as db:
                for (folder, _), (stamp, outdated) in batch:
                    backlog.queue(db, self.name, outdated)
                    facts.note_check(db, folder, stamp)

    def _check(self, unchecked: tuple[int, bytes]) -> tuple[int | None, list[int]]:
        """The stamp of a folder's sidecars, and its outdated photos."""
        folder, key = unchecked
        try:
            listed = FolderSidecars(key)
        except OSError:  # the next scan tries again
            return None, []
        with self.database.reading() as db:
            photos = facts.stamps_in(db, folder)
        return listed.stamp, [id for id, name, stamp in photos if listed.of(name).stamp != stamp]

    def lacking(self, db: Connection) -> list[int]:
        return sorted(super().lacking(db))  # by id, which keeps a folder's photos together

    def make(self, ids: Sequence[int]) -> dict[int, StoredFacts]:
        with self.database.reading() as db:
            photos = [photo for id in ids if (photo := files.known(db, id))]
        made = {}
        for photo in photos:
            with suppress(OSError, BadPicture):
                sidecars, stamp = self._listings.sources(photo.folder_key, photo.name)
                found = metadata.read(from_key(photo.key), sidecars)
                made[photo.id] = StoredFacts.of(found, Stamp.at(photo.key).local_time, stamp)
        return made

    def apply(self, db: Connection, id: int, made: StoredFacts) -> None:
        facts.put(db, id, made)
