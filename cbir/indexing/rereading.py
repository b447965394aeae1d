"""Decoding again the indexed photos whose colors, size or format a newer reader gets right."""

import os
from collections.abc import Sequence
from contextlib import suppress
from sqlite3 import Connection

from cbir import images
from cbir.descriptors.screens import has_grounds
from cbir.errors import BadPicture, CannotReadNow
from cbir.indexing.backfill import Reread
from cbir.indexing.describe import Described
from cbir.indexing.reader import Reader
from cbir.indexing.stamp import Stamp
from cbir.paths import folder_key
from cbir.records import Photo
from cbir.store import files, photos, vectors
from cbir.store.database import Database

_LEAST_PAINTED = 0.05  # of a screenshot's thumbnail, whose compression roughens the plain colors


class ReadPictures(Reread[Described | None]):
    """None stands for a photo that stays as it is stored."""

    name, version = "pictures", images.VERSION
    stage = "Checking photos that an older cbir read"
    at_once = 16

    def __init__(self, database: Database, reader: Reader) -> None:
        super().__init__(database)
        self._reader, self.threads = reader, reader.threads

    def make(self, ids: Sequence[int]) -> dict[int, Described | None]:
        with self.database.reading() as db:
            wanted = photos.get(db, ids)
        made = {}
        for photo in wanted:
            with suppress(OSError, CannotReadNow):
                made[photo.id] = self._described(photo)
        return made

    def _described(self, photo: Photo) -> Described | None:
        try:
            differs = images.reads_differently(photo.format, photo.damaged, photo.path)
            if not (differs or self._may_be_screenshot(photo)):
                return None
            folder, name = folder_key(os.path.dirname(photo.path)), os.fsencode(photo.name)
            described = self._reader.read(folder, name, Stamp.at(folder + name))
        except CannotReadNow:
            raise
        except BadPicture:
            return None
        # A file that has changed is read by the next scan in any case.
        return described if described.content.digest.hex() == photo.digest else None

    def _may_be_screenshot(self, photo: Photo) -> bool:
        """Version 1 sketched the whole screen, by which no original finds its screenshot."""
        if photo.camera:
            return False
        with self.database.reading() as db:
            thumbnail = photos.thumbnail(db, photo.id)
        return bool(thumbnail and has_grounds(images.open_thumbnail(thumbnail), _LEAST_PAINTED))

    def apply(self, db: Connection, id: int, made: Described | None) -> None:
        if made is None:
            return
        # A model's vector takes long to make, and holds for as long as its thumbnail does.
        kept = vectors.of_photo(db, id) if made.thumbnail == photos.thumbnail(db, id) else {}
        files.replace(db, id, made.content, made.thumbnail)
        vectors.put(db, id, kept | made.vectors)
