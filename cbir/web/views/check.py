"""The page that says what on a card or an old disk is new."""

from flask import Blueprint, redirect, render_template, url_for
from flask.typing import ResponseReturnValue

from cbir.duplicates.reasons import check_summary
from cbir.web.parameters import with_parameters
from cbir.web.site import site

routes = Blueprint("check", __name__, url_prefix="/check")


@routes.get("")
def result() -> ResponseReturnValue:
    job = site.check.job
    if job is None:
        return redirect(url_for("admin.choose", to="check"))
    report = site.check.report() if job.state == "done" else None
    summary = report and check_summary(report)
    return render_template("check.html", job=job, report=report, summary=summary)


@routes.post("")
@with_parameters
def start(*, folder: str) -> ResponseReturnValue:
    site.check.start(site.library, folder)
    return redirect(url_for(".result"), 303)


@routes.get("/export/<format>")
def download(format: str) -> ResponseReturnValue:
    return site.check.download(format)
