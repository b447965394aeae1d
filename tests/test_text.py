"""Finding photos by what they are called, and where and when they were taken."""

import random
from collections import Counter
from datetime import datetime, timedelta
from pathlib import Path

import pytest

from cbir import Library, periods
from cbir.errors import BadOption
from cbir.paths import folder_key
from cbir.records import Phrase
from cbir.store import browse, files, folders
from cbir.store.facts import StoredFacts
from cbir.store.photos import seconds
from tests.pictures import scene

PLACES = ["Lisbon, Portugal", "Lagos, Faro, Portugal", "Faro, Portugal", "Nice, France"]


def stock(library, root, photos):
    """Store photos that have no files: each is a relative path and its facts."""
    with library._database.writing() as db:
        folders.add_root(db, folder_key(root))
        for number, (path, facts) in enumerate(photos):
            path = root / path
            folder = folders.ensure(db, folder_key(path.parent), None)
            content = files.Content(b"%d" % number, 4, 3, "PNG", False, False, number % 5, facts)
            files.add(db, files.Place(folder, path.name.encode(), 0, 0, 0), content, b"")


def taken(*date, **facts):
    return StoredFacts(seconds(datetime(*date)), "exif", **facts)


@pytest.fixture(scope="module")
def named(tmp_path_factory):
    root = tmp_path_factory.mktemp("outside") / "Pictures"
    with Library(root.with_name("library.db")) as library:
        photos = {
            "Crémieux11.tiff": taken(2012, 1, 9, camera="Canon EOS 40D", rating=5),
            "Algarve 2019/DSC0042.jpg": taken(
                2019, 8, 1, place=PLACES[1], keywords="beach\nStraße"
            ),
            "Lisbon/scan 1985.jpg": taken(
                2020, 3, 1, caption='O\'Brien said "NEAR OR NOT"', rating=3
            ),
            "東京タワーの夜景.jpg": taken(2019, 3, 5, place=PLACES[0], people="Søren Łukasz"),
            "x.jpg": taken(1985, 1, 1, date_precision="year", place=PLACES[2], title="ทะเลภูเก็ต 🎂"),
            "19854471 20010203.jpg": taken(
                2019, 3, 31, 23, place=PLACES[3], location="Promenade", title="Ёлка"
            ),
        }
        stock(library, root, photos.items())
        yield library


@pytest.mark.parametrize(
    ("filters", "ids"),
    [
        ({"text": "cremieux "}, [1]),
        ({"text": "CRE\u0301M eos"}, [1]),
        ({"text": "algar beach"}, [2]),
        ({"text": "algarve canon"}, []),
        ({"text": "garve"}, []),
        ({"text": "outside"}, []),
        ({"text": "strasse,dsc004"}, [2]),
        ({"text": "0042"}, [2]),
        ({"text": "soren lukasz"}, [4]),
        ({"text": "タワー 夜景"}, [4]),
        ({"text": "京東"}, []),
        ({"text": "ภูเก็ต"}, [5]),
        ({"text": "🎂"}, [5]),
        ({"text": "елка prom"}, [6]),
        ({"text": "5 stars"}, [1]),
        ({"text": "lisbon"}, [3, 4]),
        ({"text": '"near" OR (not* o\'brien:'}, [3]),
        ({"text": "beach OR canon"}, []),
        ({"text": '*"%'}, []),
        ({"text": "†2019"}, [2]),
        ({"text": " "}, [1, 2, 3, 4, 5, 6]),
        ({"name": "mieux1 "}, [1]),
        ({"place": "portugal"}, [2, 4, 5]),
        ({"place": "Lisbon"}, [4]),
        ({"place": "Faro"}, [2, 5]),
        ({"place": "Faro, Portugal"}, [5]),
        ({"place": "Lagos, Portugal"}, [2]),
        ({"place": "Port"}, []),
        ({"place": "Lisboa"}, [4]),
        ({"text": "Лиссабон"}, [4]),
        ({"text": "nizza frankreich"}, [6]),
        ({"text": "felicitas julia soren"}, [4]),
        ({"when": "1985,2012"}, [1, 3, 5]),
        ({"when": "2012..2019-03"}, [1, 4, 6]),
        ({"when": "2019-04.."}, [2, 3]),
        ({"when": "1980..1989"}, [3, 5]),
        ({"when": "..2011"}, [5]),
        ({"when": "2019..2012"}, []),
        ({"when": "1985"}, [3, 5]),
        ({"when": "2001"}, [6]),
        ({"when": "1985-01"}, []),
        ({"when": "2019-03"}, [4, 6]),
        ({"after": "2019-03-31", "before": "2019-03-31"}, [6]),
    ],
)
def test_filters(named, filters, ids):
    assert sorted(photo.id for photo in named.browse(**filters).photos) == ids


@pytest.mark.parametrize(
    "filters", [{"text": "a" * 301}, {"text": 5}, {"when": "2019-13"}, {"after": "May"}, {"k": 1}]
)
def test_bad_filters_are_refused(named, filters):
    with pytest.raises(BadOption):
        named.browse(**filters)


@pytest.mark.parametrize(
    ("typed", "parts"),
    [
        ("beach 2019 Lisbon", ("beach", "beach", "2019", "Lisbon")),
        ("the beach trip in 2019", ("the beach trip", "beach trip", "2019", None)),
        ("dog in lagos, portugal March 2019", ("dog", "dog", "2019-03", "Lagos, Portugal")),
        ("photos from 3/2019", ("", "", "2019-03", None)),
        ("Hund in München Lisboa", ("Hund in München", "Hund München", None, "Lisboa")),
        ("Rio de Janeiro 2019", ("Rio de Janeiro", "Rio Janeiro", "2019", None)),
        ("nice sunset", ("nice sunset", "nice sunset", None, None)),
        ("Nice sunset", ("Nice sunset", "Nice sunset", None, None)),
        ("dog in nice hat", ("dog in nice hat", "dog nice hat", None, None)),
        ("sunset in nice", ("sunset", "sunset", None, "Nice")),
        ("Paris IMG_2019 4000", ("Paris IMG_2019 4000", "Paris IMG_2019 4000", None, None)),
    ],
)
def test_what_is_typed_is_parted(named, typed, parts):
    assert named.interpret(typed) == Phrase(*parts)


@pytest.mark.parametrize(
    ("typed", "when"),
    [
        ("2019 2021", "2019,2021"),
        ("in 2019 and May 2021", "2019,2021-05"),
        ("2019-2021", "2019..2021"),
        ("between 2021 and 2019", "2019..2021"),
        ("from March 2019 to 2021", "2019-03..2021"),
        ("Dec to Feb. 2020", "2019-12..2020-02"),
        ("in the 1980s", "1980..1989"),
        ("before 2010", "..2009"),
        ("after 12/2019", "2020-01.."),
        ("after 2015 and before 2019", "2016..2018"),
        ("since March 2019 until 2019", "2019-03..2019"),
        ("before 2015 or after 2019", "..2014,2020.."),
        ("on 25 December 2019", "2019-12"),
        ("March 5th, 2019", "2019-03"),
        ("2019-03-05", "2019-03"),
        ("25.12.2019", "2019-12"),
        ("5/3/2019", "2019-05,2019-03"),
        ("im März 2019", "2019-03"),
        ("em março de 2019", "2019-03"),
        ("2019年3月", "2019-03"),
    ],
)
def test_times_are_understood_and_so_are_their_labels(named, typed, when):
    for text in (typed, f"in {periods.label(when)}"):
        assert named.interpret(f"Marco {text}") == Phrase("Marco", "Marco", when, None)


def test_names_in_other_languages_still_find_their_folders(library, tmp_path):
    stock(library, tmp_path, [("Lisboa/März 1999/a.jpg", taken(2020, 1, 1))])
    assert len(library.browse(text="Lisboa", when="1999-03").photos) == 1


def test_text_filters_a_search(indexed):
    result = indexed.search(scene(0), text="TRIP 1")
    assert sorted(Path(match.path).name for match in result.matches) == ["10.jpg", "11.jpg"]
    assert indexed.search(scene(0), text="nothing").compared == 0


@pytest.mark.parametrize("few", [3, 1000])
def test_pages_jumps_and_months_agree_with_a_plain_list(library, tmp_path, monkeypatch, few):
    monkeypatch.setattr(browse, "FEW", few)
    rng = random.Random(few)

    def made_up(number):
        day = datetime(1969, 11, 1) + timedelta(days=20 * rng.randrange(8))
        facts = taken(*day.timetuple()[:3], keywords=rng.choice(["sea", "seal", "hill"]))
        return f"{rng.choices('abc', (20, 5, 1))[0]}/{number}.jpg", facts

    stock(library, tmp_path, map(made_up, range(80)))
    everything = library.photos(range(1, 81))
    orders = {
        "taken": sorted(everything, key=lambda photo: (photo.taken, photo.id), reverse=True),
        "name": everything,
        "entropy": sorted(everything, key=lambda photo: (photo.entropy, photo.id)),
    }
    tests = {
        ("text", "sea"): lambda photo: photo.keywords != ["hill"],
        ("name", "1"): lambda photo: "1" in photo.name,
        ("after", "1969-12-11"): lambda photo: photo.taken >= "1969-12-11",
        ("before", "1970-02-09"): lambda photo: photo.taken < "1970-02-10",
        **{
            ("folder", tmp_path / f): lambda photo, f=f: Path(photo.path).parent.name == f
            for f in "abc"
        },
    }

    def walk(cursor, onward, **options):
        while page := library.browse(cursor=cursor, limit=7, **options):
            yield from page.photos if onward == "next" else page.photos[::-1]
            if not (cursor := getattr(page, onward)):
                return

    for _ in range(40):
        filters, order = dict(rng.sample(list(tests), rng.randrange(4))), rng.choice(list(orders))
        passing = {p.id for p in everything if all(tests[pair](p) for pair in filters.items())}
        expected = [photo for photo in orders[order] if photo.id in passing]
        assert list(walk(None, "next", order=order, **filters)) == expected
        assert list(walk("last", "previous", order=order, **filters)) == expected[::-1]

        month = rng.choice(["1969-10", "1969-12", "1970-01", "1971-01"])
        by_date = [photo for photo in orders["taken"] if photo.id in passing]
        older = [photo for photo in by_date if photo.taken[:7] <= month]
        assert list(walk(month, "next", **filters)) == older
        back = library.browse(cursor=month, **filters).previous
        newer = list(walk(back, "previous", **filters))[::-1] if back else []
        assert newer + older == by_date
        assert bool(back) == bool(newer)

        counts = Counter(photo.taken[:7] for photo in expected)
        months = {month.name: month.photos for month in library.months(**filters)}
        assert months == counts or (len(expected) > few and months.keys() >= counts.keys())
