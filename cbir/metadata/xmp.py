"""XMP, as it stands inside a file or in a sidecar."""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterator
from contextlib import suppress
from xml.etree.ElementTree import Element, TreeBuilder, XMLParser

from cbir.metadata import dates, remarks
from cbir.metadata.facts import Facts, camera_name
from cbir.records import DateSource

_RDF = "{http://www.w3.org/1999/02/22-rdf-syntax-ns#}"
_DC = "{http://purl.org/dc/elements/1.1/}"
_XMP = "{http://ns.adobe.com/xap/1.0/}"
_EXIF = "{http://ns.adobe.com/exif/1.0/}"
_TIFF = "{http://ns.adobe.com/tiff/1.0/}"
_PHOTOSHOP = "{http://ns.adobe.com/photoshop/1.0/}"
_LANGUAGE = "{http://www.w3.org/XML/1998/namespace}lang"

_LOCATION = (
    "{http://iptc.org/std/Iptc4xmpCore/1.0/xmlns/}Location",
    f"{_PHOTOSHOP}City",
    f"{_PHOTOSHOP}State",
    f"{_PHOTOSHOP}Country",
)
# Keywords in a tree, such as "Places|Portugal|Lisbon", and what parts their levels.
_KEYWORD_PATHS = {
    "{http://ns.adobe.com/lightroom/1.0/}hierarchicalSubject": "|",
    "{http://www.digikam.org/ns/1.0/}TagsList": "/",
    "{http://ns.microsoft.com/photo/1.0/}LastKeywordXMP": "/",
}
_PEOPLE = "{http://iptc.org/std/Iptc4xmpExt/2008-02-29/}PersonInImage"
_FACE_NAMES = (
    "{http://www.metadataworkinggroup.com/schemas/regions/}Name",
    "{http://ns.microsoft.com/photo/1.2/t/Region#}PersonDisplayName",
    "{http://ns.acdsee.com/regions/}Name",
)
_GAIN_MAP = "{http://ns.adobe.com/hdr-gain-map/"  # is compared as a part of the picture
# "38,42.5N" and "38,42,30N" by the standard; "-9.14" from programs that do not follow it.
_COORDINATE = re.compile(r"(-?)([\d.]+)(?:,([\d.]+))?(?:,([\d.]+))?\s*([NSEW]?)")
_MOST_TAGS = 3_000_000  # each takes about 100 bytes of memory, however short it is


class _PlainTreeBuilder(TreeBuilder):
    def doctype(self, *_: object) -> None:
        raise ValueError("XMP has no document type")  # whose entities could swell, or name files


def facts(packet: bytes, capture_source: DateSource = "xmp") -> Facts:
    """Raises `ParseError` or `ValueError` if the packet is broken."""
    if packet.count(b"<") > _MOST_TAGS:
        raise ValueError(f"it has more than {_MOST_TAGS:,} tags")
    parser = XMLParser(target=_PlainTreeBuilder())
    # What follows a packet's end is padding, or what is left of an older packet.
    parser.feed(packet.partition(b"<?xpacket end")[0].lstrip())
    tree: Element = parser.close()
    properties = _properties(tree)

    lists = f"{_DC}subject", f"{_DC}creator", _PEOPLE
    read = {(name, text) for name in lists for text in properties[name]}

    def one(name: str) -> str:
        text = next(iter(properties[name]), "")
        read.add((name, text))
        return text

    date_properties: dict[str, DateSource] = {
        f"{_EXIF}DateTimeOriginal": capture_source,
        f"{_PHOTOSHOP}DateCreated": capture_source,
        f"{_EXIF}DateTimeDigitized": "created",
        f"{_XMP}CreateDate": "created",
        f"{_XMP}ModifyDate": "saved",
    }
    found = (dates.parse(one(name), source) for name, source in date_properties.items())
    return Facts(
        dates=dates.ranked(*found),
        camera=camera_name(one(f"{_TIFF}Make"), one(f"{_TIFF}Model")),
        latitude=_degrees(one(f"{_EXIF}GPSLatitude")),
        longitude=_degrees(one(f"{_EXIF}GPSLongitude")),
        location=tuple(map(one, _LOCATION)),
        keywords=(*properties[f"{_DC}subject"], *_keyword_levels(properties)),
        people=(*properties[_PEOPLE], *_face_names(tree)),
        caption=one(f"{_DC}description") or one(f"{_EXIF}UserComment"),
        title=one(f"{_DC}title") or one(f"{_PHOTOSHOP}Headline"),
        rating=_whole_number(one(f"{_XMP}Rating")),
        label=one(f"{_XMP}Label"),
        creator=", ".join(properties[f"{_DC}creator"]),
        rights=one(f"{_DC}rights"),
        remarks=_remarks(tree, read),
    )


def _properties(tree: Element) -> defaultdict[str, list[str]]:
    """The photo's own properties. Deeper ones describe other files, such as a collage's parts."""
    properties = defaultdict(list)
    for description in next(tree.iter(f"{_RDF}RDF"), ()):
        for name, text in description.attrib.items():
            properties[name].append(text.strip())
        for element in description:
            items = sorted(_items(element), key=lambda item: item.get(_LANGUAGE) != "x-default")
            properties[element.tag] += [(item.text or "").strip() for item in items]
    return properties


def _items(element: Element) -> list[Element]:
    return element.findall(f"*/{_RDF}li") or [element]


def _remarks(tree: Element, read: set[tuple[str, str]]) -> Iterator[Hashable]:
    """Each value that was not read as a fact. One with fields, as a step of a history, is whole."""
    for description in next(tree.iter(f"{_RDF}RDF"), ()):
        items = [(name, text, ()) for name, text in description.attrib.items()] + [
            (element.tag, item.text or "", _fields(item))
            for element in description
            for item in _items(element)
        ]
        for full_name, text, fields in items:
            name = full_name.rpartition("}")[2]
            if full_name.startswith(_GAIN_MAP) or not remarks.is_of_the_photo(name):
                continue
            if fields:
                yield name, fields
            elif (full_name, text.strip()) not in read:
                yield from remarks.of_values(name, [text])


def _fields(item: Element) -> tuple[tuple[str, str], ...]:
    """The values within an item, at any depth, whether they are attributes or elements."""
    found = [(part.tag, part.text or "") for child in item for part in child.iter()]
    found += [
        (name, text)
        for part in item.iter()
        for name, text in part.attrib.items()
        if name not in (_LANGUAGE, f"{_RDF}parseType")
    ]
    return tuple(sorted((name, remarks.spelled(text)) for name, text in found if text.strip()))


def _keyword_levels(properties: defaultdict[str, list[str]]) -> Iterator[str]:
    for name, separator in _KEYWORD_PATHS.items():
        for path in properties[name]:
            if not path.startswith("darktable|"):  # its own notes, such as a file's format
                yield from path.split(separator)


def _face_names(tree: Element) -> Iterator[str]:
    for element in tree.iter():
        if element.tag in _FACE_NAMES:
            yield element.text or ""
        elif element.attrib:
            yield from filter(None, map(element.get, _FACE_NAMES))


def _degrees(text: str) -> float | None:
    if not (match := _COORDINATE.fullmatch(text)):
        return None
    minus, *parts, side = match.groups("0")
    with suppress(ValueError):
        degrees = sum(float(part) / 60.0**place for place, part in enumerate(parts))
        return -degrees if minus or side in ("S", "W") else degrees
    return None


def _whole_number(text: str) -> int | None:
    with suppress(ValueError, OverflowError):
        return round(float(text))
    return None
