"""Albums."""

from collections.abc import Sequence
from typing import Any

from flask import Blueprint, Response

from cbir.albums.names import portable
from cbir.browsing import check_limit
from cbir.paths import as_list
from cbir.web.parameters import with_parameters
from cbir.web.responses import as_json, as_streamed_download, fields
from cbir.web.site import library

routes = Blueprint("albums", __name__, url_prefix="/albums")


@routes.get("")
@with_parameters
def listed() -> Response:
    return as_json({"albums": list(library.albums)})


@routes.get("/entries")
@with_parameters
def entries(*, album: str, offset: int = 0, limit: int = 1000) -> Response:
    found = library.albums.entries(album, offset, check_limit(limit))
    return as_json(fields(library.albums.get(album)) | {"entries": found})


@routes.get("/paths")
@with_parameters
def paths(*, album: str) -> Response:
    present = [entry.path for entry in library.albums.entries(album) if entry.photo]
    return Response(as_list(present)[0], mimetype="text/plain")


@routes.get("/zip")
@with_parameters
def zipped(*, album: str, jpeg: bool = False) -> Response:
    name = portable(f"{library.albums.get(album).name}.zip")
    return as_streamed_download(library.albums.stream(album, jpeg), name)


@routes.post("/add")
@with_parameters
def add(*, album: str, photos: Sequence[int] = ()) -> Response:
    return as_json(library.albums.add(album, photos))


@routes.post("/remove")
@with_parameters
def remove(*, album: str, photos: Sequence[int]) -> Response:
    return as_json(library.albums.remove(album, photos))


@routes.post("/move")
@with_parameters
def move(*, album: str, photos: Sequence[int], before: int = 0) -> Response:
    return as_json(library.albums.move(album, photos, before or None))


@routes.post("/sort")
@with_parameters
def sort(*, album: str, by: Any = "taken") -> Response:
    return as_json(library.albums.sort(album, by))


@routes.post("/rename")
@with_parameters
def rename(*, album: str, new_name: str) -> Response:
    return as_json(library.albums.rename(album, new_name))


@routes.post("/current")
@with_parameters
def make_current(*, album: str) -> Response:
    return as_json(library.albums.make_current(album))


@routes.post("/delete")
@with_parameters
def delete(*, album: str) -> Response:
    library.albums.delete(album)
    return as_json({})
