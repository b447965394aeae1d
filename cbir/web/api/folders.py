"""Choosing the library's folders."""

from flask import Blueprint, Response

from cbir.web.parameters import with_parameters
from cbir.web.responses import as_json, as_started
from cbir.web.site import library, site

routes = Blueprint("folders", __name__)


@routes.get("/folders")
@with_parameters
def folders(*, folder: str | None = None) -> Response:
    return as_json({"folders": library.subfolders(folder)})


@routes.post("/folders/add")
@with_parameters
def add_folder(*, folder: str, separate: bool = False) -> Response:
    return as_started(site.add_folder(folder, separate))


@routes.get("/folders/move")
@with_parameters
def find_move(*, folder: str) -> Response:
    return as_json({"move": library.find_move(folder)})


@routes.post("/folders/remove")
@with_parameters
def remove_folder(*, folder: str) -> Response:
    return as_json(library.remove_folder(folder))


@routes.post("/folders/relocate")
@with_parameters
def relocate(*, old: str, new: str) -> Response:
    return as_started(site.relocate(old, new))


@routes.post("/folders/exclude")
@with_parameters
def exclude(*, folder: str) -> Response:
    return as_json(library.exclude(folder))


@routes.post("/folders/include")
@with_parameters
def include(*, folder: str) -> Response:
    return as_started(site.include(folder))
