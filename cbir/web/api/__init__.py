"""The JSON API. docs/http.md is its reference."""

from flask import Blueprint

from cbir.web.api import admin, albums, duplicates, folders, photos, search

routes = Blueprint("api", __name__, url_prefix="/api")
for _area in (search, photos, albums, admin, folders, duplicates):
    routes.register_blueprint(_area.routes)
