"""A made-up household's photos, as a library of today and as one that cbir 0.1 wrote.

Folders, words and places are as uneven as people's are: a few are very common and most are rare.
The files are empty but for their size, so a scan finds them unchanged. Each row's vectors are
mixed from those of real photos. Today's library also has those, indexed as usual.
"""

import os
import sqlite3
import time
from contextlib import closing
from itertools import count, islice
from pathlib import Path
from typing import NamedTuple

import numpy as np

from cbir import Library, images, methods
from cbir.descriptors.base import WorkingImage
from cbir.descriptors.sketch import unpacked
from cbir.indexing.sidecars import FolderSidecars
from cbir.indexing.stamp import stamp_values
from cbir.measures.dense import quantize
from cbir.measures.histograms import entropy
from cbir.paths import folder_key
from cbir.store import facts, files, folders, vectors, window
from cbir.store.facts import StoredFacts

FORMAT_1 = Path(__file__).parents[2] / "tests" / "data" / "format-1.db"
REAL = 100  # photos
BACKED_UP = 0.02  # of the photos, each of which makes a group of duplicates
CHOSEN = 0.25  # of the groups
OTHER_ALBUMS = 50  # of 100 photos each
YEAR = 365.25 * 86_400
CAMERAS = {"Canon EOS 80D": "IMG_%04d.JPG", "NIKON D750": "DSC_%04d.JPG", "Pixel 7": "PXL_%09d.jpg"}

_SYLLABLES = [first + second for first in "bcdfghklmnprstvz" for second in "aeiou"]
# The commonest first.
WORDS = list(map("".join, np.random.default_rng(0).choice(_SYLLABLES, (20_000, 3)).tolist()))
PLACES = [
    f"{WORDS[-1 - town]}, {WORDS[-5000 - town % 300]}, {WORDS[-6000 - town % 30]}".title()
    for town in range(3000)
]


class Event(NamedTuple):
    """The photos of one day."""

    folder: Path
    first: int  # the number of the first photo's content
    photos: dict[str, StoredFacts]  # by file name


def _zipf(rng, choices, size):
    """The chance of each is about one over its rank."""
    return [choices[rank - 1] for rank in (len(choices) ** rng.random(size)).astype(int).tolist()]


def _events(root, size):
    """One in four goes to the phone's one folder. Some have a second copy, in "Backup"."""
    rng, written, backed_up = np.random.default_rng(0), 0, 0
    for number in count():
        began = int((30 + 25 * rng.random() ** 0.5) * YEAR)
        day = time.strftime("%Y/%Y-%m-%d", time.gmtime(began))
        folder = f"{day} {' '.join(_zipf(rng, WORDS, 2))}" if number % 4 else "Phone"
        camera = list(CAMERAS)[number % 2 if number % 4 else 2]
        place = _zipf(rng, PLACES, 1)[0] if rng.random() < 0.6 else None
        shots = min(1 + int(rng.lognormal(3.8, 1.2)), size // 50, 10_000, size - written)
        words, photos = iter(_zipf(rng, WORDS, 16 * shots)), {}
        for shot, care in enumerate(rng.random(shots).tolist(), written):
            name = CAMERAS[camera] % (shot % 10_000 if number % 4 else shot)
            photos[name] = StoredFacts(
                taken=began + 40 * (shot - written),
                date_source="exif",
                camera=camera,
                place=place,
                keywords="\n".join(islice(words, 4)) if care > 0.5 else None,
                caption=" ".join(islice(words, 12)) if care > 0.9 else None,
                rating=1 + shot % 5 if care > 0.9 else None,
            )
        yield (event := Event(root / folder, written, photos))
        written += shots
        if number % 4 and backed_up < BACKED_UP * written and written + shots <= size:
            yield event._replace(folder=root / "Backup" / folder)
            written, backed_up = written + shots, backed_up + shots
        if written == size:
            return


class _Real:
    """What rows take from the real photos."""

    def __init__(self, photos, used, reduced_by=1):
        pictures = [WorkingImage(images.decode(images.read(path)).image) for path in photos]
        self._vectors = {
            method.name: np.array(list(map(method.descriptor.describe, pictures)))
            for method in used
        }
        self._thumbnails = [images.thumbnail(one.image.reduce(reduced_by)) for one in pictures]
        self._entropies = entropy(self._vectors["color"]).tolist()

    def rows(self, event):
        """Each photo's name, stamp, digest, entropy, thumbnail and facts."""
        event.folder.mkdir(parents=True, exist_ok=True)
        for number, (name, stored) in enumerate(event.photos.items(), event.first):
            stamp = _stamp(f"{event.folder}/{name}", 2_000_000 + number * 7919 % 4_000_000)
            digest, source = images.digest(b"%d" % number), number % REAL
            taken_over = self._entropies[source], self._thumbnails[source]
            yield os.fsencode(name), stamp, digest, *taken_over, stored

    def put_vectors(self, db, event, sets):
        """For the event's photos, which are the last that were added."""
        shots, rng = len(event.photos), np.random.default_rng(event.first)
        (last,) = db.execute("SELECT max(id) FROM photos").fetchone()
        own, others = (event.first + np.arange(shots)) % REAL, rng.integers(REAL, size=(shots, 3))
        shares = rng.dirichlet([2] * 3, shots).astype(np.float32)
        for name, real in self._vectors.items():
            rows = real[own]
            if name in ("look", "subject"):
                rows = quantize(np.einsum("nk,nkd->nd", shares, real[others]))
            elif name == "copy":
                grids = np.einsum("nk,nk...->n...", shares, unpacked(real)["grid"][others])
                grain = rng.integers(-12, 13, grids.shape)  # or many would pass for duplicates
                unpacked(rows)["grid"] = (grids + grain).clip(0, 255)
            first = vectors.key(sets[name], last - shots + 1)
            db.executemany("INSERT INTO vectors VALUES (?, ?)", enumerate(rows, first))


def _stamp(path, size):
    try:
        return stamp_values(os.stat(path))
    except FileNotFoundError:
        with open(path, "wb", buffering=0) as file:
            file.truncate(size)  # which takes no room
        return stamp_values(os.stat(path))


def write_format_1(path, root, size, photos):
    """With the tables of the released cbir, and thumbnails of the usual size."""
    real = _Real(photos, methods.built_in())
    sets = {method.name: id for id, method in enumerate(methods.built_in(), 1)}
    with closing(sqlite3.connect(f"{FORMAT_1.as_uri()}?immutable=1", uri=True)) as released:
        query = "SELECT sql FROM sqlite_master WHERE name NOT LIKE 'sqlite%' ORDER BY rowid"
        schema = ";".join(sql for (sql,) in released.execute(query))
    with closing(sqlite3.connect(path)) as db:
        db.executescript(
            f"PRAGMA application_id = {int.from_bytes(b'cbir')}; PRAGMA user_version = 1;"
            f"PRAGMA journal_mode = OFF; PRAGMA cache_size = -400000; {schema}"
        )
        db.execute("INSERT INTO roots VALUES (?)", [folder_key(root)])
        db.executemany("INSERT INTO descriptors VALUES (?2, ?1, 1, NULL, 1, 0)", sets.items())
        for event in _events(root, size):
            insert = "INSERT INTO folders (path) VALUES (?) ON CONFLICT DO UPDATE SET offline = 0"
            (folder,) = db.execute(f"{insert} RETURNING id", [folder_key(event.folder)]).fetchone()
            for name, stamp, digest, bits, thumbnail, stored in real.rows(event):
                file = [folder, name, name.decode().lower(), *stamp[:3], digest]
                db.execute(
                    "INSERT INTO photos VALUES"
                    " (NULL, ?, ?, ?, ?, ?, ?, ?, 4000, 3000, 'JPEG', ?, 1, ?, 0, 0, ?, NULL)",
                    [*file, stored.taken, stored.camera, bits],
                )
                db.execute("INSERT INTO thumbnails VALUES (last_insert_rowid(), ?)", [thumbnail])
            real.put_vectors(db, event, sets)
        window.trim_log(db)
        db.commit()
        db.execute("PRAGMA journal_mode = WAL")


def write(path, root, size, photos, model):
    """With words turned on, duplicates found and chosen among, and albums."""
    with Library(path) as library:
        library.index(photos[0].parent, subject=model)
        with library._database.reading() as db:
            sets = {name: vectors.active(db, name) for name in methods.METHODS}
        used = [*methods.built_in(), methods.SUBJECT.using(sets["subject"].model)]
        real = _Real(photos, used, reduced_by=4)  # to spare the disk
        events = _events(root, size)
        while some := list(islice(events, 500)):
            with library._database.writing() as db:
                db.execute("PRAGMA cache_size = -400000")
                folders.add_root(db, folder_key(root))
                for event in some:
                    _add(db, real, event, {name: one.id for name, one in sets.items()})
                window.trim_log(db)
        with library._database.writing() as db:
            for folder, key in facts.unchecked_folders(db):  # or a scan would read the empty files
                facts.note_check(db, folder, FolderSidecars(key).stamp)
        library.index()
        _choose(library)
        _gather(library, size)


def _add(db, real, event, sets):
    folder = folders.ensure(db, folder_key(event.folder), None)
    for name, stamp, digest, bits, thumbnail, stored in real.rows(event):
        content = files.Content(digest, 4000, 3000, "JPEG", False, False, bits, stored)
        files.add(db, files.Place(folder, name, *stamp), content, thumbnail)
    real.put_vectors(db, event, sets)


def _choose(library):
    library.duplicates.find()
    groups = library.duplicates.groups(order="size")
    for number, group in enumerate(groups[: int(CHOSEN * len(groups))]):
        ids = [photo.id for photo in group.photos]
        library.duplicates.keep(ids[0]) if number % 10 else library.duplicates.dismiss(ids)


def _gather(library, size):
    rng = np.random.default_rng(0)
    sizes = {f"Album {number}": 100 for number in range(OTHER_ALBUMS)}
    for name, photos in (sizes | {"Large": min(10_000, size // 2)}).items():
        library.albums.add(name, (1 + rng.choice(size, photos, replace=False)).tolist())
    library.albums.add("Small", range(1, 11))
    library.albums.make_current("Large")  # so that every page has its ticks to draw
