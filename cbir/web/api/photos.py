"""Pages of photos, and single ones."""

from flask import Blueprint, Response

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
) -> Response:
    return as_json(library.browse(folder, order, name, cursor, limit))


@routes.get("/photos/<int(max=999999999):id>")
@with_parameters
def photo(id: int) -> Response:
    return as_json(library.photo(id))
