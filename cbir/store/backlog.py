"""The photos whose files must be read again, because a newer reader would find more in them."""

from collections.abc import Iterable
from sqlite3 import Connection

from cbir.store import settings
from cbir.store.lists import IN_LIST, id_list


def is_current(db: Connection, task: str, version: int) -> bool:
    return bool((settings.get(db, f"{task}_version") or 0) >= version)


def queue_all(db: Connection, task: str, version: int) -> None:
    db.execute("INSERT OR IGNORE INTO backlog SELECT id, ? FROM photos", [task])
    settings.put(db, f"{task}_version", version)


def queue(db: Connection, task: str, photos: Iterable[int]) -> None:
    insert = f"INSERT OR IGNORE INTO backlog SELECT id, ? FROM photos WHERE id {IN_LIST}"
    db.execute(insert, [task, id_list(photos)])


def share(db: Connection, photo: int, copy: int) -> None:
    """A copy that takes over what is stored of a photo lacks all that the photo lacks."""
    insert = "INSERT OR IGNORE INTO backlog SELECT ?, task FROM backlog WHERE photo = ?"
    db.execute(insert, [copy, photo])


def within_reach(db: Connection, task: str) -> list[int]:
    """Newest first. Offline and missing photos wait for their return."""
    rows = db.execute(
        "SELECT photo FROM backlog CROSS JOIN photos ON photos.id = photo"
        " CROSS JOIN folders ON folders.id = folder"
        " WHERE task = ? AND missing_since IS NULL AND NOT offline ORDER BY taken DESC, photo",
        [task],
    )
    return [photo for (photo,) in rows]


def finish(db: Connection, task: str, photo: int) -> bool:
    """Take a photo off the list. False if it has been forgotten meanwhile."""
    delete = "DELETE FROM backlog WHERE photo = ? AND task = ?"
    return db.execute(delete, [photo, task]).rowcount > 0
