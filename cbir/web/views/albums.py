"""The list of albums, the page of one, and the ticks that fill them."""

from typing import Any

from flask import Blueprint, flash, redirect, render_template, url_for
from flask.typing import ResponseReturnValue

from cbir.albums import LONGEST_NAME, SELECTION
from cbir.errors import BadOption
from cbir.records import Album, Photo
from cbir.web.parameters import with_parameters
from cbir.web.presenters import ticks
from cbir.web.presenters.tiles import Tile
from cbir.web.responses import back
from cbir.web.site import library

routes = Blueprint("albums", __name__, url_prefix="/albums")

PAGE = 500  # so that most albums can be put in order on one page


@routes.get("")
def index() -> str:
    albums = [(album, _cover(album)) for album in library.albums]
    return render_template("albums.html", albums=albums, longest_name=LONGEST_NAME)


@routes.get("/show")
@with_parameters
def show(*, album: str, offset: int = 0) -> str:
    shown = library.albums.get(album)
    ticks.use(shown, on_own_page=True)
    entries = library.albums.entries(album, offset, PAGE + 1)
    return render_template(
        "album.html",
        album=shown,
        entries=[(entry, entry.photo and Tile(entry.photo)) for entry in entries[:PAGE]],
        following=entries[PAGE:],
        offset=offset,
        step=PAGE,
        longest_name=LONGEST_NAME,
    )


@routes.get("/similar")
@with_parameters
def similar(*, album: str) -> ResponseReturnValue:
    first, *others = library.albums.examples(album)
    like = ",".join(map(str, others)) or None
    return redirect(url_for("search.results", photo=first, like=like))


@routes.get("/ticks")
@with_parameters
def ticked(*, album: str | None = None) -> str:
    """The part of a page that a script renews after a tick."""
    if album:
        ticks.use(library.albums.get(album), on_own_page=True)
    return render_template("parts/ticks.html", with_ids=True)


@routes.post("/ticks")
@with_parameters
def tick(*, album: str, photo: int) -> ResponseReturnValue:
    """For browsers without scripts."""
    albums = library.albums
    (albums.remove if photo in albums.ids(album) else albums.add)(album, [photo])
    return back(f"#photo-{photo}")


@routes.post("/done")
def done() -> ResponseReturnValue:
    library.albums.make_current(SELECTION)
    return back()


@routes.post("/fill")
@with_parameters
def fill(*, album: str = "") -> ResponseReturnValue:
    name = library.albums.add(album).name
    library.albums.make_current(name)
    flash(f"Tick photos on any page to add them to “{name}”.")
    return redirect(url_for("home.index"), 303)


@routes.post("/rename")
@with_parameters
def rename(*, album: str, new_name: str = "") -> ResponseReturnValue:
    try:
        album = library.albums.rename(album, new_name).name
    except BadOption as error:
        flash(str(error))
    return redirect(url_for(".show", album=album), 303)


@routes.post("/sort")
@with_parameters
def sort(*, album: str, by: Any) -> ResponseReturnValue:
    library.albums.sort(album, by)
    return redirect(url_for(".show", album=album), 303)


@routes.post("/delete")
@with_parameters
def delete(*, album: str) -> ResponseReturnValue:
    library.albums.delete(album)
    return redirect(url_for(".index" if library.albums.names() else "home.index"), 303)


def _cover(album: Album) -> Photo | None:
    return library.photo(library.albums.examples(album.name)[0]) if album.photos else None
