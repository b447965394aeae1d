"""Showing results and progress in a terminal. Results go to stdout, all else to stderr."""

import dataclasses
import json
import sys
import textwrap
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager

from cbir.jobs import Progress
from cbir.paths import as_list
from cbir.text import printable


def show(line: str) -> None:
    print(printable(line))


def note(line: str) -> None:
    sys.stdout.flush()  # so that both keep their order in one pipe
    print(printable(line), file=sys.stderr, flush=True)


def show_json(value: object) -> None:
    print(_as_json(value))


def show_json_list(values: Iterable[object]) -> None:
    """The same as `show_json` gives of their list, with one of them in memory at a time."""
    opening = "["
    for value in values:
        print(opening, textwrap.indent(_as_json(value), "  "), sep="\n", end="")
        opening = ","
    print("[]" if opening == "[" else "\n]")


def _as_json(value: object) -> str:
    return json.dumps(value, default=dataclasses.asdict, indent=2)


def show_paths(paths: Sequence[str], end: str) -> None:
    listed, left_out = as_list(paths, end)
    sys.stdout.buffer.write(listed)
    for path in left_out:
        note(f"Not listed, as its name holds a line break (use -0): {path}")


def megabytes(size: int) -> str:
    return f"{size / 1e6:,.1f} MB"


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """A `Progress` that is drawn while the block runs, if there is a terminal to draw on."""
    progress, finished = Progress(), threading.Event()
    drawing = threading.Thread(target=_draw, args=[progress, finished], daemon=True)
    drawing.start()
    try:
        yield progress
    finally:
        finished.set()
        drawing.join()


def _draw(progress: Progress, finished: threading.Event) -> None:
    if not sys.stderr.isatty():
        return
    from tqdm import tqdm

    while not finished.wait(0.1):
        stage, total = progress.stage, progress.total
        with tqdm(desc=stage, total=total, unit="", leave=False, smoothing=0.05) as bar:
            while not finished.wait(0.1) and (progress.stage, progress.total) == (stage, total):
                bar.update(progress.done - bar.n)
