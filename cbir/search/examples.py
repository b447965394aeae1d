"""The pictures that a search starts from: files, bytes, Pillow images and library photos."""

import os
import threading
from collections import OrderedDict
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, partial
from numbers import Integral
from sqlite3 import Connection

import numpy as np
from PIL.Image import Image

from cbir import images
from cbir.descriptors.base import WorkingImage
from cbir.descriptors.planes import cut_out
from cbir.descriptors.screens import SCREEN_SIDE, has_grounds
from cbir.errors import BadOption, BadPicture, NotFound
from cbir.images import arrays
from cbir.measures.base import Array
from cbir.measures.histograms import entropy
from cbir.methods import COLOR
from cbir.paths import AnyPath
from cbir.records import Match, Photo
from cbir.search.choice import StoredMethod
from cbir.search.options import Region, check_options
from cbir.store import albums, photos, vectors
from cbir.text import printable, quoted
from cbir.workers import Workers

PictureSource = AnyPath | bytes | Image | np.ndarray | int | Match | Photo

MOST_OF_ALBUM = 40  # photos that serve as examples, which leaves room for some more

_DETAIL_SIDE = 4 * images.SIDE  # a region is cut from a picture of this size
_REMEMBERED = 8  # pictures; changing a search's method or filter then decodes nothing


@dataclass
class Example:
    picture: Callable[[], Image]  # called only when needed, which for a library photo is seldom
    digest: bytes | None = None
    photo: Photo | None = None  # whose stored vectors serve
    left_out: int | None = None  # its id, if it is a library photo or a region of one
    data: bytes | None = None  # of a file that was given
    screen: Callable[[], Image] | None = None  # the picture again, at `SCREEN_SIDE`

    @cached_property
    def working(self) -> WorkingImage:
        return WorkingImage(self.picture())

    def vector(self, db: Connection, stored: StoredMethod) -> Array:
        descriptor, vector_set = stored.method.descriptor, stored.vector_set
        kept = self.photo and vector_set and vectors.get(db, vector_set, self.photo.id)
        if kept:
            return np.frombuffer(kept, descriptor.dtype)
        return self.working.shared(descriptor.describe)

    @cached_property
    def entropy(self) -> float:
        return (
            self.photo.entropy
            if self.photo
            else float(entropy(COLOR.descriptor.describe(self.working)))
        )


def find_photo(db: Connection, id: int) -> Photo:
    found = photos.get(db, [id]) if 0 < id < 2**32 else []
    if not found:
        raise NotFound("That photo is not in the library. It may have been deleted; pick another.")
    return found[0]


def album_examples(db: Connection, name: str) -> list[int]:
    """An album's photos or, of a large one, some from all over it."""
    ids = albums.photo_ids(db, name)
    if not ids:
        raise BadOption(f"The album {quoted(name)} has no photos to go by. Add some first.")
    places = np.linspace(0, len(ids) - 1, min(len(ids), MOST_OF_ALBUM)).round().astype(int)
    return [ids[place] for place in places]


def _id_or_path(db: Connection, found: Match | Photo) -> int | str:
    """It may come from another library, where its id means another photo."""
    here = photos.get(db, [found.id])
    has_moved = not os.path.exists(found.path)
    is_same = here and (here[0].path == found.path or (has_moved and here[0].size == found.size))
    return found.id if is_same else found.path


def thumbnail_of(db: Connection, id: int) -> Image:
    return images.open_thumbnail(photos.thumbnail(db, id) or b"")


class ExampleReader:
    """Opens queries. A server's are decoded in a worker, where a crash harms nothing."""

    def __init__(self) -> None:
        self.workers = Workers()
        self._recent: OrderedDict[tuple[bytes, int], Image] = OrderedDict()
        self._lock = threading.Lock()

    def open(self, db: Connection, query: PictureSource, region: Region | None = None) -> Example:
        if region is None:
            example = self._open(db, query, images.SIDE)
            reopened = partial(self._open, db, query, SCREEN_SIDE)
            return replace(example, screen=example.screen or (lambda: reopened().picture()))
        check_options({"region": region})
        whole = self._open(db, query, _DETAIL_SIDE)
        return Example(
            lambda: cut(whole.picture(), region), left_out=whole.left_out, data=whole.data
        )

    def preview(self, db: Connection, query: int | bytes, side: int) -> bytes:
        if isinstance(query, bytes):
            return self.workers.call(_as_jpeg, query, side)
        try:
            return self.workers.call(_as_jpeg, find_photo(db, query).path, side)
        except (OSError, BadPicture):
            return photos.thumbnail(db, query) or b""

    def close(self) -> None:
        self.workers.close()

    def _open(self, db: Connection, query: PictureSource, side: int) -> Example:
        if isinstance(query, Match | Photo):
            query = _id_or_path(db, query)
        elif isinstance(query, np.ndarray):
            query = arrays.to_pillow(query)
        if isinstance(query, Integral):
            photo = find_photo(db, int(query))
            digest = bytes.fromhex(photo.digest)
            return Example(lambda: self._of_photo(db, photo, side), digest, photo, photo.id)
        if isinstance(query, bytes):
            digest = images.digest(query)
            image = self._decode(query, digest, side)
            return Example(lambda: image, digest, data=query)
        if isinstance(query, Image):
            image = images.from_pillow(query, side).image
            return Example(lambda: image)
        if isinstance(query, str | os.PathLike):
            return _of_file(query, side)
        raise BadOption("A query is a path, an image, an array, bytes, a photo's id or a match.")

    def _of_photo(self, db: Connection, photo: Photo, side: int) -> Image:
        """From its file if the thumbnail is too small, unless that file cannot be read."""
        if side > images.SIDE:
            with suppress(OSError, BadPicture):
                return self._decode(photo.path, bytes.fromhex(photo.digest), side)
        return thumbnail_of(db, photo.id)

    def _decode(self, source: str | bytes, digest: bytes, side: int) -> Image:
        with self._lock:
            image = self._recent.pop((digest, side), None)
        sizes = {side: image} if image else self.workers.call(_decoded, source, side)
        with self._lock:
            self._recent.update({(digest, each): image for each, image in sizes.items()})
            while len(self._recent) > _REMEMBERED:
                self._recent.popitem(last=False)
        return sizes[side]


def _of_file(path: AnyPath, side: int) -> Example:
    name = printable(path)
    try:
        data = images.read(os.path.expanduser(path))
        sizes = _decoded(data, side)
    except OSError as error:
        raise NotFound(f"Cannot read {name}: {error.strerror}. Check the path.") from error
    except BadPicture as error:
        raise BadPicture(f"{name}: {error}") from error
    screen = (lambda: sizes[SCREEN_SIDE]) if SCREEN_SIDE in sizes else None
    return Example(lambda: sizes[side], images.digest(data), data=data, screen=screen)


def _decoded(source: str | bytes, side: int) -> dict[int, Image]:
    """By its side. A screenshot comes at `SCREEN_SIDE` too, if that saves decoding it again."""
    data = images.read(source) if isinstance(source, str) else source
    pictures = images.decode_at(data, side, SCREEN_SIDE)
    sizes = {side: next(pictures).image}
    if side == images.SIDE and has_grounds(sizes[side]) and (screen := next(pictures, None)):
        sizes[SCREEN_SIDE] = screen.image
    return sizes


def _as_jpeg(source: str | bytes, side: int) -> bytes:
    return images.to_jpeg(_decoded(source, side)[side])


def cut(image: Image, region: Region) -> Image:
    return images.from_pillow(cut_out(image, region)).image
