"""Groups of copies, and their spares."""

from flask import Blueprint, Response

from cbir.browsing import check_limit
from cbir.web.parameters import with_parameters
from cbir.web.responses import as_json, as_started
from cbir.web.site import library, site

routes = Blueprint("duplicates", __name__)


@routes.get("/duplicates")
@with_parameters
def duplicates(*, offset: int = 0, limit: int = 100) -> Response:
    groups = library.duplicates.groups(offset, check_limit(limit))
    return as_json({"groups": groups, "state": library.duplicates.state()})


@routes.post("/duplicates/find")
@with_parameters
def find_duplicates() -> Response:
    return as_started(site.find_duplicates())


@routes.post("/duplicates/dismiss")
@with_parameters
def dismiss(*, photos: list[int]) -> Response:
    return as_json({"verdict": site.dismiss(photos)})


@routes.post("/duplicates/restore")
@with_parameters
def restore(*, verdict: int) -> Response:
    site.restore(verdict)
    return as_json({})


@routes.get("/duplicates/dismissed")
@with_parameters
def dismissed(*, offset: int = 0, limit: int = 100) -> Response:
    return as_json({"dismissed": library.duplicates.dismissed(offset, check_limit(limit))})


@routes.post("/duplicates/spares")
@with_parameters
def check_spares(*, kind: str | None = None) -> Response:
    return as_started(site.spares.start(site.library, kind))


@routes.get("/duplicates/spares")
@with_parameters
def spares(*, format: str = "json") -> Response:
    return as_json(site.spares.verified()) if format == "json" else site.spares.download(format)
