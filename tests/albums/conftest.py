import pytest


@pytest.fixture(autouse=True)
def _quick(_no_workers):
    pass


@pytest.fixture
def albums(indexed, photos):
    """With the album Book, which holds 5.jpg, trip/9.jpg and 2.jpg."""
    indexed.albums.add("Book", [photos / name for name in ("5.jpg", "trip/9.jpg", "2.jpg")])
    return indexed.albums
