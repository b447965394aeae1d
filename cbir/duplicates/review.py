"""What `library.duplicates` offers."""

from collections.abc import Iterable
from itertools import islice
from sqlite3 import Connection

from cbir.duplicates import finding, listing, rechecking
from cbir.duplicates.companions import CompanionFinder
from cbir.duplicates.rechecking import CheckedSpares
from cbir.duplicates.records import (
    Choice,
    ChoiceKind,
    Dismissal,
    DuplicatesState,
    FolderShare,
    Group,
    Overlap,
    Spares,
)
from cbir.errors import BadOption, NotFound, Unavailable
from cbir.jobs import Progress
from cbir.paths import AnyPath, from_key
from cbir.search.references import id_of
from cbir.store import choices, folders, groups, settings, window
from cbir.store import duplicates as store
from cbir.store.database import Database

_SEARCHED = "duplicates_searched"  # a setting: the revision of the photos that was searched
_LARGEST = 2**63 - 1  # of SQLite's integers


class Duplicates:
    """A photo is given by its id or its path. Each choice returns its verdict, for `restore`."""

    def __init__(self, database: Database) -> None:
        self._database = database

    # Looking

    def find(self, progress: Progress | None = None) -> None:
        """Search the whole library. Until it has finished, the earlier groups stay."""
        with self._database.reading() as db:
            revision = window.revision(db)
        clusters = finding.find(self._database, progress or Progress())
        with self._database.writing() as db:
            store.replace_clusters(db, clusters)
            settings.put(db, _SEARCHED, revision)
            listing.regroup_all(db)

    def state(self) -> DuplicatesState:
        with listing.current(self._database) as db:
            searched = settings.get(db, _SEARCHED)
            stale = searched not in (None, window.revision(db))
            return DuplicatesState(searched is not None, stale, *groups.totals(db))

    def groups(
        self,
        offset: int = 0,
        limit: int | None = None,
        order: str = "saving",
        undecided: bool = False,
    ) -> list[Group]:
        """What the last search found, less what is gone or dismissed.

        The largest `saving` comes first, or the largest `size`: an order that no choice changes.
        `undecided` leaves out the groups in which no file waits for a choice.
        """
        if order not in groups.ORDERS:
            raise BadOption("order must be saving or size.")
        page = _page(offset, limit)
        with listing.current(self._database) as db:
            return listing.as_groups(db, groups.page(db, *page, order, undecided))

    def of_kind(self, kind: str | None) -> list[Group]:
        """The groups of one kind or all. Identical files within a `same` group count as a group."""
        check_kind(kind)
        return _of_kind(self.groups(), kind)

    def group_of(self, photo: int | AnyPath) -> Group:
        with listing.current(self._database) as db:
            return listing.as_groups(db, [_group_of(db, id_of(db, photo))])[0]

    def overlaps(self, limit: int = 100) -> list[Overlap]:
        """Pairs of folders with the same photos, which `prefer` settles; the largest first."""
        with listing.current(self._database) as db:
            return [
                Overlap(*(FolderShare(from_key(key), *counts) for key, *counts in pair))
                for pair in groups.overlaps(db, _page(0, limit)[1])
            ]

    # Choosing

    def keep(self, *photos: int | AnyPath, among: Iterable[int] | None = None) -> int:
        """Keep these photos, and make spares of the other files of their groups, as they are now.

        `among` names the files that the choice is about, if those are not whole groups.
        """
        if not photos:
            raise BadOption("Name a photo to keep.")
        with self._database.writing() as db:
            listing.catch_up(db)
            kept = {id_of(db, photo) for photo in photos}
            listed = {file.id for id in kept for file in _group_of(db, id).files}
            ids = listed if among is None else kept | listed.intersection(among)
            sides = {id: choices.KEPT if id in kept else choices.GIVEN_UP for id in ids}
            return _choose(db, "keep", sides)

    def prefer(self, folder: AnyPath, over: AnyPath | None = None) -> int:
        """Keep the copies in and below this folder, where they hold all that the others do.

        With `over`, the choice is only between the files directly in these two folders.
        """
        with self._database.writing() as db:
            listing.catch_up(db)
            key = folders.resolve(db, folder)
            other = None if over is None else folders.resolve(db, over)
            if key == other:
                raise BadOption("Name two different folders.")
            verdict = choices.add_preference(db, key, other)
            listing.regroup(db, store.clusters_below(db, key))
        return verdict

    def dismiss(self, photo_ids: Iterable[int | AnyPath]) -> int:
        """Never list any two of these photos together again."""
        with self._database.writing() as db:
            ids = {id_of(db, photo) for photo in photo_ids}
            if len(ids) < 2:
                raise BadOption("Name at least two photos that are not duplicates of each other.")
            return _choose(db, "dismiss", {id: side for side, id in enumerate(sorted(ids))})

    def take_out(self, photo: int | AnyPath) -> int:
        """Take one file out of its group. From a group of several versions, its copies go too."""
        with self._database.writing() as db:
            listing.catch_up(db)
            id = id_of(db, photo)
            group = _group_of(db, id)
            members = store.with_ids(db, [file.id for file in group.files])
            digest = next(file.digest for file in members if file.id == id)
            sides = {
                file.id: int(file.digest == digest if group.kind == "same" else file.id == id)
                for file in members
            }
            return _choose(db, "dismiss", sides)

    def restore(self, verdict: int) -> None:
        """Undo a choice."""
        with self._database.writing() as db:
            if not (0 < verdict <= _LARGEST and choices.exists(db, verdict)):
                raise NotFound("There is no such choice. It may have been undone already.")
            if preference := choices.preferences(db).get(verdict):
                clusters = store.clusters_below(db, preference[0])
            else:
                digests = {entry.digest for entry in choices.entries_of(db, verdict)}
                clusters = store.clusters_with(db, digests)
            choices.remove(db, verdict)
            listing.regroup(db, clusters)

    def choices(self, offset: int = 0, limit: int | None = None) -> list[Choice]:
        """The choices about folders, and about photos of which two are left; newest first."""
        return self._choices(None, offset, limit)

    def dismissed(self, offset: int = 0, limit: int | None = None) -> list[Dismissal]:
        """The dismissals among those."""
        dismissals = self._choices("dismiss", offset, limit)
        return [Dismissal(one.verdict, one.photos) for one in dismissals]

    def _choices(self, kind: ChoiceKind | None, offset: int, limit: int | None) -> list[Choice]:
        start, count = _page(offset, limit)
        with self._database.reading() as db:
            return list(islice(islice(listing.all_choices(db, kind), start, None), count))

    # Exporting

    def spares(self, kind: str | None = None, progress: Progress | None = None) -> Spares:
        """The files that can go, from the groups of one kind or all, each checked on disk now."""
        return self.check_spares(kind, progress).result

    def check_spares(
        self, kind: str | None = None, progress: Progress | None = None
    ) -> CheckedSpares:
        """`spares`, for a list that is handed out later, through `confirm`."""
        check_kind(kind)
        progress = progress or Progress()
        self._renew_companions(progress)
        with listing.current(self._database) as db:
            listed = listing.as_groups(db, groups.page(db, 0, _LARGEST))
            edition = listing.edition(db)
        return rechecking.recheck(_of_kind(listed, kind), kind, edition, progress)

    def is_current(self, spares: CheckedSpares) -> bool:
        """Whether the groups and choices are still those that were checked."""
        with listing.current(self._database) as db:
            return listing.edition(db) == spares.edition

    def confirm(self, spares: CheckedSpares) -> Spares:
        """The list, if neither its groups nor its files have changed since the check."""
        if not (self.is_current(spares) and spares.files_are_unchanged()):
            raise Unavailable("Some files have changed since they were checked. Check them again.")
        return spares.result

    def _renew_companions(self, progress: Progress) -> None:
        with self._database.reading() as db:
            if not (clusters := [store.members(db, one) for one in store.all_clusters(db)]):
                return
            finder = CompanionFinder(db, progress)
        changed = {
            now.id: now.companions
            for files in clusters
            for before, now in zip(files, finder.noted(files), strict=True)
            if now != before
        }
        if changed:
            with self._database.writing() as db:
                store.set_companions(db, changed)
                listing.regroup(db, store.clusters_of(db, changed))


def check_kind(kind: str | None) -> None:
    if kind not in (None, "identical", "same"):
        raise BadOption("kind must be identical or same, or left out for both.")


def _of_kind(listed: list[Group], kind: str | None) -> list[Group]:
    if kind != "identical":
        return [group for group in listed if kind in (None, group.kind)]
    parts = [part for group in listed for part in group.identical_parts()]
    return sorted(parts, key=lambda part: -part.saving)


def _choose(db: Connection, kind: str, sides: dict[int, int]) -> int:
    members = store.with_ids(db, sides)
    verdict = choices.add(db, kind, [(file, sides[file.id]) for file in members])
    listing.regroup(db, store.clusters_with(db, {file.digest for file in members}))
    return verdict


def _group_of(db: Connection, id: int) -> groups.StoredGroup:
    for cluster in store.clusters_of(db, [id]):
        for group in groups.of_cluster(db, cluster):
            if any(file.id == id for file in group.files):
                return group
    raise NotFound("That photo is in no group of duplicates. Look at the list again.")


def _page(offset: int, limit: int | None) -> tuple[int, int]:
    if offset < 0 or (limit is not None and limit < 0):
        raise BadOption("The offset and the limit cannot be negative.")
    return min(offset, _LARGEST), _LARGEST if limit is None else min(limit, _LARGEST)
