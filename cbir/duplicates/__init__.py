"""Groups of copies: finding them, reviewing them, and listing the spares. Nothing is deleted."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from sqlite3 import Connection

from cbir.duplicates import finding, grouping, vetting
from cbir.duplicates.records import Dismissal, DuplicatesState, Group, Spare, Spares
from cbir.errors import BadOption, NotFound
from cbir.jobs import Progress
from cbir.store import duplicates as store
from cbir.store import photos, settings, window
from cbir.store.database import Database

__all__ = ["Dismissal", "Duplicates", "DuplicatesState", "Group", "Spare", "Spares"]

# Settings: the revision of the photos that was searched, and the one that the groups show.
_SEARCHED, _GROUPED = "duplicates_searched", "duplicates_grouped"
_LARGEST = 2**63 - 1  # of SQLite's integers


class Duplicates:
    def __init__(self, database: Database) -> None:
        self._database = database

    def find(self, progress: Progress | None = None) -> None:
        """Search the whole library. Until it has finished, the earlier groups stay."""
        with self._database.reading() as db:
            revision = window.revision(db)
        pictures = finding.find(self._database, progress or Progress())
        with self._database.writing() as db:
            store.replace_pictures(db, pictures)
            settings.put(db, _SEARCHED, revision)
            _catch_up(db, store.all_pictures(db))

    def state(self) -> DuplicatesState:
        with self._current() as db:
            searched = settings.get(db, _SEARCHED)
            stale = searched not in (None, window.revision(db))
            return DuplicatesState(searched is not None, stale, *store.totals(db))

    def groups(self, offset: int = 0, limit: int | None = None) -> list[Group]:
        """What the last search found, less what is gone or dismissed; the largest saving first."""
        page = _page(offset, limit)
        with self._current() as db:
            return [
                Group(kind, photos.get(db, ids), ids[0], saving)
                for kind, saving, ids in store.groups(db, *page)
            ]

    def of_kind(self, kind: str | None) -> list[Group]:
        """The groups of one kind or all. Identical files within a `same` group count as a group."""
        check_kind(kind)
        if kind != "identical":
            return [group for group in self.groups() if kind in (None, group.kind)]
        parts = [part for group in self.groups() for part in group.identical_parts()]
        return sorted(parts, key=lambda part: -part.saving)

    def dismiss(self, photo_ids: Iterable[int]) -> int:
        """Never list any two of these photos together again. Returns the verdict, for `restore`."""
        ids = set(photo_ids)
        if len(ids) < 2:
            raise BadOption("Name at least two photos that are not duplicates of each other.")
        with self._database.writing() as db:
            if len(photos.get(db, ids)) < len(ids):
                raise NotFound("One of these photos has left the library. Look at the list again.")
            verdict = store.add_dismissal(db, ids)
            grouping.regroup(db, store.pictures_of(db, ids))
        return verdict

    def restore(self, verdict: int) -> None:
        """Undo a dismissal."""
        with self._database.writing() as db:
            ids = store.remove_dismissal(db, verdict) if 0 < verdict <= _LARGEST else []
            if not ids:
                raise NotFound("There is no such dismissal. It may have been undone already.")
            grouping.regroup(db, store.pictures_of(db, ids))

    def dismissed(self, offset: int = 0, limit: int | None = None) -> list[Dismissal]:
        """The dismissals of which two photos or more are left, newest first."""
        page = _page(offset, limit)
        with self._database.reading() as db:
            return [
                Dismissal(verdict, photos.get(db, ids))
                for verdict, ids in store.dismissals(db, *page)
            ]

    def spares(self, kind: str | None = None, progress: Progress | None = None) -> Spares:
        """The files that can go, from the groups of one kind or all, each checked on disk now."""
        return vetting.spares(self.of_kind(kind), progress or Progress())

    @contextmanager
    def _current(self) -> Iterator[Connection]:
        """A transaction in which the groups agree with the photos."""
        with self._database.reading() as db:
            if settings.get(db, _GROUPED) in (None, window.revision(db)):
                yield db
                return
        with self._database.writing() as db:
            changed = window.changed_since(db, settings.get(db, _GROUPED))
            _catch_up(
                db, store.all_pictures(db) if changed is None else store.pictures_of(db, changed)
            )
            yield db


def check_kind(kind: str | None) -> None:
    if kind not in (None, "identical", "same"):
        raise BadOption("kind must be identical or same, or left out for both.")


def _catch_up(db: Connection, pictures: list[int]) -> None:
    grouping.regroup(db, pictures)
    settings.put(db, _GROUPED, window.revision(db))


def _page(offset: int, limit: int | None) -> tuple[int, int]:
    if offset < 0 or (limit is not None and limit < 0):
        raise BadOption("The offset and the limit cannot be negative.")
    return min(offset, _LARGEST), _LARGEST if limit is None else min(limit, _LARGEST)
