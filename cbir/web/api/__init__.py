"""The JSON API. docs/http.md is its reference."""

from flask import Blueprint

from cbir.web.api import albums, duplicates, folders, photos, search, upkeep

routes = Blueprint("api", __name__, url_prefix="/api")
for _area in (search, photos, albums, upkeep, folders, duplicates):
    routes.register_blueprint(_area.routes)
