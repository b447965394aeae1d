"""What people call places and months in their own languages."""

from bisect import bisect_left
from functools import cache
from pathlib import Path

import numpy as np

from cbir import periods

VOCABULARY_FILE = Path(__file__).with_name("data") / "vocabulary.npz"  # by tools/make_towns.py
LONGEST_PLACE = 5  # words

_SHORT_MONTHS = {name[:3].lower(): n for n, name in enumerate(periods.MONTHS, 1)} | {"sept": 9}


def usual_name(other: str) -> str | None:
    """The name that cbir gives a town or a country: "lisbon" for "lisboa", as folded words."""
    row = _row_of(other, "other_names")
    return None if row is None else _lines("usual_names")[_array("usual_rows")[row]]


def month_named(word: str) -> int | None:
    name = word.lower().removesuffix(".")
    return _months().get(name) or _SHORT_MONTHS.get(name)


def names_of_month(month: int) -> list[str]:
    return [name for name, number in _months().items() if number == month]


def is_ordinary_word(word: str) -> bool:
    """Whether a word is common English, as the names of Nice and Reading are."""
    return _row_of(word, "ordinary_words") is not None


@cache
def _months() -> dict[str, int]:
    return dict(zip(_lines("month_names"), _array("months").tolist(), strict=True))


def _row_of(name: str, table: str) -> int | None:
    lines = _lines(table)
    row = bisect_left(lines, name)
    return row if lines[row : row + 1] == [name] else None


@cache
def _lines(table: str) -> list[str]:
    with np.load(VOCABULARY_FILE) as file:
        return bytes(file[table]).decode().split("\n")


@cache
def _array(table: str) -> np.ndarray:
    with np.load(VOCABULARY_FILE) as file:
        return np.asarray(file[table])
