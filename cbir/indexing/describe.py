"""What worker processes do: decode a file once, and derive everything from that one picture."""

from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from cbir import descriptors, images
from cbir.descriptors.base import WorkingImage
from cbir.descriptors.color import COLOR
from cbir.errors import BadPicture
from cbir.indexing.stamp import Stamp
from cbir.measures.histograms import entropy
from cbir.store import photos
from cbir.store.files import Content
from cbir.store.vectors import VectorSet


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
