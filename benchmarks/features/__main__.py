import argparse
import shlex
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, contextmanager
from functools import partial
from itertools import count, product
from pathlib import Path
from urllib.parse import quote

import numpy as np
from playwright.sync_api import sync_playwright

from benchmarks.copies import photos_in
from benchmarks.features import household
from benchmarks.features.works import WORKS, inputs
from benchmarks.speed.memory import peak
from benchmarks.speed.serving import served
from benchmarks.speed.table import times
from cbir import Library

ROUNDS = {"python": 3, "command": 1, "api": 3, "page": 3}  # after one that is not counted


def main():
    parser = argparse.ArgumentParser(description="Print the times of features, and of an upgrade.")
    parser.add_argument("folder", type=Path, help="200 real photos or more")
    parser.add_argument("--model", help="the model's published files, if it is not installed")
    parser.add_argument(
        "--work",
        type=Path,
        default=Path(tempfile.gettempdir()) / "cbir-features",
        help="where the libraries are built and kept: about 24 GB",
    )
    parser.add_argument("--sizes", type=int, nargs="+", default=[2000, 1_000_000])
    parser.add_argument("--only", choices=["features", "upgrade"])
    arguments = parser.parse_args()
    work, found = arguments.work.resolve(), photos_in([arguments.folder])
    real = copied(found[:: len(found) // household.REAL][: household.REAL], work / "real")
    card = copied(real[::2] + found[1 :: 2 * len(found) // household.REAL], work / "card")[0].parent

    def built(name, write, size, *more):
        path = work / f"{name}-{size}.db"
        if not path.exists():
            for left in work.glob(f"{path.stem}.partial*"):
                left.unlink()
            write(path.with_suffix(".partial"), work / f"photos-{size}", size, real, *more)
            path.with_suffix(".partial").rename(path)
        return path

    if arguments.only != "upgrade":
        model = arguments.model or True
        paths = [built("household", household.write, size, model) for size in arguments.sizes]
        show(arguments.sizes, [features(path, card) for path in paths])
    if arguments.only != "features":
        upgrade(built("format-1", household.write_format_1, max(arguments.sizes)))


def copied(photos, folder):
    if not folder.exists():
        folder.mkdir(parents=True)
        for number, photo in enumerate(photos):
            shutil.copy(photo, folder / f"{number}{photo.suffix}")
    return sorted(folder.iterdir())


def features(path, card):
    """The median milliseconds, by work and way."""
    with ExitStack() as stack:
        library = stack.enter_context(Library(path))
        stack.enter_context(left_as_it_was(library))
        server = stack.enter_context(served(path))
        playwright = stack.enter_context(sync_playwright())
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        server.wait_for_jobs()

        def do(way, how, given):
            text = "" if way == "python" else how.format(**vars(given))
            if way == "python":
                how(library, given)
            elif way == "command":
                command = [sys.executable, "-m", "cbir", *shlex.split(text), "--db", path]
                subprocess.run(command, check=True, capture_output=True)
            elif way == "api":
                method, _, address = text.partition("/")
                server.ask(quote(f"/{address}", "/?&="), method.strip() or "GET")
            else:
                assert page.goto(server.url + text).ok, text

        taken, numbers = {}, count()
        for work, way in product(WORKS, ROUNDS):
            if how := getattr(work, way):
                rounds = [inputs(library, card, next(numbers)) for _ in range(ROUNDS[way] + 1)]
                each = times(partial(do, way, how), rounds, warm=False)
                taken[work.title, way] = np.median(each[1:])
        return taken


@contextmanager
def left_as_it_was(library):
    albums, duplicates = library.albums, library.duplicates
    entries = {name: len(albums.ids(name)) for name in albums.names()}
    (last,) = duplicates.choices(limit=1)
    try:
        yield
    finally:
        for name, length in entries.items():
            albums.remove(name, albums.ids(name)[length:])
        while (verdict := duplicates.choices(limit=1)[0].verdict) > last.verdict:
            duplicates.restore(verdict)


def show(sizes, results):
    photos = " / ".join(f"{size:,}" for size in sizes)
    print(f"\n| Milliseconds at {photos} photos | Python | Command line | HTTP | Page |")
    print("|---|--:|--:|--:|--:|")
    for work in WORKS:
        cells = [
            [taken[work.title, way] for taken in results if getattr(work, way)] for way in ROUNDS
        ]
        texts = [" / ".join(f"{ms:,.{int(ms < 10)}f}" for ms in cell) for cell in cells]
        print(f"| {work.title} | {' | '.join(texts)} |", flush=True)


def upgrade(path):
    """As its owner meets it: by starting the server. This uses the library up."""
    size, began = path.stat().st_size, time.perf_counter()
    free = least_free = shutil.disk_usage(path).free

    def watch_disk():
        nonlocal least_free
        least_free = min(least_free, shutil.disk_usage(path).free)

    with served(path, watch_disk) as server:
        server.ask("/")
        seconds, megabytes = time.perf_counter() - began, peak(server.pid)
        grown = path.stat().st_size - size
        server.ask("/api/search?photo=1")
        searched = time.perf_counter() - began
    print(
        f"\nUpgrading {size / 1e9:.1f} GB: the first page after {seconds:.0f} s and the first"
        f" search after {searched:.0f} s. It took {megabytes:,.0f} MB of memory and"
        f" {(free - least_free) / 1e6:,.0f} MB of disk, of which {grown / 1e6:,.0f} MB stay."
    )
    path.unlink()


main()
