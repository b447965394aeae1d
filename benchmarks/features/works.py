"""The things that people do, each by every way in that offers it.

A text's fields are filled in from `inputs`, which differ from round to round.
"""

from collections.abc import Callable
from types import SimpleNamespace
from typing import NamedTuple

from benchmarks.features.household import PLACES, WORDS
from benchmarks.subject.captions import ABSENT


class Work(NamedTuple):
    title: str
    python: Callable | None  # of the library and the inputs
    command: str = ""
    api: str = ""  # after "POST " if it changes something
    page: str = ""


def inputs(library, card, number):
    """No four numbers in a row give the same, since the library remembers some answers."""
    root = max(library.status().folders, key=lambda folder: folder.photos).path
    return SimpleNamespace(
        common=WORDS[number % 4],
        second=WORDS[number % 4 + 1],
        rare=WORDS[900 + number],
        letters=WORDS[number % 4][:2],
        place=PLACES[number % 4].partition(",")[0],
        year=2012 + number % 10,
        scene=ABSENT[number % len(ABSENT)],
        photo=11 + number,
        copy=library.duplicates.groups(number % 6, 1, undecided=True)[0].keeper,
        late=library.duplicates.state().groups // 5,
        root=root,
        card=card,
    )


def _browsing(title, **options):
    """`cbir browse` lists every match, so it is left out where those are a share of the library."""

    def python(library, given):
        library.browse(**{name: value.format(**vars(given)) for name, value in options.items()})

    query = "&".join(f"{name}={value}" for name, value in options.items())
    is_few = "{rare}" in query or "album" in options
    flags = " ".join(f"--{name} '{value}'" for name, value in options.items())
    return Work(
        title, python, is_few * f"browse {flags}", f"/api/photos?{query}", f"/browse?{query}"
    )


def _searching(title, **options):
    def python(library, given):
        filled = {name: value.format(**vars(given)) for name, value in options.items()}
        library.search(int(filled.pop("photo", 0)) or None, **filled)

    query = "&".join(f"{name}={value}" for name, value in options.items())
    flags = " ".join(f"--{name.replace('_', '-')} '{value}'" for name, value in options.items())
    return Work(title, python, f"search {flags}", f"/api/search?{query}", f"/search?{query}")


def _album(title, name):
    return [
        Work(
            f"Open {title}",
            lambda library, _: library.albums.entries(name, limit=500),
            f"album {name}",
            f"/api/albums/entries?album={name}&limit=500",
            f"/albums/show?album={name}",
        ),
        _browsing(f"Browse in {title}", album=name),
        Work(
            f"Add to {title}",
            lambda library, given: library.albums.add(name, [given.photo]),
            f"album {name} --add {{photo}}",
            f"POST /api/albums/add?album={name}&photos={{photo}}",
        ),
    ]


def _in_turns(library, given):
    library.search(words=given.scene)
    library.search(given.photo, copies_first=True)


WORKS = [
    _searching("Search by a photo, to compare with", photo="{photo}"),
    _searching("Search by words", words="{scene}"),
    _searching("Search by words, among a common word's photos", words="{scene}", text="{common}"),
    Work("Search by words, then for a photo and its copies", _in_turns),
    Work("The search box: words, year and place", None, page="/find?q={scene} {year} in {place}"),
    _browsing("Text: a common word", text="{common}"),
    _browsing("Text: two common words", text="{common} {second}"),
    _browsing("Text: a rare word beside a common one", text="jpg {rare}"),
    _browsing("Text: two letters", text="{letters}"),
    _browsing("Text: a common word, by name", text="{common}", order="name"),
    _browsing("Timeline: a month", cursor="{year}-06"),
    _browsing("Timeline: a place in a year", place="{place}", when="{year}"),
    _browsing("Timeline: a quarter of the library in one folder", folder="{root}/Phone"),
    *_album("an album of 10", "Small"),
    *_album("a large album", "Large"),
    _browsing("Text: a common word in an album of 10", text="{common}", album="Small"),
    _searching("More like a large album", like_album="Large")._replace(
        page="/albums/similar?album=Large"
    ),
    Work("List the albums", None, "album", "/api/albums", "/albums"),
    Work(
        "List duplicates",
        lambda library, _: library.duplicates.groups(limit=20),
        api="/api/duplicates?limit=20",
        page="/duplicates",
    ),
    Work(
        "List old choices",
        lambda library, given: library.duplicates.choices(given.late, 20),
        "duplicates --choices",
        "/api/duplicates/choices?offset={late}&limit=20",
        "/duplicates/choices?offset={late}",
    ),
    Work(
        "Keep one file of a group",
        lambda library, given: library.duplicates.keep(given.copy),
        "duplicates --keep {copy}",
        "POST /api/duplicates/keep?photos={copy}",
    ),
    Work(
        "Prefer a folder with a file of every group, and undo that",
        lambda library, given: library.duplicates.restore(
            library.duplicates.prefer(f"{given.root}/Backup")
        ),
    ),
    Work(
        "Check a card of 100 photos, half of them new",
        lambda library, given: library.check(given.card),
        "check {card}",
        "POST /api/check?folder={card}",
    ),
]
