"""The pages for looking through the library."""

from functools import partial
from typing import Unpack

from flask import Blueprint, render_template
from werkzeug.exceptions import Forbidden

from cbir.search.options import Filters
from cbir.web import file_manager
from cbir.web.parameters import with_parameters
from cbir.web.presenters import timeline, tree
from cbir.web.presenters.templating import link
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
    **filters: Unpack[Filters],
) -> str:
    page = library.browse(folder, order, name, cursor, PAGE, **filters)
    values = {
        "folder": folder,
        "order": order if order != "taken" else None,
        "name": name,
        **filters,
    }
    return render_template(
        "browse.html",
        page=page,
        runs=timeline.runs(page.photos, by_month=order == "taken"),
        years=timeline.years(library.months(folder, name, **filters)),
        countries=timeline.countries(library.places(), filters.get("place")),
        branches=tree.branches(library, folder),
        order=order,
        values=values,
        changed=partial(link, ".photos", **values),
    )


@routes.get("/photos/<int:id>")
@with_parameters
def photo(id: int, *, raw: int = 0) -> str:
    return render_template(
        "photo.html",
        photo=library.photo(id),
        raws=library.photos([raw]),
        has_file_manager=file_manager.is_offered(),
    )


@routes.post("/photos/<int:id>/reveal")
def reveal(id: int) -> tuple[str, int]:
    if not file_manager.is_offered():
        raise Forbidden("The file manager opens only for a browser on the machine that runs cbir.")
    file_manager.show(library.photo(id).path)
    return "", 204  # the browser stays where it is
