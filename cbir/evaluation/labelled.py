"""Photos sorted into classes, in a library of their own that is thrown away afterwards."""

import random
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from itertools import chain, zip_longest
from pathlib import Path
from tempfile import TemporaryDirectory

from cbir import models
from cbir.errors import BadOption, Unavailable
from cbir.library import Library
from cbir.paths import AnyPath
from cbir.records import Photo
from cbir.text import printable


@contextmanager
def temporary_library() -> Iterator[Library]:
    with (
        TemporaryDirectory(prefix="cbir-", ignore_cleanup_errors=True) as scratch,
        Library(Path(scratch, "library.db")) as library,
    ):
        yield library


def model_to_use(subject: bool | AnyPath) -> bool | AnyPath:
    """For `Library.index`: the model asked for, or else the standard one if it is here."""
    if not (subject or models.is_intact(models.standard_name())):
        raise Unavailable(
            "This needs the model for words and subject, which is not on this computer. "
            "Add --subject to download it."
        )
    return subject or True


def all_photos(library: Library) -> Iterator[Photo]:
    page = library.browse(order="name")
    yield from page.photos
    while page.next:
        page = library.browse(order="name", cursor=page.next)
        yield from page.photos


def class_of(path: Path, folder: Path) -> str | None:
    """The subfolder of `folder` that a photo is in, at any depth."""
    parts = path.relative_to(folder).parts if path.is_relative_to(folder) else ()
    return parts[0] if len(parts) > 1 else None


class Labels:
    """The class of each photo. Photos outside the subfolders have none: they are wrong answers.

    They stand in a random order that is the same in every run, so the first of them are a sample.
    """

    def __init__(self, library: Library, folder: Path) -> None:
        self._folder = folder
        photos = sorted(all_photos(library), key=lambda photo: photo.path)
        random.Random(0).shuffle(photos)
        self.of = {photo.id: class_of(Path(photo.path), folder) for photo in photos}
        self.sizes = Counter(name for name in self.of.values() if name)

    def answers(self, photo_id: int) -> int:
        """How many other photos are in this photo's class."""
        name = self.of[photo_id]
        return self.sizes[name] - 1 if name else 0

    def queries(self, classes: Collection[str] | None = None) -> list[int]:
        """The photos, of these classes or of all, that have a right answer to find."""
        for name in classes or ():
            if self.sizes[name] < 2:
                raise BadOption(
                    f"{printable(self._folder / name)} is not a subfolder with two photos or "
                    "more. Choose another class."
                )
        queries = [
            id
            for id, name in self.of.items()
            if self.answers(id) and (not classes or name in classes)
        ]
        if not queries:
            raise BadOption(
                f"{printable(self._folder)} has no subfolder with two photos or more. "
                "Put the photos of each class in a subfolder of their own."
            )
        return queries

    def sample(self, most: int, classes: Collection[str] | None = None) -> list[int]:
        """At most so many of the queries, taken from each class in turn."""
        by_class = defaultdict(list)
        for query in self.queries(classes):
            by_class[self.of[query]].append(query)
        return [*filter(None, chain(*zip_longest(*by_class.values())))][:most]
