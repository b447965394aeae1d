"""Making, ordering and searching albums."""

import random

import pytest

from cbir import Library
from cbir.errors import BadOption, NotFound
from tests.albums.checks import BOOK, listed
from tests.scans import ids, posix_only


def test_an_album_keeps_its_order_and_each_photo_once(indexed, albums, photos):
    (match,) = indexed.search(photos / "7.jpg", k=1)
    album = albums.add(" book", [photos / "2.jpg", match, indexed.photo(1), 1])
    assert (album.name, album.photos, album.missing) == ("Book", 5, 0)
    assert album.size == sum(entry.photo.size for entry in albums.entries("Book"))
    with Library(indexed.path) as again:
        assert listed(again.albums) == [*BOOK, "7.jpg", "0.jpg"]
    albums.remove("Book", [albums.entries("Book")[0], photos / "7.jpg", photos / "3.jpg"])
    assert listed(albums) == ["9.jpg", "2.jpg", "0.jpg"]
    albums.sort("Book", "name")
    assert listed(albums) == ["0.jpg", "2.jpg", "9.jpg"]


def test_changes_follow_a_plain_list(indexed):
    albums, rng, expected = indexed.albums, random.Random(1), []
    albums.add("A")
    for _ in range(60):
        chosen, action = rng.sample(range(1, 13), 3), rng.choice(["add", "add", "remove", "move"])
        if action == "add":
            albums.add("A", chosen)
            expected += [id for id in chosen if id not in expected]
        elif action == "remove":
            albums.remove("A", chosen)
            expected = [id for id in expected if id not in chosen]
        elif len(expected) > 3:
            before, *chosen = rng.sample(expected, 3)
            albums.move("A", chosen, before)
            expected = [id for id in expected if id not in chosen]
            expected[expected.index(before) : expected.index(before)] = chosen
        assert albums.ids("A") == expected


def test_the_current_album_is_at_first_the_selection(albums):
    assert (albums.current().name, albums.names()) == ("Selection", ["Book"])
    albums.add("selection", [1])
    albums.rename("Selection", "Wall")
    assert [(album.name, album.current) for album in albums] == [("Book", False), ("Wall", True)]
    assert albums.entries("Selection") == []
    albums.delete("Wall")
    albums.add("Wall")
    assert (albums.current().name, albums.entries("Wall")) == ("Selection", [])


@pytest.mark.parametrize(
    ("call", "error"),
    [
        (lambda albums: albums.add("New", [1, 99]), NotFound),
        (lambda albums: albums.add("Book", [1, "no such.jpg"]), NotFound),
        (lambda albums: albums.add("Book", [2**70]), NotFound),
        (lambda albums: albums.add(" ", [1]), BadOption),
        (lambda albums: albums.add("x" * 101, [1]), BadOption),
        (lambda albums: albums.add("a\x1b", [1]), BadOption),
        (lambda albums: albums.remove("Bok", [6]), NotFound),
        (lambda albums: albums.remove("Book", [6, "no such.jpg"]), NotFound),
        (lambda albums: albums.move("Book", [6], before=1), NotFound),
        (lambda albums: albums.rename("Book", "selection"), BadOption),
        (lambda albums: albums.rename("Selection", "BOOK"), BadOption),
        (lambda albums: albums.sort("Book", "size"), BadOption),
        (lambda albums: albums.delete("Bok"), NotFound),
    ],
)
def test_a_refused_change_changes_nothing(albums, call, error):
    with pytest.raises(error):
        call(albums)
    assert (albums.names(), listed(albums)) == (["Book"], BOOK)


@posix_only
def test_a_path_may_be_relative_or_go_through_a_link(albums, photos, tmp_path, monkeypatch):
    (tmp_path / "link").symlink_to(photos)
    monkeypatch.chdir(photos / "trip")
    albums.add("Other", ["8.jpg", "../1.jpg", tmp_path / "link" / "3.jpg"])
    assert listed(albums, "Other") == ["8.jpg", "1.jpg", "3.jpg"]


def test_an_album_filters_browsing_and_every_search(indexed, albums, photos):
    inside = albums.ids("Book")
    for query in ({"query": 1}, {"query": 1, "by": "color"}, {"colors": "red"}):
        expected = [match.id for match in indexed.search(**query) if match.id in inside]
        result = indexed.search(**query, album="book")
        assert (sorted(match.id for match in result), result.compared) == (sorted(expected), 3)
    for order in ("taken", "name", "entropy"):
        expected = [photo for photo in indexed.browse(order=order).photos if photo.id in inside]
        first = indexed.browse(order=order, album="Book", limit=2)
        rest = indexed.browse(order=order, album="Book", cursor=first.next)
        assert first.photos + rest.photos == expected
    in_trip = [ids(indexed)[photos / "trip" / "9.jpg"]]
    assert [photo.id for photo in indexed.browse(album="Book", text="trip").photos] == in_trip
    assert [match.id for match in indexed.search(1, album="Book", text="trip")] == in_trip
    assert indexed.browse(album="Selection").photos == []
    for call in (indexed.browse, lambda album: indexed.search(1, album=album)):
        with pytest.raises(NotFound, match="no album 'Bok'"):
            call(album="Bok")


def test_an_album_serves_as_examples_and_is_left_out_of_the_matches(indexed, albums, monkeypatch):
    inside = albums.ids("Book")
    assert indexed.search(like_album="Book").matches == indexed.search(like=inside).matches
    monkeypatch.setattr("cbir.search.examples.MOST_OF_ALBUM", 2)
    assert albums.examples("Book") == [inside[0], inside[2]]
    assert {match.id for match in indexed.search(like_album="Book")} == {*range(1, 13)} - {*inside}
    with pytest.raises(BadOption, match="no photos"):
        indexed.search(like_album="Selection")
