from pathlib import Path

BOOK = ["5.jpg", "9.jpg", "2.jpg"]


def listed(albums, name="Book"):
    """The names of an album's files, with those of missing ones in brackets."""
    names = [(Path(entry.path).name, entry.photo) for entry in albums.entries(name)]
    return [name if photo else f"({name})" for name, photo in names]
