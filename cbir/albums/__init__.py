"""Albums: photos that their owner gathered, in an order. No file is ever touched."""

from collections.abc import Iterable, Iterator
from sqlite3 import Connection
from typing import Literal

from cbir.albums import archive
from cbir.errors import BadOption, NotFound
from cbir.jobs import Progress
from cbir.paths import AnyPath, from_key
from cbir.records import Album, AlbumEntry, Match, Photo, ZipReport
from cbir.search.examples import album_examples
from cbir.search.references import id_of, spellings
from cbir.store import albums, folders
from cbir.store.albums import SELECTION
from cbir.store.database import Database
from cbir.text import UNPRINTABLE, quoted

__all__ = ["LONGEST_NAME", "SELECTION", "Albums"]

LONGEST_NAME = 100

PhotoReference = int | AnyPath | Photo | Match | AlbumEntry


class Albums:
    """A library's albums. A photo is given by its id or path, or as a photo, match or entry.

    Each change is made whole or not at all, and returns the album as it is then.
    """

    def __init__(self, database: Database) -> None:
        self._database = database

    # Reading. Every page asks for the current album, so answers are kept until something changes.

    def __iter__(self) -> Iterator[Album]:
        return iter(self._database.remembered(albums.listed))

    def names(self) -> list[str]:
        return list(self._database.remembered(albums.names))

    def get(self, name: str) -> Album:
        return self._database.remembered(albums.get, name)

    def current(self) -> Album:
        """The album that a tick on a page adds to."""
        return self._database.remembered(albums.get)

    def entries(self, name: str, offset: int = 0, limit: int | None = None) -> list[AlbumEntry]:
        """In the album's order, with the photos that are missing."""
        if not all(0 <= number < 2**63 for number in (offset, limit or 0)):
            raise BadOption("offset and limit must be 0 or more.")
        with self._database.reading() as db:
            return albums.entries(db, name, offset, limit)

    def ids(self, name: str) -> list[int]:
        """Of the entries, in order."""
        return list(self._database.remembered(albums.entry_ids, name))

    def examples(self, name: str) -> list[int]:
        """The photos that a search for more like this album goes by."""
        return list(self._database.remembered(album_examples, name))

    # Changing

    def add(self, name: str, photos: Iterable[PhotoReference] = ()) -> Album:
        """Put photos at the end, unless they are in it. An album that is new is made."""
        with self._database.writing() as db:
            name = _create(db, name)
            albums.append(db, name, [id_of(db, _id_or_path(photo)) for photo in photos])
            return albums.get(db, name)

    def remove(self, name: str, photos: Iterable[PhotoReference]) -> Album:
        with self._database.writing() as db:
            albums.remove(db, name, _entry_ids(db, name, photos))
            return albums.get(db, name)

    def move(
        self, name: str, photos: Iterable[PhotoReference], before: PhotoReference | None = None
    ) -> Album:
        """Put some of its photos, in the order given, before another one or at the end."""
        with self._database.writing() as db:
            order = albums.entry_ids(db, name)
            moving = dict.fromkeys(_entry_ids(db, name, photos))
            target = [] if before is None else _entry_ids(db, name, [before])
            if strangers := {*moving, *target}.difference(order):
                raise NotFound(f"Photo {min(strangers)} is not in {quoted(name)}. Add it first.")
            cut = order.index(target[0]) if target else len(order)
            head, tail = (
                [id for id in part if id not in moving] for part in (order[:cut], order[cut:])
            )
            albums.set_order(db, name, [*head, *moving, *tail])
            return albums.get(db, name)

    def sort(self, name: str, by: Literal["taken", "name"] = "taken") -> Album:
        """Put the oldest photo first, or the file names in order."""
        with self._database.writing() as db:
            albums.set_order(db, name, albums.entry_ids(db, name, sorted_by=by))
            return albums.get(db, name)

    def rename(self, name: str, new_name: str) -> Album:
        with self._database.writing() as db:
            name, new_name = _create(db, albums.resolve(db, name)), _checked_name(new_name)
            if (other := albums.find(db, new_name)) and other != name:
                raise BadOption(f"There is an album {quoted(other)} already. Choose another name.")
            if albums.current(db) == name:
                albums.set_current(db, new_name)
            albums.rename(db, name, new_name)
            return albums.get(db, new_name)

    def make_current(self, name: str) -> Album:
        with self._database.writing() as db:
            albums.set_current(db, albums.resolve(db, name))
            return albums.get(db, name)

    def delete(self, name: str) -> None:
        with self._database.writing() as db:
            if albums.resolve(db, name) == albums.current(db):
                albums.set_current(db, SELECTION)
            albums.delete(db, name)

    # Handing over

    def zip(
        self, name: str, file: AnyPath, jpeg: bool = False, progress: Progress | None = None
    ) -> ZipReport:
        """Write its files or, with `jpeg`, full-size JPEGs of them to a new ZIP file."""
        with self._database.reading() as db:
            roots = [from_key(key) for key in folders.scope(db).roots]
        return archive.save(self._archive(name, jpeg, progress or Progress()), file, roots)

    def stream(self, name: str, jpeg: bool = False) -> Iterator[bytes]:
        """The same ZIP in pieces, each made when it is asked for."""
        return self._archive(name, jpeg, Progress()).pieces()

    def _archive(self, name: str, jpeg: bool, progress: Progress) -> archive.Archive:
        entries = self.entries(name)
        if not entries:
            raise BadOption(f"The album {quoted(name)} is empty. Add some photos to it first.")
        return archive.Archive(self._database, entries, jpeg, progress)


def _checked_name(name: str) -> str:
    name = " ".join(name.split())
    if not 0 < len(name) <= LONGEST_NAME or UNPRINTABLE.search(name):
        raise BadOption(f"Give the album a name of 1 to {LONGEST_NAME} printable characters.")
    return name


def _create(db: Connection, name: str) -> str:
    """The name of an album, which is made if it is new."""
    name = _checked_name(name)
    name = albums.find(db, name) or name
    albums.create(db, name)
    return name


def _id_or_path(photo: PhotoReference) -> int | AnyPath:
    return photo.id if isinstance(photo, Photo | Match | AlbumEntry) else photo


def _entry_ids(db: Connection, name: str, photos: Iterable[PhotoReference]) -> list[int]:
    """The ids of photos, among which the album's missing ones count too."""
    wanted = [_id_or_path(photo) for photo in photos]
    members = set(albums.entry_ids(db, name))
    has_paths = not all(isinstance(photo, int) for photo in wanted)
    by_path = {entry.path: entry.id for entry in albums.entries(db, name)} if has_paths else {}

    def member(photo: int | AnyPath) -> int | None:
        if isinstance(photo, int):
            return photo if photo in members else None
        return next(filter(None, map(by_path.get, spellings(photo))), None)

    return [member(photo) or id_of(db, photo) for photo in wanted]
