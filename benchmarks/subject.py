"""Speed and mAP of `subject`, with plain DINOv2-small at 224 px beside it.

    python -m benchmarks.subject FOLDER [--speed-only] [--search]

Each subfolder of FOLDER is a class. Both sides are timed from a decoded picture to its vector, on
the CPU, in batches taken in turn so that other load on the machine slows both alike.
The search is timed on mixes of those photos' vectors, beside FAISS's exact index.
"""

import argparse
import time
from pathlib import Path

import faiss
import numpy as np
from PIL import ImageOps

from benchmarks.copies import photos_in
from benchmarks.rows import write
from benchmarks.speed.table import compare, heading, times
from cbir import images
from cbir.evaluation import evaluate
from cbir.evaluation.labelled import class_of, temporary_library
from cbir.evaluation.metrics import average_precision
from cbir.indexing import vector_sets
from cbir.jobs import Progress
from cbir.measures.dense import blend_directions, unit
from cbir.methods import SUBJECT, model_files, subject

BATCH = 32
TIMED_PHOTOS = 200
SEARCHED = 200_000
QUERIES = 40


def plain(network, pictures):
    """The model's standard use: shorter side 256, the central 224 px square, the class token."""
    import torch  # only now, so that both sides run with the thread settings that `fetch` makes

    squares = [ImageOps.fit(picture, (224, 224), bleed=1 / 16) for picture in pictures]
    pixels = (np.stack(squares) / 255 - [0.485, 0.456, 0.406]) / [0.229, 0.224, 0.225]
    inputs = torch.tensor(pixels, dtype=torch.float32).permute(0, 3, 1, 2)
    with torch.inference_mode():
        return network(inputs).pooler_output.numpy()


def batches(paths, side):
    for start in range(0, len(paths), BATCH):
        yield [images.decode(images.read(path), side).image for path in paths[start:][:BATCH]]


def photos_a_second(describers, paths):
    seconds = np.zeros(len(describers))
    for number, pictures in enumerate(batches(paths, images.SIDE)):
        for place, describe in enumerate(describers):
            if number == 0:
                describe(pictures[:2])  # the first call sets things up
            began = time.perf_counter()
            describe(pictures)
            seconds[place] += time.perf_counter() - began
    return len(paths) / seconds


def plain_map(network, paths, folder):
    vectors = unit(np.concatenate([plain(network, pictures) for pictures in batches(paths, 512)]))
    classes = np.array([class_of(path, folder) or "" for path in paths])
    precisions = []
    for query in np.flatnonzero(classes != ""):
        order = np.argsort(-vectors @ vectors[query])
        hits = classes[order[order != query]] == classes[query]
        if hits.any():
            precisions.append(average_precision(hits, hits.sum()))
    return np.mean(precisions)


def search_beside_faiss(model, paths):
    real = np.concatenate(
        [subject.describe_many(model, one) for one in batches(paths, images.SIDE)]
    )
    random = np.random.default_rng(0)
    queries, others = real[:QUERIES], real[QUERIES:]
    mixes = (
        blend_directions(others[random.integers(len(others), size=3)], random.dirichlet([1] * 3))
        for _ in range(SEARCHED - QUERIES)
    )
    vectors = np.array([*queries, *mixes])
    flat = faiss.IndexFlatIP(vectors.shape[1])
    flat.add(unit(vectors))
    with temporary_library() as library:
        vector_sets.turn_on(library._database, SUBJECT, None, Progress())
        vector_set = vector_sets.current(library._database, SUBJECT)
        rows = ((number, b"", {"subject": vector}) for number, vector in enumerate(vectors))
        write(library._database, library.path.parent, [vector_set], rows)
        ours = times(lambda id: library.search(id, by="subject"), range(1, QUERIES + 1))
    theirs = times(lambda query: flat.search(query[None], 51), unit(queries))
    heading(f"{SEARCHED:,} vectors")
    compare("`subject`", ours, "FAISS flat inner product", theirs, faster=1)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--speed-only", action="store_true")
    parser.add_argument("--search", action="store_true", help="also time a large library")
    arguments = parser.parse_args()
    folder = arguments.folder.resolve()
    paths = photos_in([folder])
    if not paths:
        parser.error(f"there are no pictures in {folder}")

    model = subject.fetch(subject.DEFAULT_MODEL)
    network = model_files.load(model).cpu()
    timed = paths[:: max(len(paths) // TIMED_PHOTOS, 1)]
    ours, theirs = photos_a_second(
        [lambda batch: subject.describe_many(model, batch), lambda batch: plain(network, batch)],
        timed,
    )
    print(f"Photos a second: subject {ours:.1f}, plain {theirs:.1f}, ratio {ours / theirs:.2f}")
    if not arguments.speed_only:
        ours = evaluate(folder, by="subject").scores[0].map
        print(f"mAP: subject {ours:.3f}, plain {plain_map(network, paths, folder):.3f}")
    if arguments.search:
        search_beside_faiss(model, timed)


if __name__ == "__main__":
    main()
