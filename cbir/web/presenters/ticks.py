"""The album that a page's ticks add to: the album on show, or else the current one."""

from contextlib import suppress
from dataclasses import dataclass

from flask import g

from cbir.albums import SELECTION
from cbir.errors import BadLibrary
from cbir.records import Album
from cbir.web.site import library

_EMPTY = Album(SELECTION, photos=0, missing=0, size=0, current=True)


@dataclass(frozen=True)
class Ticks:
    album: Album = _EMPTY
    ids: frozenset[int] = frozenset()
    album_names: tuple[str, ...] = ()  # of all albums
    on_own_page: bool = False

    @property
    def is_selection(self) -> bool:
        return self.album.name == SELECTION


def ticks() -> Ticks:
    """Read once for each request."""
    if "ticks" not in g:
        g.ticks = Ticks()
        with suppress(BadLibrary):  # the page that says so has to be shown all the same
            if g.get("admitted"):
                use(library.albums.current())
    found: Ticks = g.ticks
    return found


def use(album: Album, on_own_page: bool = False) -> None:
    ids, names = library.albums.ids(album.name), library.albums.names()
    g.ticks = Ticks(album, frozenset(ids), tuple(names), on_own_page)
