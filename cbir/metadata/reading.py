"""A photo's facts, gathered from its file, its sidecars and its name."""

import errno
import os
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from io import BufferedReader, BytesIO
from itertools import islice
from typing import IO

from cbir.images import files, formats
from cbir.metadata import blocks, boxes, containers, name_dates, places, raw, takeout, xmp
from cbir.metadata.facts import Facts, merged, past_the_limits
from cbir.paths import AnyPath
from cbir.records import Skipped
from cbir.text import printable

_SIGNATURE_BYTES = 64
_MOST_SOURCES = 16  # blocks of metadata in one file, each of which may be large once unpacked
_READERS: dict[str | None, Callable[[IO[bytes]], Iterator[Facts]]] = {
    "JPEG": containers.jpeg,
    "PNG": containers.png,
    "WEBP": containers.webp,
    "GIF": containers.gif,
    "TIFF": containers.tiff,
    "HEIF": boxes.heif,
    "AVIF": boxes.heif,
    "JXL": boxes.jxl,
    "RAW": raw.raw,
}


def embedded(data: bytes) -> Facts:
    """The facts inside a file's bytes. Broken metadata gives fewer facts, never an error."""
    return _settled(_embedded(BytesIO(data)))


def each_embedded(data: bytes) -> list[Facts]:
    """`embedded`, and then each block's own facts, of which another block may overrule some."""
    sources = _embedded(BytesIO(data))
    return [
        _settled(sources),
        *(replace(merged([one]), remarks=(*one.remarks, *past_the_limits(one))) for one in sources),
    ]


def read(path: AnyPath, sidecars: Iterable[str] = (), data: bytes | None = None) -> Facts:
    """All the facts of a photo, given the names of its sidecars, and its bytes if they are at hand.

    Without them only the file's metadata is read. Raises `OSError` if the file cannot be read.
    """
    folder, name = os.path.split(path)
    if data is None:
        with files.regular_file(path) as (file, _):
            own = _embedded(BufferedReader(file))
    else:
        own = _embedded(BytesIO(data))
    # What is in an XMP sidecar was set to correct the file. Takeout only repeats or adds to it.
    corrections: list[Facts] = []
    additions: list[Facts] = []
    skipped = None
    for sidecar in sidecars:
        try:
            found = _sidecar_facts(os.path.join(folder, sidecar))
            (corrections if _is_xmp(sidecar) else additions).append(found)
        except Exception as error:  # parsers raise almost anything
            skipped = Skipped(sidecar, _reason(error))
    facts = _settled([*corrections, *own, *additions, Facts(dates=name_dates.dates_in(name))])
    return replace(facts, skipped_sidecar=skipped) if skipped else facts


def _embedded(file: IO[bytes]) -> list[Facts]:
    reader = _READERS.get(formats.identify(file.read(_SIGNATURE_BYTES)))
    file.seek(0)
    found = []
    try:
        for facts in islice(reader(file) if reader else (), _MOST_SOURCES):
            found.append(facts)
    except OSError as error:
        if error.errno != errno.EINVAL:  # which is a seek to a broken offset, not a disk's fault
            raise
    except Exception:  # a broken container raises almost anything. What came before is kept.
        pass
    return found


def _sidecar_facts(path: str) -> Facts:
    with files.regular_file(path) as (file, size):
        if size > blocks.MAX_BYTES:
            raise ValueError(f"it is larger than {blocks.MAX_BYTES // 10**6} MB")
        text = file.readall()
    if not text:
        return Facts()
    return xmp.facts(text, "sidecar") if _is_xmp(path) else takeout.facts(text)


def _is_xmp(sidecar: str) -> bool:
    return sidecar.lower().endswith(".xmp")


def _reason(error: Exception) -> str:
    cause = printable(getattr(error, "strerror", None) or str(error)).rstrip(".")
    return f"This sidecar could not be read ({cause}). Its photo lacks the date and tags in it."


def _settled(sources: list[Facts]) -> Facts:
    """The sources merged, with each time in UTC as the clocks on the spot showed it."""
    facts = merged(sources)
    local = (
        date._replace(time=places.local_time(date.time, facts.latitude, facts.longitude))
        if date.time.tzinfo
        else date
        for date in facts.dates
    )
    return replace(facts, dates=tuple(local))
