"""Scoring search by words: each caption is a query, and its photo is the one right answer."""

import csv
import os
import time
import unicodedata
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from cbir import images
from cbir.errors import BadOption
from cbir.evaluation.labelled import all_photos, model_to_use, temporary_library
from cbir.jobs import Progress
from cbir.library import Library
from cbir.paths import AnyPath, absolute
from cbir.records import Skipped
from cbir.text import printable, quoted

RANKS = (1, 5, 10)
_DELIMITERS = "\t;|,"


class Caption(NamedTuple):
    photo: Path
    text: str


@dataclass(frozen=True)
class CaptionScores:
    photos: int
    captions: int
    ranks: list[int]
    recall: list[float]  # the share of captions whose photo is within each of those ranks
    strong: float  # the share whose photo is among the strong matches
    ms_per_query: float  # the median, for 50 matches
    skipped: list[Skipped]


def evaluate_captions(
    folder: AnyPath,
    captions: AnyPath,
    *,
    subject: bool | AnyPath = False,
    progress: Progress | None = None,
) -> CaptionScores:
    """Score words on a folder of photos and a file of their captions. No library is touched.

    `subject` is as for `Library.index`. Without it, the standard model must be here already.
    """
    root, progress = absolute(folder), progress or Progress()
    listed, subject = read_captions(absolute(captions), root), model_to_use(subject)
    with temporary_library() as library:
        library.index(root, subject=subject, progress=progress)
        return score_captions(library, listed, progress)


def score_captions(library: Library, captions: list[Caption], progress: Progress) -> CaptionScores:
    """A caption of a photo that the library lacks counts as never found."""
    ids = {Path(photo.path): photo.id for photo in all_photos(library)}
    progress.begin("Scoring captions", len(captions))
    places, strong, seconds = [], [], []
    for caption in captions:
        began = time.perf_counter()
        result = library.search(words=caption.text)
        seconds.append(time.perf_counter() - began)
        found, wanted = [match.id for match in result.matches], ids.get(caption.photo)
        places.append(found.index(wanted) + 1 if wanted in found else np.inf)
        strong.append(places[-1] <= result.strong)
        progress.advance()
    return CaptionScores(
        photos=len(ids),
        captions=len(captions),
        ranks=list(RANKS),
        recall=[float(np.mean(np.array(places) <= rank)) for rank in RANKS],
        strong=float(np.mean(strong)),
        ms_per_query=1000 * float(np.median(seconds)),
        skipped=library.skipped(library.status().skipped),
    )


def read_captions(file: Path, folder: Path) -> list[Caption]:
    """Each line has a photo's name or its path below the folder, and a caption.

    Titles, headers and comments, which name no picture, are passed over.
    """
    try:
        lines = file.read_text(encoding="utf-8-sig").split("\n")
    except OSError as error:
        raise BadOption(f"Cannot read {printable(file)}: {error.strerror}.") from error
    except UnicodeDecodeError as error:
        raise BadOption(f"{printable(file)} is not UTF-8 text. Save it as that.") from error
    photos, captions = _photos_by_name(folder), []
    for number, line in enumerate(lines, 1):
        try:
            if cells := _cells(line):
                captions.append(_caption(cells, photos))
        except (BadOption, csv.Error) as error:
            raise BadOption(f"{printable(file)}, line {number}: {error}") from error
    if not captions:
        raise BadOption(
            f"{printable(file)} has no captions. Give each line a file name, a tab and a caption."
        )
    return captions


def _cells(line: str) -> list[str]:
    """A line's cells, the picture's name first, or none if it names no picture."""
    for delimiter in _DELIMITERS:
        row = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
        cells = [cell.strip() for cell in row if cell.strip()]
        if len(cells) > 1 and any(map(images.is_picture_name, cells)):
            return sorted(cells, key=images.is_picture_name, reverse=True)
    if any(images.is_picture_name(word.strip(_DELIMITERS + '"')) for word in line.split()):
        return [line]
    return []


def _caption(cells: list[str], photos: dict[str, list[Path]]) -> Caption:
    if len(cells) > 2:  # some sets number their captions
        cells = [cell for cell in cells if not cell.isdecimal()]
    if len(cells) != 2:
        raise BadOption("Give a photo's name and one caption, with a tab between them.")
    name, text = cells
    found = photos.get(_key(name), [])
    if not found:
        raise BadOption(f"{quoted(name)} is not in the folder.")
    if len(found) > 1:
        raise BadOption(f"Several photos are called {quoted(name)}. Give the subfolder too.")
    return Caption(found[0], text)


def _photos_by_name(folder: Path) -> dict[str, list[Path]]:
    """By file name, and by the path below the folder, which goes first where the two clash."""
    paths = [Path(parent, name) for parent, _, names in os.walk(folder) for name in names]
    by_name = defaultdict(list)
    for path in paths:
        by_name[_key(path.name)].append(path)
    return by_name | {_key(str(path.relative_to(folder))): [path] for path in paths}


def _key(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold().replace("\\", "/").removeprefix("./")
