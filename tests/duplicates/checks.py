"""What the tests of duplicates share."""

import io
import os
import shutil
from pathlib import Path

import pytest
from PIL import ExifTags, Image
from sklearn.datasets import load_sample_image

CHINA = Image.fromarray(load_sample_image("china.jpg"))
posix_only = pytest.mark.skipif(os.name != "posix", reason="needs links and odd file names")


def encoded(image, format="JPEG", **options):
    file = io.BytesIO()
    image.save(file, format, **options)
    return file.getvalue()


def listed(library):
    groups = library.duplicates.groups()
    return [(group.kind, [photo.name for photo in group.photos]) for group in groups]


def found(library, *folders):
    library.index(*folders)
    library.duplicates.find()
    return listed(library)


def spares(library, kind=None):
    """The exported names, in order. The export is always what the groups have promised."""
    promised = sum(group.saving for group in library.duplicates.of_kind(kind))
    exported = library.duplicates.spares(kind).spares
    assert sum(spare.size for spare in exported) == promised
    return sorted(Path(spare.path).name for spare in exported)


def withheld(library):
    return {Path(path).name: reason for path, reason in library.duplicates.spares().withheld}


def first_group(library):
    return [photo.id for photo in library.duplicates.groups()[0].photos]


def copy(source, target):
    target.parent.mkdir(parents=True, exist_ok=True)
    return Path(shutil.copy(source, target))


def xmp(body):
    return (
        '<x:xmpmeta xmlns:x="adobe:ns:meta/">'
        '<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">'
        '<rdf:Description xmlns:xmp="http://ns.adobe.com/xap/1.0/"'
        f' xmlns:dc="http://purl.org/dc/elements/1.1/">{body}</rdf:Description>'
        "</rdf:RDF></x:xmpmeta>"
    ).encode()


def exif(taken):
    tags = Image.Exif()
    tags[ExifTags.Base.Model] = "A camera"
    details = tags.get_ifd(ExifTags.IFD.Exif)
    details[ExifTags.Base.DateTimeOriginal], _, fraction = taken.partition(".")
    if fraction:
        details[ExifTags.Base.SubsecTimeOriginal] = fraction
    return tags
