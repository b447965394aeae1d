"""The plain values that the review of duplicates hands out."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby

from cbir.records import Kind, Photo, Skipped


@dataclass(frozen=True, slots=True)
class DuplicatesState:
    searched: bool
    stale: bool  # photos have changed since the search
    groups: int
    saving: int  # bytes


@dataclass(frozen=True, slots=True)
class Group:
    kind: Kind  # "identical" only if all its files are
    photos: list[Photo]  # best first
    keeper: int  # the first photo's id
    saving: int  # the bytes of all the others

    def identical_parts(self) -> Iterator["Group"]:
        for _, files in groupby(self.photos, lambda photo: photo.digest):
            keeper, *others = files
            if others:
                yield Group("identical", [keeper, *others], keeper.id, keeper.size * len(others))


@dataclass(frozen=True, slots=True)
class Dismissal:
    verdict: int
    photos: list[Photo]


@dataclass(frozen=True, slots=True)
class Spare:
    path: str
    keeper: str
    kind: Kind  # what this file is to its keeper
    size: int


@dataclass(frozen=True, slots=True)
class Spares:
    spares: list[Spare]
    withheld: list[Skipped]  # listed in a group, but not known to be safe to delete
