"""What a photo's metadata says, and how the say of several sources becomes one."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from itertools import chain
from typing import TypeVar

from cbir.metadata.dates import Date, best, ranked
from cbir.metadata.remarks import Remarks
from cbir.records import Skipped
from cbir.text import UNPRINTABLE

# Far more than people write. They keep a faulty file from swelling the library.
_LONGEST_CAPTION = 10_000
_LONGEST_NAME = 200
_MOST_NAMES = 500
# What cameras write into every photo in place of a caption.
_STOCK_CAPTIONS = {"default", "digital camera", "sony dsc", "samsung", "untitled", "exif_jpeg_420"}

T = TypeVar("T")


@dataclass(frozen=True, slots=True)
class Facts:
    dates: tuple[Date, ...] = ()  # all that are plausible, the most trusted first
    captured: datetime | None = None  # EXIF's DateTimeOriginal, with its fraction of a second
    camera: str | None = None
    latitude: float | None = None  # degrees north
    longitude: float | None = None  # degrees east
    location: tuple[str, ...] = ()  # as someone wrote it, from the spot to the country
    keywords: tuple[str, ...] = ()
    people: tuple[str, ...] = ()
    caption: str | None = None
    title: str | None = None
    rating: int | None = None  # 1 to 5 stars, 0 for none given, -1 for rejected
    label: str | None = None  # a color, mostly
    creator: str | None = None
    rights: str | None = None
    # All else that one block says. A scan has no use for it, so it may be a generator.
    remarks: Remarks = field(default=(), compare=False)
    skipped_sidecar: Skipped | None = field(default=None, compare=False)  # its name, and why

    @property
    def date(self) -> Date | None:
        return best(self.dates)


def merged(sources: Sequence[Facts]) -> Facts:
    """Each fact from the first source that has a sound one; the lists of names from them all.

    The readers of single sources pass on what they find, and all of it is checked here.
    """
    positions = ((facts.latitude, facts.longitude) for facts in sources)
    latitude, longitude = next(filter(_is_position, positions), (None, None))
    return Facts(
        dates=ranked(*(date for facts in sources for date in facts.dates)),
        captured=_first(facts.captured for facts in sources),
        camera=_first(_line(facts.camera) for facts in sources),
        latitude=latitude,
        longitude=longitude,
        location=_first(_names(facts.location) for facts in sources) or (),
        keywords=_names(name for facts in sources for name in facts.keywords),
        people=_names(name for facts in sources for name in facts.people),
        caption=_first(_caption(facts.caption) for facts in sources),
        title=_first(_caption(facts.title) for facts in sources),
        rating=next((facts.rating for facts in sources if facts.rating in range(-1, 6)), None),
        label=_first(_line(facts.label) for facts in sources),
        creator=_first(_line(facts.creator) for facts in sources),
        rights=_first(_line(facts.rights) for facts in sources),
    )


def past_the_limits(facts: Facts) -> list[str]:
    """The texts that `merged` may cut short or leave out."""
    lists = facts.location, facts.keywords, facts.people
    texts = facts.caption, facts.title, facts.label, facts.creator, facts.rights, *chain(*lists)
    too_long = [text for text in texts if text and len(text) > _LONGEST_NAME]
    return too_long + [name for names in lists for name in names[_MOST_NAMES:]]


def camera_name(make: str, model: str) -> str | None:
    """One name: "NIKON CORPORATION" and "NIKON D90" make "NIKON D90"."""
    if set(make.lower().split()) & set(model.lower().split()[:1]):
        return model
    return f"{make} {model}".strip() or None


def decoded(text: bytes) -> str:
    """EXIF and IPTC hold UTF-8 from newer programs and Windows' Latin from older ones, unmarked."""
    text = text.partition(b"\0")[0]
    try:
        return text.decode()
    except UnicodeDecodeError:
        return text.decode("cp1252", "replace")


def _first(values: Iterable[T | None]) -> T | None:
    return next(filter(None, values), None)


def _is_position(position: tuple[float | None, float | None]) -> bool:
    """Receivers without a fix write 0, 0. The comparisons also turn away NaN."""
    latitude, longitude = position
    if latitude is None or longitude is None or position == (0, 0):
        return False
    return abs(latitude) <= 90 and abs(longitude) <= 180


def _line(text: str | None, longest: int = _LONGEST_NAME) -> str:
    return " ".join(UNPRINTABLE.sub(" ", (text or "")[:longest]).split())


def _caption(text: str | None) -> str:
    line = _line(text, _LONGEST_CAPTION)
    return "" if line.lower() in _STOCK_CAPTIONS or line.endswith(" DIGITAL CAMERA") else line


def _names(names: Iterable[str]) -> tuple[str, ...]:
    distinct = dict.fromkeys(filter(None, map(_line, names)))
    return tuple(distinct)[:_MOST_NAMES]
