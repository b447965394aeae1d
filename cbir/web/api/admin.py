"""The state of the library, and the long work on it."""

from flask import Blueprint, Response, g

from cbir.browsing import check_limit
from cbir.web import backups
from cbir.web.parameters import with_parameters
from cbir.web.presenters.activity import activity
from cbir.web.responses import as_json, as_started, fields
from cbir.web.site import library, site

routes = Blueprint("admin", __name__)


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
    return as_started(site.reindex(subject))


@routes.post("/train")
@with_parameters
def train(*, reset: bool = False) -> Response:
    return as_started(site.train(reset))


@routes.post("/cancel")
@with_parameters
def cancel() -> Response:
    site.jobs.cancel()
    return as_json({})


@routes.post("/forget")
@with_parameters
def forget(*, offline: bool = False, missing: bool = False, folder: str | None = None) -> Response:
    return as_json({"forgotten": library.forget(offline=offline, missing=missing, folder=folder)})


@routes.post("/backup")
@with_parameters
def backup() -> Response:
    return backups.download(backups.temporary_copy(library))
