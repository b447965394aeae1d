"""What worker processes do: decode a file once, and derive everything from that one picture."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from PIL.Image import Image

from cbir import images, metadata
from cbir.descriptors import color
from cbir.descriptors.base import Descriptor, WorkingImage
from cbir.errors import BadPicture
from cbir.indexing.sidecars import Sources
from cbir.indexing.stamp import Stamp
from cbir.measures.histograms import entropy
from cbir.store.facts import StoredFacts
from cbir.store.files import Content


class Described(NamedTuple):
    content: Content
    thumbnail: bytes
    vectors: dict[int, bytes]  # by the id of their set


def describe_file(
    path: str, stamp: Stamp, sources: Sources, descriptors: Mapping[int, Descriptor]
) -> Described:
    data = images.read(path)
    picture = images.decode(data)
    working = WorkingImage(picture.image)
    facts = metadata.read(path, sources.sidecars, data)
    content = Content(
        digest=images.digest(data),
        width=picture.width,
        height=picture.height,
        format=picture.format,
        damaged=picture.damaged,
        compound=picture.compound,
        entropy=float(entropy(color.DESCRIPTOR.describe(working))),
        facts=StoredFacts.of(facts, stamp.local_time, sources.stamp),
    )
    vectors = {id: each.describe(working).tobytes() for id, each in descriptors.items()}
    return Described(content, images.thumbnail(picture.image), vectors)


def describe_again(
    descriptor: Descriptor, digest: bytes, thumbnail: bytes, path: str | None
) -> bytes:
    """One more vector for a photo: from its file if that is still the same, else its thumbnail."""
    with suppress(OSError, BadPicture):
        if path and images.digest(data := images.read(path)) == digest:
            return descriptor.describe(WorkingImage(images.decode(data).image)).tobytes()
    return descriptor.describe(WorkingImage(images.open_thumbnail(thumbnail))).tobytes()


def learn(from_images: Callable[[Sequence[Image]], bytes], thumbnails: Sequence[bytes]) -> bytes:
    return from_images(list(map(images.open_thumbnail, thumbnails)))
