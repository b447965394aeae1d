"""Keeping the stored groups in step with the photos, and reading them and the choices."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from sqlite3 import Connection
from typing import cast

from cbir.duplicates.choices import named_files
from cbir.duplicates.grouping import Grouper
from cbir.duplicates.reasons import reasons
from cbir.duplicates.records import Choice, ChoiceKind, Group, Mark, Standing
from cbir.paths import from_key
from cbir.store import choices, groups, photos, settings, window
from cbir.store import duplicates as store
from cbir.store.database import Database

# Settings: the revision of the photos and the state of the folders that the groups show, and a
# number that rises whenever a group may have changed.
_GROUPED, _PLACES, _EDITION = "duplicates_grouped", "duplicates_places", "duplicates_edition"


@contextmanager
def current(database: Database) -> Iterator[Connection]:
    """A transaction in which the groups agree with the photos and folders."""
    with database.reading() as db:
        shown = settings.get(db, _GROUPED), settings.get(db, _PLACES)
        if shown[0] is None or shown == (window.revision(db), store.places(db)):
            yield db
            return
    with database.writing() as db:
        catch_up(db)
        yield db


def catch_up(db: Connection) -> None:
    if (revision := settings.get(db, _GROUPED)) is None:
        return
    changed = window.changed_since(db, revision)
    if changed is None or settings.get(db, _PLACES) != store.places(db):
        regroup_all(db)
    else:
        regroup(db, store.clusters_of(db, changed))
        settings.put(db, _GROUPED, window.revision(db))


def regroup_all(db: Connection) -> None:
    groups.clear_all(db)
    Grouper(db).regroup(store.all_clusters(db))
    settings.put(db, _EDITION, edition(db) + 1)
    settings.put(db, _GROUPED, window.revision(db))
    settings.put(db, _PLACES, store.places(db))


def regroup(db: Connection, clusters: list[int]) -> None:
    if clusters:
        Grouper(db).regroup(clusters)
        settings.put(db, _EDITION, edition(db) + 1)


def edition(db: Connection) -> int:
    return settings.get(db, _EDITION) or 0


def as_groups(db: Connection, stored: Iterable[groups.StoredGroup]) -> list[Group]:
    return [
        Group(
            group.kind,
            photos.get(db, [file.id for file in group.files]),
            group.files[0].id,
            group.saving,
            [_standing(file) for file in group.files],
        )
        for group in stored
    ]


def _standing(file: groups.StoredFile) -> Standing:
    words = reasons(file.advantages, file.companions, file.obstacles)
    return Standing(file.id, cast(Mark, file.mark), file.keeper, file.chosen, words)


def all_choices(db: Connection, of_kind: ChoiceKind | None) -> Iterator[Choice]:
    """Of one kind or all, those that still bear on anything, newest first."""
    preferences = choices.preferences(db)
    for verdict in choices.verdicts(db, of_kind):
        if verdict in preferences:
            folder, over = preferences[verdict]
            yield Choice(
                verdict, "prefer", [], [], from_key(folder), (over and from_key(over)) or None
            )
            continue
        entries = choices.entries_of(db, verdict)
        digests = dict.fromkeys(entry.digest for entry in entries)
        named = named_files(
            entries, [file for one in digests for file in store.with_digest(db, one)]
        )
        if len(named) > 1:
            kind = cast(ChoiceKind, entries[0].kind)
            kept = [id for id, one in named.items() if (kind, one.side) == ("keep", choices.KEPT)]
            yield Choice(verdict, kind, photos.get(db, named), kept)
