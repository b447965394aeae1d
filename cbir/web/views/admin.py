"""The pages that look after the library: its folders, its index and its file."""

from flask import Blueprint, flash, redirect, render_template, url_for
from flask.typing import ResponseReturnValue

from cbir.errors import BadOption, NotFound
from cbir.text import counted, printable
from cbir.web.parameters import with_parameters
from cbir.web.presenters import picker, wording
from cbir.web.site import library, site

routes = Blueprint("admin", __name__, url_prefix="/admin")

SKIPPED_AT_A_GLANCE = 5
SKIPPED_PAGE = 200


@routes.get("")
def index() -> str:
    skipped = library.skipped(SKIPPED_AT_A_GLANCE)
    return render_template("admin.html", status=library.status(), skipped=skipped)


@routes.get("/skipped")
@with_parameters
def skipped(*, offset: int = 0) -> str:
    return render_template(
        "skipped.html",
        skipped=library.skipped(SKIPPED_PAGE, offset),
        total=library.status().skipped,
        offset=offset,
        step=SKIPPED_PAGE,
    )


@routes.get("/choose")
@with_parameters
def choose(
    *, to: str = "add", folder: str | None = None, old: str | None = None
) -> ResponseReturnValue:
    if to not in ("add", "exclude", "relocate"):
        raise BadOption("to must be add, exclude or relocate.")
    places = picker.places()
    start = next(iter(places.values()))
    try:
        listing, problem = picker.listing(folder or start), None
    except NotFound as error:
        listing, problem = None, str(error)
    page = render_template(
        "choose.html", to=to, old=old, places=places, listing=listing, problem=problem
    )
    return page, 404 if problem and folder else 200


@routes.post("/add")
@with_parameters
def add(*, folder: str) -> ResponseReturnValue:
    first = not library.status().folders
    site.add_folder(folder)
    return redirect(url_for("home.index"), 303) if first else _back()


@routes.post("/remove")
@with_parameters
def remove(*, folder: str) -> ResponseReturnValue:
    library.remove_folder(folder)
    return _back(
        f"Removed “{wording.last_part(folder)}” from the library. Its files are untouched."
    )


@routes.post("/relocate")
@with_parameters
def relocate(*, old: str, new: str) -> ResponseReturnValue:
    site.relocate(old, new)
    return _back(f"Now looking for these photos in “{wording.last_part(new)}”.")


@routes.post("/exclude")
@with_parameters
def exclude(*, folder: str) -> ResponseReturnValue:
    library.exclude(folder)
    return _back(f"“{wording.last_part(folder)}” is left out from now on.")


@routes.post("/include")
@with_parameters
def include(*, folder: str) -> ResponseReturnValue:
    site.include(folder)
    return _back()


@routes.post("/forget")
@with_parameters
def forget(*, offline: bool = False, missing: bool = False) -> ResponseReturnValue:
    forgotten = library.forget(offline=offline, missing=missing)
    return _back(f"Forgot {counted(forgotten, 'photo')}.")


@routes.post("/reindex")
@with_parameters
def reindex(*, subject: bool = False) -> ResponseReturnValue:
    site.reindex(subject)
    return _back()


@routes.post("/train")
def train() -> ResponseReturnValue:
    site.train()
    return _back()


@routes.post("/cancel")
@with_parameters
def cancel(*, page: str = "admin") -> ResponseReturnValue:
    site.jobs.cancel()
    site.jobs.wait(timeout=2)  # so that the page we return to shows it stopped
    pages = {"home": "home.index", "duplicates": "duplicates.review"}
    return redirect(url_for(pages.get(page, ".index")), 303)


def _back(notice: str | None = None) -> ResponseReturnValue:
    if notice:
        flash(printable(notice))
    return redirect(url_for(".index"), 303)
