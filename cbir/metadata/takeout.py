"""The JSON file that Google Takeout puts beside each photo."""

import json
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from typing import Any

from cbir.metadata.dates import Date, ranked
from cbir.metadata.facts import Facts, merged

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_TAKEOUTS_KEYS = {"photoTakenTime", "creationTime", "geoData", "geoDataExif"}


def facts(text: bytes) -> Facts:
    """Its `title` is the file's name and its `creationTime` is the upload's, so neither counts."""
    record = json.loads(text)
    if not isinstance(record, dict) or _TAKEOUTS_KEYS.isdisjoint(record):
        return Facts()  # another program's file
    caption = record.get("description")
    own = Facts(
        dates=ranked(_date(record)),
        keywords=_names(record.get("tags")),
        people=_names(record.get("people")),
        caption=caption if isinstance(caption, str) else None,
    )
    return merged([own, _position(record, "geoData"), _position(record, "geoDataExif")])


def _date(record: dict[str, Any]) -> Date | None:
    with suppress(KeyError, TypeError, ValueError, OverflowError):
        seconds = float(record["photoTakenTime"]["timestamp"])
        # Added to the epoch, since Windows cannot convert a timestamp before it.
        return Date(_EPOCH + timedelta(seconds=int(seconds)), "second", "takeout")
    return None


def _position(record: dict[str, Any], key: str) -> Facts:
    with suppress(KeyError, TypeError, ValueError, OverflowError):
        position = record[key]
        return Facts(latitude=float(position["latitude"]), longitude=float(position["longitude"]))
    return Facts()


def _names(entries: object) -> tuple[str, ...]:
    listed = entries if isinstance(entries, list) else []
    names = (entry.get("name") if isinstance(entry, dict) else entry for entry in listed)
    return tuple(name for name in names if isinstance(name, str))
