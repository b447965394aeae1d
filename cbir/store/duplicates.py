"""The files that the search for duplicates found to show one picture: a cluster."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from sqlite3 import Connection
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cbir.paths import from_key, keys_below
from cbir.store.lists import IN_LIST, id_list


class Member(NamedTuple):
    id: int
    digest: bytes
    folder_id: int
    folder: bytes
    mount: bytes | None
    name: bytes
    size: int
    offline: bool
    damaged: bool
    rank: int  # of its content in the cluster; 0 is the best
    companions: int  # flags

    @property
    def key(self) -> bytes:
        return self.folder + self.name

    @property
    def path(self) -> str:
        return from_key(self.key)


_COLUMNS = (
    "SELECT photos.id, photos.digest, folder, path, mount, name, size, offline, damaged,"
    " ifnull(rank, 0), ifnull(companions, 0)"
)
# A row of `duplicates` counts only while its photo still has the content that was found.
_AS_FOUND = "photos.id = photo AND photos.digest = duplicates.digest"
_ANY_PHOTO = (
    f"{_COLUMNS} FROM photos CROSS JOIN folders ON folders.id = folder"
    f" LEFT JOIN duplicates ON {_AS_FOUND} WHERE missing_since IS NULL"
)
_CLUSTERED = (
    f"{_COLUMNS} FROM duplicates CROSS JOIN photos ON {_AS_FOUND}"
    " CROSS JOIN folders ON folders.id = folder WHERE missing_since IS NULL"
)


def repeated_digests(db: Connection) -> list[bytes]:
    rows = db.execute(
        "SELECT digest FROM photos WHERE missing_since IS NULL GROUP BY digest HAVING count(*) > 1"
    )
    return [digest for (digest,) in rows]


def comparable(db: Connection, among: Iterable[int] | None = None) -> NDArray[np.int64]:
    """In order, one photo for each content whose pixels are all that it holds."""
    select = (
        "SELECT id FROM photos WHERE missing_since IS NULL AND NOT compound AND format != 'RAW'"
        " AND id = (SELECT id FROM photos AS twin"
        "  WHERE twin.digest = photos.digest AND twin.missing_since IS NULL LIMIT 1)"
    )
    rows = (
        db.execute(select)
        if among is None
        else db.execute(f"{select} AND id {IN_LIST}", [id_list(among)])
    )
    return np.sort(np.fromiter((id for (id,) in rows), np.int64))


def with_digest(db: Connection, digest: bytes) -> list[Member]:
    """The photos with one content, whether or not a search has found them."""
    rows = db.execute(f"{_ANY_PHOTO} AND photos.digest = ? ORDER BY photos.id", [digest])
    return list(map(Member._make, rows))


def with_ids(db: Connection, ids: Iterable[int]) -> list[Member]:
    return list(
        map(Member._make, db.execute(f"{_ANY_PHOTO} AND photos.id {IN_LIST}", [id_list(ids)]))
    )


def members(db: Connection, cluster: int) -> list[Member]:
    """The best content first."""
    rows = db.execute(f"{_CLUSTERED} AND cluster = ? ORDER BY rank, photo", [cluster])
    return list(map(Member._make, rows))


def replace_clusters(db: Connection, clusters: Iterable[list[Member]]) -> None:
    db.execute("DELETE FROM duplicates")
    # A photo whose file changed during the search can come up under both its contents.
    db.executemany(
        "INSERT OR IGNORE INTO duplicates VALUES (?, ?, ?, ?, ?)",
        (
            (file.id, number, file.rank, file.digest, int(file.companions))
            for number, cluster in enumerate(clusters)
            for file in cluster
        ),
    )


def in_albums(db: Connection) -> set[int]:
    return {photo for (photo,) in db.execute("SELECT photo FROM album_entries")}


def set_companions(db: Connection, companions: Mapping[int, int]) -> None:
    update = "UPDATE duplicates SET companions = ? WHERE photo = ?"
    db.executemany(update, [(int(flags), id) for id, flags in companions.items()])


def all_clusters(db: Connection) -> list[int]:
    return [cluster for (cluster,) in db.execute("SELECT DISTINCT cluster FROM duplicates")]


def clusters_of(db: Connection, photos: Iterable[int]) -> list[int]:
    select = f"SELECT DISTINCT cluster FROM duplicates WHERE photo {IN_LIST}"
    return [cluster for (cluster,) in db.execute(select, [id_list(photos)])]


def clusters_with(db: Connection, digests: Iterable[bytes]) -> list[int]:
    return clusters_of(db, [file.id for digest in digests for file in with_digest(db, digest)])


def clusters_below(db: Connection, folder: bytes) -> list[int]:
    rows = db.execute(
        "SELECT DISTINCT cluster FROM folders CROSS JOIN photos ON folder = folders.id"
        " CROSS JOIN duplicates ON photo = photos.id WHERE path >= ? AND path < ?",
        keys_below(folder),
    )
    return [cluster for (cluster,) in rows]


def places(db: Connection) -> str:
    """All that decisions rest on and that can change while no photo does, as text to compare."""
    roots = db.execute("SELECT path FROM roots").fetchall()
    drives = db.execute(
        "SELECT mount, count(*), total(id) FROM folders WHERE offline GROUP BY mount"
        " UNION ALL SELECT DISTINCT mount, 0, 0 FROM folders ORDER BY 1, 2"
    ).fetchall()
    return repr([roots, drives])


def known_copies(db: Connection, ids: Iterable[int]) -> list[list[int]]:
    """Those of these photos that are known to be copies of one another, the best version first.

    Identical files are always known. Other versions are once a search for duplicates has found
    them, unless their owner has set them apart.
    """
    rows = db.execute(
        "SELECT photos.id, photos.digest, cluster FROM photos"
        f" LEFT JOIN duplicates ON {_AS_FOUND} WHERE photos.id {IN_LIST}"
        " ORDER BY rank IS NULL, rank",
        [id_list(ids)],
    ).fetchall()
    listed = db.execute(
        "SELECT json_extract(value, '$[0]'), keeper FROM duplicate_groups, json_each(files)"
        f" WHERE cluster {IN_LIST}",
        [id_list({cluster for *_, cluster in rows if cluster is not None})],
    )
    keepers = dict(listed.fetchall())
    group_of = {digest: keepers[id] for id, digest, _ in rows if id in keepers}
    copies = defaultdict(list)
    for id, digest, _ in rows:
        copies[group_of.get(digest, digest)].append(id)
    return [ids for ids in copies.values() if len(ids) > 1]
