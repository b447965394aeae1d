"""Groups of copies, the choices about them and their spares; and the check of a folder."""

from collections.abc import Sequence

from flask import Blueprint, Response

from cbir.browsing import check_limit
from cbir.web.parameters import with_parameters
from cbir.web.responses import as_json, as_started
from cbir.web.site import library, site

routes = Blueprint("duplicates", __name__)


@routes.get("/duplicates")
@with_parameters
def duplicates(
    *, offset: int = 0, limit: int = 100, order: str = "saving", undecided: bool = False
) -> Response:
    groups = library.duplicates.groups(offset, check_limit(limit), order, undecided)
    return as_json({"groups": groups, "state": library.duplicates.state()})


@routes.post("/duplicates/find")
@with_parameters
def find_duplicates() -> Response:
    return as_started(site.find_duplicates())


@routes.get("/duplicates/overlaps")
@with_parameters
def overlaps(*, limit: int = 100) -> Response:
    return as_json({"overlaps": library.duplicates.overlaps(check_limit(limit))})


@routes.post("/duplicates/keep")
@with_parameters
def keep(*, photos: Sequence[int], among: Sequence[int] = ()) -> Response:
    return as_json({"verdict": library.duplicates.keep(*photos, among=among or None)})


@routes.post("/duplicates/prefer")
@with_parameters
def prefer(*, folder: str, over: str | None = None) -> Response:
    return as_json({"verdict": library.duplicates.prefer(folder, over)})


@routes.post("/duplicates/dismiss")
@with_parameters
def dismiss(*, photos: Sequence[int]) -> Response:
    return as_json({"verdict": library.duplicates.dismiss(photos)})


@routes.post("/duplicates/take-out")
@with_parameters
def take_out(*, photo: int) -> Response:
    return as_json({"verdict": library.duplicates.take_out(photo)})


@routes.post("/duplicates/restore")
@with_parameters
def restore(*, verdict: int) -> Response:
    library.duplicates.restore(verdict)
    return as_json({})


@routes.get("/duplicates/choices")
@with_parameters
def choices(*, offset: int = 0, limit: int = 100) -> Response:
    return as_json({"choices": library.duplicates.choices(offset, check_limit(limit))})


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
    if format == "json":
        return as_json(site.spares.confirmed(site.library))
    return site.spares.download(site.library, format)


@routes.post("/check")
@with_parameters
def check(*, folder: str) -> Response:
    return as_started(site.check.start(site.library, folder))


@routes.get("/check")
@with_parameters
def check_report(*, format: str = "json") -> Response:
    return as_json(site.check.report()) if format == "json" else site.check.download(format)
