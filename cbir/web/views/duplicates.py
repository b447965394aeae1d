"""The pages for reviewing duplicates and exporting the list of spare files."""

from flask import Blueprint, flash, redirect, render_template, url_for
from flask.typing import ResponseReturnValue

from cbir.web.parameters import with_parameters
from cbir.web.presenters.templating import link
from cbir.web.site import library, site

routes = Blueprint("duplicates", __name__, url_prefix="/duplicates")

PAGE = 20


@routes.get("")
@with_parameters
def review(*, offset: int = 0, undo: int = 0) -> str:
    state = library.duplicates.state()
    offset = min(offset, max(state.groups - 1, 0) // PAGE * PAGE)  # the last page may have emptied
    groups = library.duplicates.groups(offset, PAGE)
    return render_template(
        "duplicates.html", state=state, groups=groups, offset=offset, step=PAGE, undo=undo
    )


@routes.post("/find")
def find() -> ResponseReturnValue:
    site.find_duplicates()
    return redirect(url_for(".review"), 303)


@routes.post("/dismiss")
@with_parameters
def dismiss(*, photos: list[int], offset: int = 0, position: int = 0) -> ResponseReturnValue:
    verdict = site.dismiss(photos)
    return redirect(link(".review", offset=offset, undo=verdict, _anchor=f"group-{position}"), 303)


@routes.post("/restore")
@with_parameters
def restore(*, verdict: int, offset: int = 0) -> ResponseReturnValue:
    site.restore(verdict)
    flash("The group is back among the duplicates.")
    return redirect(link(".review", offset=offset), 303)


@routes.get("/dismissed")
@with_parameters
def dismissed(*, offset: int = 0) -> str:
    found = library.duplicates.dismissed(offset, PAGE + 1)
    return render_template(
        "dismissed.html",
        dismissals=found[:PAGE],
        total=offset + len(found),
        offset=offset,
        step=PAGE,
    )


@routes.get("/export")
def export() -> str:
    return render_template("export.html", job=site.spares.job, checked=site.spares.summary)


@routes.post("/export")
@with_parameters
def check(*, kind: str | None = None) -> ResponseReturnValue:
    site.spares.start(site.library, kind)
    return redirect(url_for(".export"), 303)


@routes.get("/export/<format>")
def download(format: str) -> ResponseReturnValue:
    return site.spares.download(format)
