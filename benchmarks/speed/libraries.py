"""Large libraries, made from a smaller set of real photos and written straight to the store.

In the library of "crops", every row is a tinted crop that the product has described. In the others
only `REAL` rows are. Each further row is one of those with its histograms and directions mixed
with another crop of the same photo, and with its thumbnail. Their queries are photos of which the
library holds nothing else, and have the first ids.
"""

import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from PIL import Image, ImageDraw

from benchmarks.rows import write
from cbir import Library, images, methods
from cbir.descriptors.base import WorkingImage
from cbir.indexing import vector_sets
from cbir.workers import Workers

KINDS = {
    "photos": "photos",
    "gray": "grayscale photos",
    "screenshots": "pictures, 80% of them screenshots",
    "copies": "photos, in sets of 100 copies",
}
QUERIES = 40
REAL = {"photos": 24_000, "gray": 8_000, "screenshots": 8_000, "copies": 2_000}
CROPS = 4  # of each photo
ALL_REAL_CROPS = 20  # of each photo, in the library of "crops"


def root_of(work):
    """Where the library believes its photos to be."""
    return work / "not on disk"


def build(work, sources, kind, size):
    """The path of the library, which is kept in `work` for later runs."""
    path = work / f"{kind}-{size}.db"
    if not path.exists():
        partial = path.with_suffix(".partial")
        partial.unlink(missing_ok=True)
        if kind == "crops":
            rows = ((n, *row) for n, row in enumerate(_crops(work, sources, size)))
        else:
            rows = _mixed(_real(work, sources, kind, size), kind, size)
        with Library(partial) as library:
            database = library._database
            write(database, root_of(work), vector_sets.built_in(database), rows)
        partial.rename(path)
    return path


def _crop(image, kind, rng):
    width, height = (np.array(image.size) * rng.uniform(0.6, 1, 2)).astype(int).tolist()
    left, top = rng.integers(np.array(image.size) - (width, height) + 1).tolist()
    tinted = np.asarray(image.crop((left, top, left + width, top + height))) * rng.uniform(
        0.8, 1.2, 3
    )
    image = Image.fromarray(tinted.clip(0, 255).astype(np.uint8))
    if kind == "gray":
        image = image.convert("L")
    if kind == "screenshots" and rng.random() < 0.8:
        image = _screenshot(image, rng)
    return images.from_pillow(image).image


def _screenshot(photo, rng):
    paper, ink = ("#202124", "#e8eaed") if rng.random() < 0.2 else ("white", "#202124")
    screen = Image.new("RGB", (640, 400), paper)
    draw = ImageDraw.Draw(screen)
    draw.rectangle((0, 0, 640, 28), fill=("#1a73e8", "#dee1e6", "#128c7e")[rng.integers(3)])
    for line in range(rng.integers(3, 20)):
        letters = rng.choice(list("etaoinshrdlu   "), rng.integers(10, 90))
        draw.text((20, 40 + 18 * line), "".join(letters), fill=ink)
    if rng.random() < 0.3:
        screen.paste(photo.resize((160, 120)), (460, 50))
    return screen


def describe(source, count, kind, seed):
    """The thumbnail and the vectors of each of `count` crops of a photo."""
    rng = np.random.default_rng(seed)
    whole, rows = images.decode(source.read_bytes(), 2 * images.SIDE).image, []
    for _ in range(count):
        working = WorkingImage(_crop(whole, kind, rng))
        described = {each.name: each.descriptor.describe(working) for each in methods.built_in()}
        rows.append((images.thumbnail(working.image), described))
    return rows


def _described(cache, kind, wanted):
    """`wanted` lists photos, each with its number of crops."""
    if not cache.exists():
        with Workers() as workers, ThreadPoolExecutor(workers.count) as threads:
            by_photo = threads.map(
                lambda n: workers.call(describe, *wanted[n], kind, n), range(len(wanted))
            )
            cache.write_bytes(pickle.dumps([row for rows in by_photo for row in rows]))
    return pickle.loads(cache.read_bytes())


def _crops(work, sources, size):
    chosen = np.resize(np.random.default_rng(0).permutation(sources), size // ALL_REAL_CROPS)
    wanted = [(source, ALL_REAL_CROPS) for source in chosen]
    return _described(work / f"crops-{size}.pickle", "crops", wanted)


def _real(work, sources, kind, size):
    count = min(REAL[kind], size)
    shuffled = np.random.default_rng(0).permutation(sources)
    others = np.resize(shuffled[QUERIES:], count // CROPS)
    wanted = [(query, 1) for query in shuffled[:QUERIES]] + [(other, CROPS) for other in others]
    return _described(work / f"{kind}-{count}.pickle", kind, wanted)


def _mixed(real, kind, size):
    """Each row's content number, thumbnail and vectors."""
    rng = np.random.default_rng(1)
    for number in range(size):
        if kind == "copies":
            number %= size // 100
        if number < len(real):
            yield number, *real[number]
            continue
        first = rng.integers(len(real) - QUERIES)
        second = first - first % CROPS + (first + rng.integers(1, CROPS)) % CROPS
        (thumbnail, own), (_, other) = real[QUERIES + first], real[QUERIES + second]
        share, mixed = rng.uniform(0.5, 1), dict(own)
        for name in own:
            if blend := methods.METHODS[name].blend:
                mixed[name] = blend(
                    np.stack([own[name], other[name]]), np.array([share, 1 - share])
                )
        yield number, thumbnail, mixed
