"""The full-text index of names and tags: the words that go into it, and the queries that ask it.

Words are split and folded here, not by SQLite, whose tokenizers do neither for every script.
A row's key is `taken` and then the id, so that matches come in the order of the timeline.
"""

import os
import re
from collections.abc import Callable, Iterator
from itertools import islice
from sqlite3 import Connection

import numpy as np
from numpy.typing import NDArray

from cbir import periods
from cbir.metadata import vocabulary
from cbir.text import folded

ID_BITS = 29  # of a key; schema.sql has the same number
ID_MASK = (1 << ID_BITS) - 1
_NOTHING = '"∅"'  # a query that no photo matches
_MOST_ENDINGS = 16  # of a prefix, each of which is looked up

# Thai, Lao, Tibetan, Burmese, Khmer, Japanese, Chinese, Korean and emoji. Each of their characters
# counts as a word, and a query's characters must follow one another.
_UNSPACED = (
    "\u0e00-\u109f\u1780-\u17ff\u2600-\u2604\u2606-\u27bf\u3005-\u3007\u3041-\u30fa\u30fc-\u9fff"
    "\uac00-\ud7a3\U0001f300-\U0001faff\U00020000-\U0003ffff"
)
_RUN = re.compile(rf"(?:[^\W_]|[{_UNSPACED}])+")
_WORD = re.compile(rf"[{_UNSPACED}]|\d+|[^\W\d_{_UNSPACED}]+")  # "DSC0042" is two words
_STARS = re.compile(r"\b([1-5])[ -]?stars?\b")
_NUMBER = re.compile(r"0*([0-9]+)")
# Terms that are no words begin with one of these signs, which users' text never yields.
_PLACE, _PLACE_PART, _DATE, _RATING = "§", "¶", "†", "★"


def words(text: str) -> list[str]:
    return _WORD.findall(folded(text))


def search_name(name: bytes) -> str:
    """A file name as `name` finds it."""
    return folded(os.fsdecode(name))


def sort_name(name: bytes) -> str:
    """A file name as it is ordered: each number follows its count of digits, so 9 precedes 10."""
    return _NUMBER.sub(lambda number: f"{len(number[1]):03}{number[1]}", search_name(name))


def define_functions(db: Connection) -> None:
    """The triggers of schema.sql and the migrations call these."""
    functions: list[Callable[..., str]] = [search_name, sort_name, folder_words, photo_terms]
    for function in functions:
        db.create_function(function.__name__, -1, function, deterministic=True)


def query(db: Connection, text: str | None, place: str | None, when: str | None) -> str | None:
    """The FTS5 query for these filters, or None if none is set. Users' text is only ever words."""
    parts = []
    if text and not text.isspace():
        parts.append(_text_query(db, text))
    if place and not place.isspace():
        parts.append(_place_query(db, place))
    if when:
        parts.append(_any_of(*map(_period_query, when.split(","))))
    return " AND ".join(parts) or None


def matching(db: Connection, query: str) -> NDArray[np.int64]:
    """The ids of all photos that match. As one text they come five times as fast as in rows."""
    (ids,) = db.execute(
        f"SELECT group_concat(rowid & {ID_MASK}) FROM photo_text WHERE photo_text MATCH ?", [query]
    ).fetchone()
    return np.fromstring(ids or "", np.int64, sep=",")


def purge(db: Connection) -> None:
    """Erase the words and places of forgotten photos, which a delete only marks as gone."""
    db.execute("INSERT INTO photo_text (photo_text) VALUES ('optimize')")
    db.execute("DELETE FROM place_counts WHERE NOT photos")


def _text_query(db: Connection, text: str) -> str:
    text = folded(text)
    ratings = [f'"{_RATING}{stars}"' for stars in _STARS.findall(text)]
    runs, parts = _RUN.findall(_STARS.sub(" ", text)), []
    while runs:
        count, places = _other_name_at_start(runs)
        named = " AND ".join(_beginning_with(db, *_WORD.findall(run)) for run in runs[:count])
        parts.append(_any_of(named, *places))
        del runs[:count]
    return " AND ".join(dict.fromkeys(ratings + parts)) or _NOTHING


def _other_name_at_start(runs: list[str]) -> tuple[int, list[str]]:
    """How many runs spell a place as in "Den Haag", with its query; or else one, with none."""
    for count in range(min(len(runs), vocabulary.LONGEST_PLACE), 0, -1):
        if places := _known_as(" ".join(runs[:count])):
            return count, places
    return 1, []


def _known_as(name: str) -> list[str]:
    """The query for the place that has this name in another language, if there is one."""
    usual = vocabulary.usual_name(" ".join(words(name)))
    return [f'"{_term(_PLACE_PART, usual)}"'] if usual else []


def _any_of(*queries: str) -> str:
    return "(" + (" OR ".join(queries) or _NOTHING) + ")"


def _beginning_with(db: Connection, *phrase: str) -> str:
    """The query for words in a row, of which the last may go on.

    For a prefix, FTS5 gathers all matches before it gives the first. For whole terms it reads only
    as far as it is asked to, so the terms that have the prefix are named, unless they are many.
    """
    *whole, prefix = phrase
    terms = list(islice(_terms_with(db, prefix), _MOST_ENDINGS + 1))
    if len(terms) > _MOST_ENDINGS:
        return f'"{" ".join(phrase)}"*'
    return _any_of(*(f'"{" ".join([*whole, term])}"' for term in terms))


def _terms_with(db: Connection, prefix: str) -> Iterator[str]:
    first_from, start = "SELECT term FROM photo_text_terms WHERE term >= ? LIMIT 1", prefix
    while (row := db.execute(first_from, [start]).fetchone()) and row[0].startswith(prefix):
        yield row[0]
        start = f"{row[0]} "  # a space sorts before all that terms hold


def _place_query(db: Connection, place: str) -> str:
    """A place's whole name means just that place. Otherwise each part may be any part of one."""
    whole = f'"{_term(_PLACE, place)}"'
    is_whole = "SELECT 1 FROM photo_text WHERE photo_text MATCH ?"
    if "," in place and db.execute(is_whole, [whole]).fetchone():
        return whole
    parts = [
        _any_of(f'"{_term(_PLACE_PART, part)}"', *_known_as(part))
        for part in place.split(",")
        if words(part)
    ]
    return " AND ".join(parts) or _NOTHING


def _period_query(when: str) -> str:
    """Taken in a year, or a month such as "2019-03", or named after it."""
    if ".." in when:
        inside = periods.in_range(when)
        terms = [_term(_DATE, period) for period in inside]
        if when == when.strip("."):  # an open range would take in too many, such as IMG_1870
            terms += [period.replace("-", " ") for period in inside]
        return _any_of(*(f'"{term}"' for term in terms))
    year, _, month = when.partition("-")
    if month:
        names = _any_of(*(f'"{folded(name)}"' for name in vocabulary.names_of_month(int(month))))
        named = f'"{year} {month}" OR ("{year}" AND {names})'
        return f'("{_DATE}{year}{month}" OR {named} OR "{year}{month}"*)'
    # A longer number counts if it goes on like a date. Others are serial numbers.
    dates = " OR ".join(f'"{year}{month:02}"*' for month in range(1, 13))
    return f'("{_DATE}{year}" OR "{year}" OR {dates})'


def _term(sign: str, text: str) -> str:
    return sign + "".join(words(text))


def folder_words(path: bytes, root: bytes | None) -> str:
    """From the added folder's own name down. Above it are such names as "home" and "Volumes"."""
    above = root[:-1].rpartition(b"/")[0] if root else b""
    return " ".join(words(os.fsdecode(path.removeprefix(above))))


def photo_terms(
    name: bytes, month: str, place: str | None, rating: int | None, *texts: str | None
) -> str:
    terms = words(" ".join(filter(None, (os.fsdecode(name), place, *texts))))
    terms += {_DATE + month[:4], _DATE + month.replace("-", "")}
    if place:
        terms += [_term(_PLACE, place), *(_term(_PLACE_PART, part) for part in place.split(","))]
    if rating:
        terms.append(f"{_RATING}{rating}")
    return " ".join(terms)
