"""The first page, and the note on running work that every page shows."""

from flask import Blueprint, redirect, render_template
from flask.typing import ResponseReturnValue

from cbir.web.presenters.templating import own_root
from cbir.web.presenters.tiles import tiles
from cbir.web.site import SAMPLE_PREFIX, library, site

routes = Blueprint("home", __name__)

LATEST = 60


@routes.get("/")
def index() -> str:
    status = library.status()
    if not status.folders:
        return render_template("welcome.html")
    latest = tiles(library.browse(limit=LATEST).photos)
    return render_template("home.html", status=status, latest=latest)


@routes.post("/try")
def try_sample() -> ResponseReturnValue:
    (site.sample or site).reindex()
    return redirect(f"{own_root().rstrip('/')}{SAMPLE_PREFIX}/", 303)


@routes.get("/activity")
def activity() -> str:
    return render_template("parts/activity.html")
