"""The pages for looking through the library."""

from itertools import groupby

from flask import Blueprint, render_template

from cbir.web.parameters import with_parameters
from cbir.web.presenters import tree, wording
from cbir.web.presenters.tiles import tiles
from cbir.web.site import library

routes = Blueprint("browse", __name__)

PAGE = 120


@routes.get("/browse")
@with_parameters
def photos(
    *,
    folder: str | None = None,
    order: str = "taken",
    name: str | None = None,
    cursor: str | None = None,
) -> str:
    page = library.browse(folder, order, name, cursor, PAGE)
    runs = groupby(
        tiles(page.photos), lambda tile: wording.month(tile.photo.taken) if order == "taken" else ""
    )
    return render_template(
        "browse.html",
        page=page,
        runs=[(heading, list(run)) for heading, run in runs],
        branches=tree.branches(library, folder),
        folder=folder,
        order=order,
        name=name,
    )


@routes.get("/photos/<int(max=999999999):id>")
@with_parameters
def photo(id: int, *, raw: int = 0) -> str:
    return render_template("photo.html", photo=library.photo(id), raws=library.photos([raw]))
