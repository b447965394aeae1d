"""What worker processes do: decode a file once, and derive everything from that one picture."""

import os
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime
from typing import NamedTuple, Self

from cbir import descriptors, images
from cbir.descriptors.base import WorkingImage
from cbir.descriptors.color import COLOR
from cbir.errors import BadPicture
from cbir.indexing import walk
from cbir.measures.histograms import entropy
from cbir.store import photos
from cbir.store.files import Content
from cbir.store.vectors import VectorSet


class Stamp(NamedTuple):
    """What the file system says of a file."""

    size: int
    modified: int
    inode: int

    @classmethod
    def of(cls, status: os.stat_result) -> Self:
        return cls(status.st_size, walk.modified(status), status.st_ino % 2**63)

    @property
    def local_time(self) -> int:
        """The modification time in the form of `taken`, for a photo that has no date."""
        try:
            return photos.seconds(datetime.fromtimestamp(self.modified / 1e9))
        except (OSError, OverflowError, ValueError):  # Windows has no local time before 1970
            return 0


class Described(NamedTuple):
    content: Content
    thumbnail: bytes
    vectors: dict[int, bytes]  # by edition id


def describe_file(path: str, stamp: Stamp, editions: Sequence[VectorSet]) -> Described:
    data = images.read(path)
    picture = images.decode(data)
    working = WorkingImage(picture.image)
    content = Content(
        digest=images.digest(data),
        width=picture.width,
        height=picture.height,
        format=picture.format,
        taken=photos.seconds(picture.taken) if picture.taken else stamp.local_time,
        dated=picture.taken is not None,
        camera=picture.camera,
        damaged=picture.damaged,
        compound=picture.compound,
        entropy=float(entropy(COLOR.describe(working))),
    )
    vectors = {edition.id: _vector(edition, working) for edition in editions}
    return Described(content, images.thumbnail(picture.image), vectors)


def describe_again(edition: VectorSet, path: str | None, digest: bytes, thumbnail: bytes) -> bytes:
    """One more vector for a photo: from its file if that is still the same, else its thumbnail."""
    with suppress(OSError, BadPicture):
        if path and images.digest(data := images.read(path)) == digest:
            return _vector(edition, WorkingImage(images.decode(data).image))
    return _vector(edition, WorkingImage(images.open_thumbnail(thumbnail)))


def _vector(edition: VectorSet, working: WorkingImage) -> bytes:
    return descriptors.load(edition.name, edition.model).describe(working).tobytes()
