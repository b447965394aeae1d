"""Whether a keeper lies in a place that the owner means to keep as much as a file's own."""

import os
from enum import IntFlag, auto
from sqlite3 import Connection

from cbir.store import choices, folders
from cbir.store.duplicates import Member

# In lower case, as systems, photo programs and people name them. The scan skips the hidden ones.
_TRASH = {
    *("trash", "trashed", "trashes", "trash can", "bin", "recycle bin", "rubbish", "junk"),
    *("deleted", "deleted items", "deleted photos", "recently deleted", "to delete", "delete"),
    *("papierkorb", "corbeille", "papelera", "cestino", "lixeira", "prullenbak", "papperskorg"),
    *("kosz", "корзина", "ゴミ箱", "回收站", "垃圾桶", "휴지통"),
}  # fmt: skip


class Obstacle(IntFlag):
    """Why a file is no spare of a keeper, whatever they hold. Libraries store these numbers."""

    OTHER_FOLDER = auto()  # of two equal files, either may be the one that is in order
    OTHER_DRIVE = auto()  # or another added folder: it may be a card, or a backup
    UNCOMPARED = auto()
    PREFERRED = auto()
    # No choice overrules these.
    KEEPER_IN_TRASH = auto()
    KEEPER_DAMAGED = auto()
    OFFLINE = auto()
    LINE_BREAK = auto()

    PLACE = OTHER_FOLDER | OTHER_DRIVE
    FIRM = KEEPER_IN_TRASH | KEEPER_DAMAGED | OFFLINE | LINE_BREAK


def is_in_trash(folder: bytes) -> bool:
    return any(part.strip("_ ") in _TRASH for part in os.fsdecode(folder).lower().split("/"))


class Places:
    """The added folders, and what the owner has said about folders."""

    def __init__(self, db: Connection) -> None:
        self._roots = sorted(folders.scope(db).roots, key=len, reverse=True)
        preferences = choices.preferences(db).values()
        self._preferred = [folder for folder, over in preferences if over is None]
        self._pairs = {frozenset([folder, over]): folder for folder, over in preferences if over}

    def obstacle(self, file: Member, keeper: Member, equal: bool) -> Obstacle:
        """`equal` says that either file holds all that the other does."""
        if file.folder == keeper.folder:
            return Obstacle(0)
        trashed = is_in_trash(file.folder)
        if is_in_trash(keeper.folder) and not trashed:
            return Obstacle.KEEPER_IN_TRASH
        if self._is_preferred(file.folder, keeper.folder):
            return Obstacle.PREFERRED
        if self._is_preferred(keeper.folder, file.folder):
            return Obstacle(0)
        if (self._root(file), file.mount) != (self._root(keeper), keeper.mount):
            return Obstacle.OTHER_DRIVE
        return Obstacle.OTHER_FOLDER if equal and not trashed else Obstacle(0)

    def order(self, folders: set[bytes]) -> dict[bytes, tuple[bool, bool, int]]:
        """A key for each of a group's folders, by which the likeliest to stay come first."""
        passed_over = {
            folder
            for pair, kept in self._pairs.items()
            if pair <= folders
            for folder in pair - {kept}
        }
        return {
            folder: (
                is_in_trash(folder),
                folder in passed_over,
                -sum(map(folder.startswith, self._preferred)),
            )
            for folder in folders
        }

    def _is_preferred(self, folder: bytes, other: bytes) -> bool:
        if kept := self._pairs.get(frozenset([folder, other])):
            return kept == folder
        return any(folder.startswith(top) and not other.startswith(top) for top in self._preferred)

    def _root(self, file: Member) -> bytes | None:
        return next(filter(file.folder.startswith, self._roots), None)
