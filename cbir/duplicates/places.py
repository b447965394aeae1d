"""Whether a keeper lies in a place that the owner means to keep as much as a file's own."""

import os
import re
from enum import IntFlag, auto
from functools import lru_cache
from sqlite3 import Connection

from cbir.store import choices, folders
from cbir.store.duplicates import Member

# In lower case, as systems, photo programs and people name them. The scan skips the hidden ones.
_TRASH = {
    *("trash", "trashed", "trashes", "trash can", "bin", "recycle bin", "rubbish", "junk"),
    *("recycler", "recycled", "recently deleted", "to delete", "to be deleted", "delete"),
    *(f"deleted{what}" for what in ("", " items", " files", " photos", " pictures", " images")),
    *("papierkorb", "corbeille", "papelera", "cestino", "lixeira", "prullenbak", "papperskorg"),
    *("kosz", "корзина", "ゴミ箱", "回收站", "垃圾桶", "휴지통"),
}  # fmt: skip
_WORDS = re.compile(r"[^\W\d_]+")  # so that ".Trash-1000" and "_to_delete" count too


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


@lru_cache(maxsize=4096)
def trash_of(folder: bytes) -> bytes:
    """The key of the nearest trash folder at or above a folder; empty if there is none."""
    parts = folder.split(b"/")
    for depth in range(len(parts), 0, -1):
        if " ".join(_WORDS.findall(os.fsdecode(parts[depth - 1]).lower())) in _TRASH:
            return b"/".join([*parts[:depth], b""])
    return b""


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
        if not file.folder.startswith(trash_of(keeper.folder)):
            return Obstacle.KEEPER_IN_TRASH
        if self._is_preferred(file.folder, keeper.folder):
            return Obstacle.PREFERRED
        if self._is_preferred(keeper.folder, file.folder):
            return Obstacle(0)
        if (self._root(file), file.mount) != (self._root(keeper), keeper.mount):
            return Obstacle.OTHER_DRIVE
        trashed = not keeper.folder.startswith(trash_of(file.folder))
        return Obstacle.OTHER_FOLDER if equal and not trashed else Obstacle(0)

    def order(self, folders: set[bytes]) -> dict[bytes, tuple[int, bool, int]]:
        """A key for each of a group's folders, by which the likeliest to stay come first."""
        passed_over = {
            folder
            for pair, kept in self._pairs.items()
            if pair <= folders
            for folder in pair - {kept}
        }
        return {
            folder: (
                len(trash_of(folder)),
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
