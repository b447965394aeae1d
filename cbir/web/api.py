"""The JSON API. docs/http.md is its reference."""

from flask import Blueprint, Response, g, request

from cbir.browsing import check_limit
from cbir.errors import BadOption
from cbir.jobs import Job
from cbir.search.options import parse_options
from cbir.web import backup, parameters
from cbir.web.activity import activity
from cbir.web.parameters import with_parameters
from cbir.web.responses import as_json, fields
from cbir.web.site import library, site

routes = Blueprint("api", __name__, url_prefix="/api")

PICTURE_PARAMETERS = ("image", "like", "unlike")


@routes.route("/search", methods=["GET", "POST"])
def search() -> Response:
    values = parameters.given()
    files = request.files
    parameters.refuse_unknown(files, PICTURE_PARAMETERS)
    if "image" in values:
        raise BadOption("Send image as a file in a multipart form, not as text.")

    def pictures(ids: str, uploads: str) -> list[int | bytes]:
        chosen = parameters.whole_numbers(ids, values.poplist(ids))
        return [*chosen, *(file.read() for file in files.getlist(uploads))]

    queries = pictures("photo", "image")
    if len(queries) > 1:
        raise BadOption("Give one image or photo, and any further examples as like.")
    like, unlike = pictures("like", "like"), pictures("unlike", "unlike")
    if not (queries or like or "colors" in values):
        raise BadOption("Say what to search for: a file named image, a photo's id, or colors.")
    options = parse_options(parameters.joined(values))
    return as_json(library.search(*queries, like=like, unlike=unlike, **options))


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


@routes.get("/status")
@with_parameters
def status() -> Response:
    return as_json(fields(library.status()) | {"job": g.job, "last_job": activity(site.jobs.last)})


@routes.get("/skipped")
@with_parameters
def skipped(*, offset: int = 0, limit: int = 200) -> Response:
    return as_json({"skipped": library.skipped(check_limit(limit), offset)})


@routes.post("/reindex")
@with_parameters
def reindex(*, subject: bool = False) -> Response:
    return _started(site.reindex(subject))


@routes.post("/train")
@with_parameters
def train() -> Response:
    return _started(site.train())


@routes.post("/cancel")
@with_parameters
def cancel() -> Response:
    site.jobs.cancel()
    return as_json({})


@routes.post("/forget")
@with_parameters
def forget(*, offline: bool = False, missing: bool = False) -> Response:
    return as_json({"forgotten": library.forget(offline=offline, missing=missing)})


routes.add_url_rule("/backup", "backup", with_parameters(backup.download), methods=["POST"])


@routes.get("/folders")
@with_parameters
def folders(*, folder: str | None = None) -> Response:
    return as_json({"folders": library.subfolders(folder)})


@routes.post("/folders/add")
@with_parameters
def add_folder(*, folder: str) -> Response:
    return _started(site.add_folder(folder))


@routes.post("/folders/remove")
@with_parameters
def remove_folder(*, folder: str) -> Response:
    library.remove_folder(folder)
    return as_json({})


@routes.post("/folders/relocate")
@with_parameters
def relocate(*, old: str, new: str) -> Response:
    return _started(site.relocate(old, new))


@routes.post("/folders/exclude")
@with_parameters
def exclude(*, folder: str) -> Response:
    library.exclude(folder)
    return as_json({})


@routes.post("/folders/include")
@with_parameters
def include(*, folder: str) -> Response:
    return _started(site.include(folder))


@routes.get("/duplicates")
@with_parameters
def duplicates(*, offset: int = 0, limit: int = 100) -> Response:
    groups = library.duplicates.groups(offset, check_limit(limit))
    return as_json({"groups": groups, "state": library.duplicates.state()})


@routes.post("/duplicates/find")
@with_parameters
def find_duplicates() -> Response:
    return _started(site.find_duplicates())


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
    return _started(site.spares.start(site.library, kind))


@routes.get("/duplicates/spares")
@with_parameters
def spares(*, format: str = "json") -> Response:
    return as_json(site.spares.verified()) if format == "json" else site.spares.download(format)


def _started(job: Job) -> Response:
    return as_json({"job": activity(job)}, 202)
