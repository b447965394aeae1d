"""A copy of the library file as a download, and the page that shows it being made."""

from flask import Blueprint, Response, redirect, render_template, url_for
from flask.typing import ResponseReturnValue

from cbir.web import backups
from cbir.web.presenters.activity import activity
from cbir.web.site import site

routes = Blueprint("backup", __name__, url_prefix="/admin/backup")

QUICK_SECONDS = 1.5  # a backup that takes less needs no page


@routes.post("")
def start() -> ResponseReturnValue:
    site.backup.start(site.library)
    site.backup.wait(QUICK_SECONDS)
    job = site.backup.job
    # Only the second request of a double click is followed, and so only that one takes the file.
    return redirect(url_for(".file" if job and job.state == "done" else ".progress"), 303)


@routes.get("")
def progress() -> ResponseReturnValue:
    job = activity(site.backup.job)
    if job is None:
        return redirect(url_for("admin.index"))
    headers = {"Cache-Control": "no-store"}  # or Back would ask for the file again
    if job.state == "done":
        headers["Refresh"] = f"0; url={url_for('.file')}"
    elif job.is_active:
        headers["Refresh"] = "1"
    return render_template("backup.html", job=job), headers


@routes.get("/file")
def file() -> Response:
    return backups.download(site.backup.take())


@routes.post("/cancel")
def cancel() -> ResponseReturnValue:
    site.backup.cancel()
    return redirect(url_for("admin.index"), 303)
