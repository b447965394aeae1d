"""The plain values that the review of duplicates hands out."""

from dataclasses import dataclass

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
