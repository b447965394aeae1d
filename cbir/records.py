"""The plain values that the library hands out. JSON output has the same fields."""

import os
from collections.abc import Callable, Iterator
from dataclasses import InitVar, dataclass, field
from typing import Literal, NamedTuple, overload

from cbir.text import counted

Kind = Literal["identical", "same"]
DatePrecision = Literal["year", "month", "day", "second"]
# Where a photo's date comes from, the most trusted first.
DateSource = Literal[
    "sidecar", "exif", "xmp", "iptc", "takeout", "created", "gps", "name", "saved", "file"
]
FolderState = Literal["online", "absent", "empty", "unreadable"]


@dataclass(frozen=True, slots=True)
class Photo:
    id: int
    path: str
    size: int  # bytes
    width: int  # upright, in pixels
    height: int
    format: str  # "JPEG", "PNG", "RAW", ...
    taken: str  # ISO 8601, local time; of a partial date, its first moment
    dated: bool  # false if `taken` is only the file's time
    camera: str | None
    entropy: float  # of the color histogram, in bits
    digest: str  # of the file's bytes, in hex
    damaged: bool  # only a part could be read
    compound: bool  # an animation, several pages or a motion photo: more than we looked at
    offline: bool  # its folder could not be read at the last scan
    date_source: DateSource = "file"
    date_precision: DatePrecision = "second"
    captured: str | None = None  # by the camera's own clock, which alone tells two shots apart
    latitude: float | None = None
    longitude: float | None = None
    place: str | None = None  # such as "Lagos, Faro, Portugal"
    keywords: list[str] = field(default_factory=list, hash=False)
    people: list[str] = field(default_factory=list, hash=False)
    title: str | None = None
    caption: str | None = None
    rating: int | None = None  # 1 to 5 stars, or -1 for rejected

    @property
    def name(self) -> str:
        return os.path.basename(self.path)


# Not frozen, because setting frozen fields would be a twentieth of a search's time.
@dataclass(slots=True, unsafe_hash=True)
class Match:
    id: int
    path: str
    distance: float
    width: int
    height: int
    size: int
    kind: Kind | None = None  # only in a search for copies
    best: bool = False  # whether such a search found no better version, the query's own included


@dataclass(frozen=True)
class Result:
    """It can be used like its list of matches."""

    matches: list[Match]  # nearest first
    compared: int  # photos in the entropy window that pass the filters
    total: int  # photos in the library
    pending: int  # photos in the library that this method has not described yet
    by: str
    measure: str
    entropy: float | None  # of the query, in bits; colors and words have none
    strong: int  # how many of the first matches are good enough to show unasked
    remark: str | None  # for the user, such as that a long text was cut
    as_html: InitVar[Callable[["Result"], str | None] | None] = None  # not a field: JSON lacks it

    def __post_init__(self, as_html: Callable[["Result"], str | None] | None) -> None:
        vars(self)["as_html"] = as_html

    def __iter__(self) -> Iterator[Match]:
        return iter(self.matches)

    def __len__(self) -> int:
        return len(self.matches)

    @overload
    def __getitem__(self, rank: int) -> Match: ...
    @overload
    def __getitem__(self, rank: slice) -> list[Match]: ...
    def __getitem__(self, rank: int | slice) -> Match | list[Match]:
        return self.matches[rank]

    def _repr_html_(self) -> str | None:
        as_html = vars(self)["as_html"]
        return as_html(self) if as_html else None

    @property
    def summary(self) -> str:
        return (
            f"{len(self):,} found by {self.by} ({self.measure});"
            f" compared {self.compared:,} of {counted(self.total, 'photo')}."
        )


@dataclass(frozen=True, slots=True)
class Profile:
    histogram: list[float]  # 512 shares; a color's bin is red//32 * 64 + green//32 * 8 + blue//32
    entropy: float


@dataclass(frozen=True, slots=True)
class Explanation:
    """The numbers behind one photo's place in one search."""

    by: str
    measure: str
    rank: int | None  # from 1; None if the search does not give the photo
    match: Match | None  # as the search gives it, after any rerank
    query: Profile  # of all its examples together
    photo: Profile
    distances: dict[str, dict[str, float]]  # by method and measure, before any rerank


class Skipped(NamedTuple):
    path: str
    reason: str


@dataclass(slots=True)
class IndexReport:
    added: int = 0
    changed: int = 0
    moved: int = 0
    unchanged: int = 0
    missing: int = 0
    offline: int = 0
    skipped: list[Skipped] = field(default_factory=list)
    unread: int = 0  # files that were found, but whose folder went offline before they were read


@dataclass(frozen=True, slots=True)
class Album:
    name: str
    photos: int  # offline ones included, missing ones not
    missing: int
    size: int  # of the photos' files, in bytes
    current: bool  # whether ticks on pages add to it


@dataclass(frozen=True, slots=True)
class AlbumEntry:
    id: int  # of its photo
    path: str  # where that is, or was last seen
    photo: Photo | None  # None while it is missing


@dataclass(slots=True)
class ZipReport:
    written: int = 0
    skipped: list[Skipped] = field(default_factory=list)


@dataclass(frozen=True, slots=True)
class Folder:
    """A folder with the counts of everything in and below it."""

    path: str
    photos: int
    offline: int
    missing: int


@dataclass(frozen=True, slots=True)
class AddedFolder(Folder):
    state: FolderState  # at the last scan
    unread: int  # files that a scan found and has not got to


@dataclass(frozen=True, slots=True)
class Exclusion:
    path: str
    found: bool  # whether the folder was there at the last scan
    moved_from: str | None  # the excluded folder that was moved or copied here


@dataclass(frozen=True, slots=True)
class Move:
    """An offline folder, and the place where its photos are now."""

    old: str
    new: str
    copied: bool  # as against the very same files


@dataclass(frozen=True, slots=True)
class Removal:
    """The photos of a folder that was removed or excluded."""

    removed: int
    kept: int  # because another added folder covers them


@dataclass(frozen=True, slots=True)
class Page:
    photos: list[Photo]
    next: str | None  # the cursor of the following page
    previous: str | None


@dataclass(frozen=True, slots=True)
class Count:
    name: str  # of a month, such as "2019-03", or of a place
    photos: int | None  # None where counting would take too long


@dataclass(frozen=True, slots=True)
class Phrase:
    """What someone typed into the search box, in its parts."""

    words: str  # all but the time and the place: what photos should show
    named: str  # the same without such words as "the": what photos should be called
    when: str | None  # periods and ranges, such as "2019-03" or "2015,2019..2021"
    place: str | None


@dataclass(frozen=True, slots=True)
class MethodStatus:
    installed: bool  # whether this machine can run it
    model: str | None  # `name@digest`, for a method that needs a model and is turned on
    described: int
    ready: bool  # whether it can take a new picture or words: its model is on this machine
    outdated: bool  # whether an older cbir chose the model, which has a successor


@dataclass(frozen=True, slots=True)
class Status:
    photos: int  # searchable, offline ones included
    offline: int
    missing: int
    skipped: int
    size: int  # of the library file, in bytes
    folders: list[AddedFolder]
    excluded: list[str]
    exclusions: list[Exclusion]  # the same folders, with what became of each
    own_codebook: bool  # whether `pattern` was retrained on these photos
    methods: dict[str, MethodStatus]
    subject: MethodStatus  # the same as among `methods`
