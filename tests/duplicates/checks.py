"""What the tests of duplicates share."""

import os
from pathlib import Path

import pytest
from PIL import ExifTags, Image
from sklearn.datasets import load_sample_image

CHINA = Image.fromarray(load_sample_image("china.jpg"))
posix_only = pytest.mark.skipif(os.name != "posix", reason="needs links and odd file names")


def listed(library):
    groups = library.duplicates.groups()
    return [(group.kind, [photo.name for photo in group.photos]) for group in groups]


def found(library, *folders):
    library.index(*folders)
    library.duplicates.find()
    return listed(library)


def spares(library, kind=None):
    return [Path(spare.path).name for spare in library.duplicates.spares(kind).spares]


def exif(taken):
    tags = Image.Exif()
    tags[ExifTags.Base.Model] = "A camera"
    tags.get_ifd(ExifTags.IFD.Exif)[ExifTags.Base.DateTimeOriginal] = taken
    return tags
