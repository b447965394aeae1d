"""Metadata for tests to put in pictures and beside them."""

import json

from PIL import Image
from PIL.ExifTags import IFD
from PIL.ExifTags import Base as Tag

LISBON, LAGOS, NICE, SYDNEY = (
    (38.7139, -9.1334),
    (37.1, -8.67),
    (43.6956, 7.2656),
    (-33.857, 151.215),
)
NAMESPACES = {
    "rdf": "http://www.w3.org/1999/02/22-rdf-syntax-ns#",
    "dc": "http://purl.org/dc/elements/1.1/",
    "xmp": "http://ns.adobe.com/xap/1.0/",
    "exif": "http://ns.adobe.com/exif/1.0/",
    "photoshop": "http://ns.adobe.com/photoshop/1.0/",
    "lr": "http://ns.adobe.com/lightroom/1.0/",
    "mwg-rs": "http://www.metadataworkinggroup.com/schemas/regions/",
}


def exif(taken=None, position=None, details=None, gps=None, **main):
    tags = Image.Exif()
    tags.update({Tag[name]: value for name, value in main.items()})
    if details := {**({"DateTimeOriginal": taken} if taken else {}), **(details or {})}:
        tags[IFD.Exif] = {Tag[name]: value for name, value in details.items()}
    if position:
        north, east = position
        sides = {1: "NS"[north < 0], 3: "EW"[east < 0]}
        gps = {**sides, 2: (abs(north), 0.0, 0.0), 4: (abs(east), 0.0, 0.0), **(gps or {})}
    if gps:
        tags[IFD.GPSInfo] = gps
    return tags.tobytes()


def xmp(body="", **properties):
    """`dc_subject=["a"]` makes a list, and `xmp_Rating=3` a plain property."""
    for key, value in properties.items():
        if isinstance(value, list):
            value = f"<rdf:Bag>{''.join(f'<rdf:li>{item}</rdf:li>' for item in value)}</rdf:Bag>"
        name = key.replace("_", ":")
        body += f"<{name}>{value}</{name}>"
    declared = " ".join(f'xmlns:{prefix}="{name}"' for prefix, name in NAMESPACES.items())
    return (
        f'<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF {declared}>'
        f"<rdf:Description>{body}</rdf:Description></rdf:RDF></x:xmpmeta>"
    ).encode()


def takeout(timestamp, position=(0.0, 0.0), **more):
    place = dict(zip(("latitude", "longitude"), position, strict=True))
    record = {"photoTakenTime": {"timestamp": str(timestamp)}, "geoData": place, **more}
    return json.dumps(record).encode()
