"""What pages show of a library: its photos in order, its folders, and its counts."""

from sqlite3 import Connection

from cbir import methods, phrases
from cbir.errors import BadOption
from cbir.methods.base import Method
from cbir.paths import AnyPath
from cbir.records import Count, Folder, MethodStatus, Page, Phrase, Status
from cbir.search.options import Filters, check_filters
from cbir.search.selection import period, text_query
from cbir.store import albums, browse, exclusions, folders, format, photos, skipped, vectors
from cbir.store.database import Database
from cbir.text import folded

MOST_PER_PAGE = 1000


def check_limit(limit: int) -> int:
    if not 1 <= limit <= MOST_PER_PAGE:
        raise BadOption(f"limit must be from 1 to {MOST_PER_PAGE}.")
    return limit


class Browser:
    def __init__(self, database: Database) -> None:
        self._database = database

    def page(
        self,
        folder: AnyPath | None,
        order: str,
        name: str | None,
        cursor: str | None,
        limit: int,
        filters: Filters,
    ) -> Page:
        if order not in browse.ORDERS:
            raise BadOption(f"order must be one of {', '.join(browse.ORDERS)}.")
        check_limit(limit)
        with self._database.reading() as db:
            subset = self._subset(db, folder, name, filters, limit)
            return browse.page(db, subset, order, cursor, limit)

    def months(self, folder: AnyPath | None, name: str | None, filters: Filters) -> list[Count]:
        with self._database.reading() as db:
            subset = self._subset(db, folder, name, filters, browse.FEW)
        return list(self._database.remembered(browse.months, subset))

    def places(self) -> list[Count]:
        return list(self._database.remembered(browse.places))

    def interpret(self, text: str) -> Phrase:
        check_filters({"text": text})
        return phrases.interpret(text, self._database.remembered(_place_names))

    def subfolders(self, folder: AnyPath | None) -> list[Folder]:
        if folder is None:
            return list(self._database.remembered(folders.added))
        with self._database.reading() as db:
            key = folders.resolve(db, folder)
        return list(self._database.remembered(folders.children, key))

    def status(self) -> Status:
        remembered = self._database.remembered
        everything = remembered(folders.totals)
        with self._database.reading() as db:
            by_method = {one.name: _method_status(db, one) for one in methods.in_order()}
            learned = (vectors.active(db, one.name) for one in methods.in_order() if one.learn)
            left_out = exclusions.listed(db)
            return Status(
                photos=everything.photos,
                offline=everything.offline,
                missing=everything.missing,
                skipped=remembered(skipped.count),
                size=format.size(db),
                folders=list(remembered(folders.added)),
                excluded=[exclusion.path for exclusion in left_out],
                exclusions=left_out,
                own_codebook=any(vector_set and vector_set.model for vector_set in learned),
                methods=by_method,
                subject=by_method[methods.SUBJECT.name],
            )

    def _subset(
        self,
        db: Connection,
        folder: AnyPath | None,
        name: str | None,
        filters: Filters,
        wanted: int,
    ) -> browse.Subset:
        check_filters(filters)
        key = None if folder is None else folders.resolve(db, folder)
        inside, total = self._database.remembered(folders.totals, key).photos, photos.count(db)
        (earliest, latest), everything = period(filters), browse.Subset()
        return browse.Subset(
            folder=key if inside < total else None,
            name=folded(name or "").strip() or None,
            match=text_query(db, filters),
            album=albums.id_of(db, album) if (album := filters.get("album")) else None,
            earliest=everything.earliest if earliest is None else earliest,
            latest=everything.latest if latest is None else latest,
            # Sorting reads all of the folder's photos; walking, wanted × total / inside.
            folder_is_small=inside < total and inside**2 < wanted * total,
        )


def _place_names(db: Connection) -> dict[str, str]:
    return phrases.place_names(place.name for place in browse.places(db))


def _method_status(db: Connection, method: Method) -> MethodStatus:
    vector_set = (vectors.newest if method.model else vectors.active)(db, method.name)
    model = vector_set.model if vector_set and method.model else None
    return MethodStatus(
        installed=method.model is None or method.model.installed(),
        model=model.decode() if model else None,
        described=vectors.described(db, vector_set) if vector_set else 0,
        ready=method.can_describe(model),
        outdated=bool(model and vector_set and vector_set.version < method.descriptor.version),
    )
