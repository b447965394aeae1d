"""Pages of photos, single ones, and their months and places."""

from typing import Unpack

from flask import Blueprint, Response

from cbir.search.options import Filters
from cbir.web.parameters import with_parameters
from cbir.web.responses import as_json
from cbir.web.site import library

routes = Blueprint("photos", __name__)


@routes.get("/photos")
@with_parameters
def photos(
    *,
    folder: str | None = None,
    order: str = "taken",
    name: str | None = None,
    cursor: str | None = None,
    limit: int = 120,
    **filters: Unpack[Filters],
) -> Response:
    return as_json(library.browse(folder, order, name, cursor, limit, **filters))


@routes.get("/months")
@with_parameters
def months(
    *, folder: str | None = None, name: str | None = None, **filters: Unpack[Filters]
) -> Response:
    return as_json(library.months(folder, name, **filters))


@routes.get("/places")
@with_parameters
def places() -> Response:
    return as_json(library.places())


@routes.get("/photos/<int:id>")
@with_parameters
def photo(id: int) -> Response:
    return as_json(library.photo(id))
