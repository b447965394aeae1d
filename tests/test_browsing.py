import os
from pathlib import Path

import pytest

from cbir.errors import BadOption, NotFound
from tests.pictures import save, scene

pytestmark = [pytest.mark.changes_photos, pytest.mark.usefixtures("_no_workers")]


@pytest.fixture
def album(library, tmp_path):
    """Thirty photos with many equal dates, names and entropies."""
    scenes = [scene(seed, (40, 30)) for seed in range(4)]
    for number in range(30):
        folder = "a/deep" if number < 3 else "a" if number < 24 else "a-b"
        name = f"{'Été' if number % 2 else 'winter'} {number % 24}.png"
        path = save(scenes[number % 4], tmp_path / "album" / folder / name)
        os.utime(path, (0, 86_400 * (1 + number % 3)))
    library.index(tmp_path / "album")
    return tmp_path / "album"


def naturally(photo):
    word, number = Path(photo.name).stem.split()
    return word == "winter", int(number), photo.id


def walked(library, cursor, onward, **options):
    pages = [library.browse(cursor=cursor, limit=4, **options)]
    while cursor := getattr(pages[-1], onward):
        pages.append(library.browse(cursor=cursor, limit=4, **options))
    return pages


def test_pages_run_through_each_order_in_both_directions(library, album):
    everything = library.photos(range(1, 31))
    for order, ordered in {
        "taken": sorted(everything, key=lambda photo: (photo.taken, photo.id), reverse=True),
        "name": sorted(everything, key=naturally),
        "entropy": sorted(everything, key=lambda photo: (photo.entropy, photo.id)),
    }.items():
        for folder in (None, album / "a", album / "a-b"):
            expected = [p for p in ordered if Path(p.path).is_relative_to(folder or album)]
            pages = walked(library, None, "next", order=order, folder=folder)
            assert [photo for page in pages for photo in page.photos] == expected
            assert library.browse(folder, order, cursor=pages[1].previous, limit=4) == pages[0]
            pages = walked(library, "last", "previous", order=order, folder=folder)
            assert [photo for page in reversed(pages) for photo in page.photos] == expected


def test_a_name_is_found_whatever_its_case_or_composition(library, album):
    assert len(library.browse(name="e\u0301TÉ").photos) == 15
    assert library.browse(name="%").photos == []


def test_folders_are_counted_with_all_below_them(library, album):
    assert [(f.path, f.photos) for f in library.subfolders()] == [(str(album), 30)]
    children = [(Path(f.path).name, f.photos) for f in library.subfolders(album)]
    assert children == [("a", 24), ("a-b", 6)]
    library.exclude(album / "a" / "deep")
    assert [f.photos for f in library.subfolders(album)] == [21, 6]
    steps = [int(photo.entropy * 10) for photo in library.browse().photos]
    assert library.entropies() == [steps.count(step) for step in range(90)]


def test_bad_requests_are_refused(indexed):
    for options in ({"order": "size"}, {"limit": 0}, {"cursor": "!"}, {"cursor": "WzFd"}):
        with pytest.raises(BadOption):
            indexed.browse(**options)
    with pytest.raises(NotFound):
        indexed.thumbnail(99)
