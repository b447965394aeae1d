"""The public face. `Library` only connects the parts."""

import os
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Self, Unpack

from cbir.browsing import Browser
from cbir.errors import NotFound, Unavailable
from cbir.indexing import forgetting, relocation, roots, runs
from cbir.jobs import Progress
from cbir.paths import AnyPath, absolute, data_folder
from cbir.records import (
    Count,
    Explanation,
    Folder,
    IndexReport,
    Move,
    Page,
    Photo,
    Phrase,
    Profile,
    Removal,
    Result,
    Skipped,
    Status,
)
from cbir.search import comparison, folding
from cbir.search.engine import Engine
from cbir.search.examples import ExampleReader, PictureSource, find_photo
from cbir.search.options import Filters, Options, Region, check_options
from cbir.search.queries import Examples, query_of
from cbir.store import backups, photos, skipped
from cbir.store.database import Database
from cbir.typecheck import checked

if TYPE_CHECKING:
    from cbir.albums import Albums
    from cbir.duplicates import CheckReport, Duplicates


def default_path() -> Path:
    if named := os.environ.get("CBIR_DB"):
        return Path(named)
    return data_folder() / "library.db"


@checked
class Library:
    """Photo folders and all that is known of them, in one SQLite file.

    Any thread may use it, and other processes may use the same file. Methods that take long
    report to a `Progress`, which can also cancel them.
    """

    def __init__(self, path: AnyPath | None = None) -> None:
        """Open the file, or create it. The default is `$CBIR_DB`, or in the user's data folder."""
        self.path = absolute(path or default_path())
        self._database = Database(self.path)
        self._reader = ExampleReader()
        self._engine = Engine(self._database, self._reader)
        self._browser = Browser(self._database)

    def close(self) -> None:
        self._reader.close()
        self._database.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    # Searching

    def search(
        self,
        query: PictureSource | None = None,
        *,
        like: Sequence[PictureSource] = (),
        unlike: Sequence[PictureSource] = (),
        **options: Unpack[Options],
    ) -> Result:
        """Find the photos nearest to a picture, to some words, or to some colors.

        Args:
            query: A path, a Pillow image, a NumPy array or a file's bytes. Or a library photo, as
                its id or a match, which is then left out of its own matches.
            like: More examples of what is wanted.
            unlike: Examples of what is not.
            options: Words or colors, the method and the filters, which `Options` explains.
        """
        return self._engine.search(query, like, unlike, check_options(options))

    def warm_up(self) -> None:
        """Load what the first searches would have to."""
        for photo in self.browse(limit=1).photos:
            with suppress(NotFound, Unavailable):
                self.search(photo.id, copies_first=True)
                self.search(words="a photo")

    def profile(self, query: PictureSource, region: Region | None = None) -> Profile:
        """A picture's color histogram and its entropy."""
        with self._database.reading() as db:
            return comparison.profile(db, Examples([self._reader.open(db, query, region)]))

    def distances(
        self, query: PictureSource, photo_id: int, region: Region | None = None
    ) -> dict[str, dict[str, float]]:
        """The distance from a query to one photo, by method and measure, before any rerank."""
        with self._database.reading() as db:
            examples = Examples([self._reader.open(db, query, region)])
            return comparison.distances(db, examples, self._reader.open(db, photo_id))

    def explain(
        self,
        photo_id: int,
        query: PictureSource | None = None,
        *,
        like: Sequence[PictureSource] = (),
        unlike: Sequence[PictureSource] = (),
        **options: Unpack[Options],
    ) -> Explanation:
        """Why a photo stands where it does in the search that the other arguments spell."""
        result = self.search(query, like=like, unlike=unlike, **options)
        options = check_options(options)
        with self._database.reading() as db:
            asked = query_of(db, self._reader, query, like, unlike, options)
            return comparison.explain(db, asked, self._reader.open(db, photo_id), options, result)

    def fold(self, ids: Iterable[int]) -> list[list[Photo]]:
        """These photos, such as a page of matches, with the copies of each picture in one list.

        The best file leads each list, and the lists are in the order of their first ids.
        """
        with self._database.reading() as db:
            return folding.fold(db, ids)

    @cached_property
    def duplicates(self) -> "Duplicates":
        from cbir.duplicates import Duplicates

        return Duplicates(self._database)

    def check(self, folder: AnyPath, progress: Progress | None = None) -> "CheckReport":
        """Sort the files of a card or a disk by whether the library holds them. It adds none."""
        from cbir.duplicates import checking

        return checking.check(self._database, folder, progress or Progress())

    @cached_property
    def albums(self) -> "Albums":
        from cbir.albums import Albums

        return Albums(self._database)

    # Indexing

    def index(
        self, *folders: AnyPath, subject: bool | AnyPath = False, progress: Progress | None = None
    ) -> IndexReport:
        """Add these folders and read what is new or changed in them; with none, in all known ones.

        `subject` turns on search by words and subject for good: True downloads the model if it is
        not on this computer, and a folder takes it from there.
        """
        return runs.index(self._database, folders, subject, progress or Progress())

    def train(self, progress: Progress | None = None, *, reset: bool = False) -> None:
        """Learn the codebook of `pattern` from these photos or, with `reset`, use the built-in."""
        runs.train(self._database, reset, progress or Progress())

    def add_folder(self, *folders: AnyPath, separate: bool = False) -> None:
        """Add folders for the next `index` to read.

        One that would double an offline folder's photos raises `FolderMoved`, unless `separate`.
        """
        roots.add(self._database, folders, separate)

    def find_move(self, folder: AnyPath) -> Move | None:
        """The offline folder, if any, that has plainly moved to or into a folder not yet added."""
        return relocation.find_move(self._database, folder)

    def remove_folder(self, folder: AnyPath) -> Removal:
        """Take an added folder and its photos out of the library."""
        return roots.remove(self._database, folder)

    def relocate(self, old: AnyPath, new: AnyPath) -> None:
        """Point an added folder at the place where its photos are now. They keep their ids."""
        relocation.relocate(self._database, old, new)

    def exclude(self, folder: AnyPath) -> Removal:
        """Leave a subfolder and its photos out of the library, wherever it is moved."""
        return roots.exclude(self._database, folder)

    def include(self, folder: AnyPath) -> None:
        """Undo `exclude`, for the next `index`."""
        roots.include(self._database, folder)

    def forget(
        self, offline: bool = False, missing: bool = False, folder: AnyPath | None = None
    ) -> int:
        """Drop what is kept of offline or missing photos, all or a folder's, and count them."""
        return forgetting.forget(self._database, offline, missing, folder)

    def backup(self, file: AnyPath, progress: Progress | None = None) -> None:
        """Write a whole, checked copy of the library to a new file, even while it is in use."""
        backups.back_up(self._database, absolute(file), progress or Progress())

    @staticmethod
    def restore(
        file: AnyPath, path: AnyPath | None = None, progress: Progress | None = None
    ) -> Path | None:
        """Make a backup the library at `path`, which nobody may have open.

        Returns where the library that was there is kept, if there was one.
        """
        target = absolute(path or default_path())
        return backups.restore(absolute(file), target, progress or Progress())

    # Browsing

    def browse(
        self,
        folder: AnyPath | None = None,
        order: str = "taken",
        name: str | None = None,
        cursor: str | None = None,
        limit: int = 120,
        **filters: Unpack[Filters],
    ) -> Page:
        """A page of photos by `taken` (newest first), `name` or `entropy`.

        `name` is a part of the file name. `cursor` is a page's `next` or `previous`, "last", or a
        year or month to jump to, such as "2019-03". `Filters` explains the others.
        """
        return self._browser.page(folder, order, name, cursor, limit, filters)

    def months(
        self, folder: AnyPath | None = None, name: str | None = None, **filters: Unpack[Filters]
    ) -> list[Count]:
        """The months of the photos that `browse` would list, newest first.

        Photos of which only the year is known count under that. If a filter leaves thousands of
        photos, the library's months are given, without counts.
        """
        return self._browser.months(folder, name, filters)

    def places(self) -> list[Count]:
        """Where photos were taken, the place with the most first."""
        return self._browser.places()

    def interpret(self, text: str) -> Phrase:
        """Find the time and the place, if the library knows it, in "the beach in 2019 Lisbon"."""
        return self._browser.interpret(text)

    def subfolders(self, folder: AnyPath | None = None) -> list[Folder]:
        """The folders in a folder that hold photos; by default, the added folders."""
        return self._browser.subfolders(folder)

    def photo(self, id: int) -> Photo:
        with self._database.reading() as db:
            return find_photo(db, id)

    def photos(self, ids: Iterable[int]) -> list[Photo]:
        """The photos in the order asked for, without any that are gone."""
        with self._database.reading() as db:
            return photos.get(db, ids)

    def thumbnail(self, id: int) -> bytes:
        """A small JPEG, which is there even when the photo is offline."""
        with self._database.reading() as db:
            return photos.thumbnail(db, find_photo(db, id).id) or b""

    def preview(self, query: int | bytes, side: int = 2048) -> bytes:
        """A JPEG, for any browser, of a photo or of a file's bytes."""
        with self._database.reading() as db:
            return self._reader.preview(db, query, side)

    def status(self) -> Status:
        return self._browser.status()

    def entropies(self) -> list[int]:
        """How many photos have an entropy in each tenth of a bit, from 0 to 9."""
        with self._database.reading() as db:
            return photos.entropy_counts(db)

    def skipped(self, limit: int = 200, offset: int = 0) -> list[Skipped]:
        """The files that could not be indexed, and why."""
        with self._database.reading() as db:
            return skipped.listed(db, limit, offset)
