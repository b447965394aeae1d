"""XMP, as it stands inside a file or in a sidecar."""

import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from xml.etree.ElementTree import Element, TreeBuilder, XMLParser

from cbir.metadata import dates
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
# What programs note of the camera, the file and its saving, unasked.
_BOOKKEEPING = re.compile(
    r"\{http://(ns\.adobe\.com/(xap/1\.0/(mm|sType)|tiff|exif|hdr-gain-map)/|cipa\.jp/exif/)"
    r"|.*\}(about|lang|parseType|format|CreatorTool|ModifyDate|MetadataDate|ColorMode|ICCProfile)$"
)
# "38,42.5N" and "38,42,30N" by the standard; "-9.14" from programs that do not follow it.
_COORDINATE = re.compile(r"(-?)([\d.]+)(?:,([\d.]+))?(?:,([\d.]+))?\s*([NSEW]?)")


class _PlainTreeBuilder(TreeBuilder):
    def doctype(self, *_: object) -> None:
        raise ValueError("XMP has no document type, whose entities could swell or name files")


def facts(packet: bytes, capture_source: DateSource = "xmp") -> Facts:
    parser = XMLParser(target=_PlainTreeBuilder())
    parser.feed(packet.lstrip())
    tree: Element = parser.close()
    properties = _properties(tree)

    read = {f"{_DC}subject", f"{_DC}creator", _PEOPLE}

    def one(name: str) -> str:
        read.add(name)
        return next(iter(properties[name]), "")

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
        remarks=tuple(_remarks(tree, read)),  # last, when all else has been read
    )


def _properties(tree: Element) -> defaultdict[str, list[str]]:
    """The photo's own properties. Deeper ones describe other files, such as a collage's parts."""
    properties = defaultdict(list)
    for description in next(tree.iter(f"{_RDF}RDF"), ()):
        for name, text in description.attrib.items():
            properties[name].append(text.strip())
        for element in description:
            items = element.findall(f"*/{_RDF}li") or [element]
            items.sort(key=lambda item: item.get(_LANGUAGE) != "x-default")
            properties[element.tag] += [(item.text or "").strip() for item in items]
    return properties


def _remarks(tree: Element, read: set[str]) -> Iterator[str]:
    """Each value of each other property, at any depth, after the property's name."""
    for description in next(tree.iter(f"{_RDF}RDF"), ()):
        found = [(name, [text]) for name, text in description.attrib.items()]
        found += [(element.tag, list(_values(element))) for element in description]
        for name, texts in found:
            if name not in read and not _BOOKKEEPING.match(name):
                yield from (f"{name} {text}" for text in texts if text.strip())


def _values(element: Element) -> Iterator[str]:
    yield from element.itertext()
    for part in element.iter():
        yield from (text for name, text in part.attrib.items() if not _BOOKKEEPING.match(name))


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
