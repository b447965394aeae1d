"""IPTC's older, binary records (IIM), which Photoshop, Picasa and news agencies write."""

import struct
from collections import defaultdict

from cbir.metadata import dates
from cbir.metadata.facts import Facts, decoded

_HEADER = struct.Struct(">BBBH")  # marker, record, field, length
_MARKER = 0x1C
_APPLICATION_RECORD = 2
_TITLE, _KEYWORD, _CREATOR, _HEADLINE, _RIGHTS, _CAPTION = 5, 25, 80, 105, 116, 120
_DATE, _TIME, _DIGITIZED_DATE, _DIGITIZED_TIME = 55, 60, 62, 63
_LOCATION = (92, 90, 95, 101)  # spot, city, state, country
_OF_THE_FILE = (0, 65, 70)  # the version of the format, and the program and its version
_PHOTOSHOP_RESOURCE = b"8BIM\x04\x04"


def facts(records: bytes) -> Facts:
    fields = _fields(records)

    def one(field: int) -> str:
        """What is not taken out here is a remark."""
        return fields[field].pop(0) if fields[field] else ""

    created = dates.parse(f"{one(_DATE)} {one(_TIME)}", "iptc")
    digitized = dates.parse(f"{one(_DIGITIZED_DATE)} {one(_DIGITIZED_TIME)}", "created")
    return Facts(
        dates=dates.ranked(created, digitized),
        location=tuple(map(one, _LOCATION)),
        keywords=tuple(fields.pop(_KEYWORD, ())),
        caption=one(_CAPTION),
        title=one(_TITLE) or one(_HEADLINE),
        creator=one(_CREATOR),
        rights=one(_RIGHTS),
        remarks=[
            (field, text)
            for field, texts in fields.items()
            for text in texts
            if text and field not in _OF_THE_FILE
        ],
    )


def in_photoshop(resources: bytes) -> bytes:
    """The records among Photoshop's resources: after a name, padded to even length, and a size."""
    _, found, rest = resources.partition(_PHOTOSHOP_RESOURCE)
    if not (found and rest):
        return b""
    start = (rest[0] + 2) // 2 * 2 + 4
    return rest[start : start + int.from_bytes(rest[start - 4 : start])]


def _fields(records: bytes) -> defaultdict[int, list[str]]:
    fields = defaultdict(list)
    at = 0
    while at + _HEADER.size <= len(records) and records[at] == _MARKER:
        _, record, field, length = _HEADER.unpack_from(records, at)
        at += _HEADER.size + length
        if record == _APPLICATION_RECORD:
            fields[field].append(decoded(records[at - length : at]))
    return fields
