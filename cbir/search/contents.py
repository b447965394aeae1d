"""The strict comparison of two contents, read from whichever of their files is at hand."""

from contextlib import suppress
from sqlite3 import Connection
from typing import NamedTuple, Self

from cbir import images
from cbir.errors import BadPicture
from cbir.matching import strict
from cbir.matching.difference import matching_turn
from cbir.matching.versions import Comparison
from cbir.store import duplicates, photos


class Content(NamedTuple):
    """Some bytes, and the files that should hold them."""

    digest: bytes
    paths: list[str]
    file_size: int
    size: tuple[int, int]
    thumbnail: bytes

    @classmethod
    def of(cls, db: Connection, id: int) -> Self | None:
        """None if the photo has left the library."""
        found, thumbnail = photos.get(db, [id]), photos.thumbnail(db, id)
        if not (found and thumbnail):
            return None
        (photo,) = found
        digest = bytes.fromhex(photo.digest)
        paths = [file.path for file in duplicates.with_digest(db, digest)]
        return cls(digest, paths, photo.size, (photo.width, photo.height), thumbnail)

    def version(self) -> strict.Version:
        for path in self.paths:
            with suppress(OSError):
                if images.digest(data := images.read(path)) == self.digest:
                    return strict.Version(data, self.size)
        raise BadPicture("This file is gone or has changed. Index its folder again.")


def turn_between(first: Content, second: Content) -> int | None:
    """None if even their thumbnails differ."""
    return matching_turn(*(images.open_thumbnail(one.thumbnail) for one in (first, second)))


def compare(first: Content, second: Content) -> Comparison | None:
    """Runs in a worker. Raises `BadPicture` if either is not on disk as it was indexed."""
    turn = turn_between(first, second)
    return None if turn is None else strict.compare(first.version(), second.version(), turn)


def second_is_better(found: Comparison, first: Content, second: Content) -> bool:
    # Between equals, the larger file may hold metadata that we do not read.
    ranks = [
        (holds, one.file_size, one.digest)
        for holds, one in zip(found, (first, second), strict=True)
    ]
    return ranks[1] > ranks[0]
