"""The plain values that the review of duplicates hands out."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Literal

from cbir.records import Kind, Photo, Skipped

Mark = Literal["kept", "spare", "choice"]
Side = Literal["library", "folder", "neither"]
ChoiceKind = Literal["dismiss", "keep", "prefer"]


@dataclass(frozen=True, slots=True)
class DuplicatesState:
    searched: bool
    stale: bool  # photos have changed since the search
    groups: int
    saving: int  # the bytes of all spares
    undecided: int = 0  # groups with a file that waits for its owner's choice


@dataclass(frozen=True, slots=True)
class Standing:
    """What is to become of one file of a group, and why."""

    id: int
    mark: Mark
    keeper: int | None  # the photo that it was held against
    chosen: bool  # the mark is its owner's
    reasons: list[str]  # what would be lost with it, and what else speaks against deleting it


@dataclass(frozen=True, slots=True)
class Group:
    kind: Kind  # "identical" only if all its files are
    photos: list[Photo]  # those that stay come first
    keeper: int  # the first photo's id
    saving: int  # the bytes of the spares
    standings: list[Standing]  # one for each photo

    @property
    def files(self) -> list[tuple[Photo, Standing]]:
        return list(zip(self.photos, self.standings, strict=True))

    def identical_parts(self) -> Iterator["Group"]:
        """A group for each content that has several files. One of them always stays."""
        contents = defaultdict(list)
        for photo, standing in self.files:
            contents[photo.digest].append((photo, standing))
        for files in contents.values():
            if len(files) > 1:
                yield _identical_group(files)


def _identical_group(files: list[tuple[Photo, Standing]]) -> Group:
    ids = {photo.id for photo, _ in files}
    # Of the spares of another version, the first stays to be the keeper of the rest.
    others = [one.id for _, one in files if one.mark == "spare" and one.keeper not in ids]

    def within(standing: Standing) -> Standing:
        if standing.id in others[:1]:
            return Standing(standing.id, "kept", None, False, [])
        return replace(standing, keeper=others[0]) if standing.id in others else standing

    files = sorted(
        ((photo, within(one)) for photo, one in files), key=lambda file: file[1].mark == "spare"
    )
    saving = sum(photo.size for photo, one in files if one.mark == "spare")
    photos = [photo for photo, _ in files]
    return Group("identical", photos, photos[0].id, saving, [one for _, one in files])


@dataclass(frozen=True, slots=True)
class FolderShare:
    path: str
    photos: int  # directly in it
    shared: int  # of those, the ones that the other folder holds too


@dataclass(frozen=True, slots=True)
class Overlap:
    """Two folders that hold the same photos, and between which their owner has not chosen."""

    first: FolderShare  # the one of which the other holds the larger part
    second: FolderShare


@dataclass(frozen=True, slots=True)
class Choice:
    verdict: int  # its number, for `restore`
    kind: ChoiceKind
    photos: list[Photo]  # those that are still in the library
    kept: list[int]  # for "keep"
    folder: str | None = None  # for "prefer"
    over: str | None = None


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


@dataclass(frozen=True, slots=True)
class Identical:
    path: str
    match: str


@dataclass(frozen=True, slots=True)
class Same:
    path: str
    match: str
    better: Side  # the one whose file holds all that the other's does
    reason: str | None  # what the folder's file holds that its match lacks


@dataclass(frozen=True, slots=True)
class Unmatched:
    path: str
    reason: str


@dataclass(slots=True)
class CheckReport:
    """Every file in and below a folder, by whether the library holds it."""

    folder: str
    identical: list[Identical] = field(default_factory=list)
    same: list[Same] = field(default_factory=list)
    new: list[Unmatched] = field(default_factory=list)
    skipped: list[Unmatched] = field(default_factory=list)  # not checked
    videos: int = 0  # among those

    @property
    def to_copy(self) -> list[str]:
        """The photos that would be lost with the folder: the new ones, and the better versions."""
        lacking = [one.path for one in self.same if one.better != "library"]
        return sorted([one.path for one in self.new] + lacking)
