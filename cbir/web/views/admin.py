"""The pages that look after the library: its folders, its index and its file."""

from flask import Blueprint, flash, redirect, render_template, url_for
from flask.typing import ResponseReturnValue

from cbir.errors import BadOption, NotFound
from cbir.records import Removal
from cbir.text import counted, printable
from cbir.web.parameters import with_parameters
from cbir.web.presenters import picker, wording
from cbir.web.presenters.templating import link
from cbir.web.responses import back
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
    if to not in ("add", "check", "exclude", "relocate"):
        raise BadOption("to must be add, check, exclude or relocate.")
    return _picker(to, folder, old)


def _picker(to: str, folder: str | None, old: str | None, problem: str = "") -> ResponseReturnValue:
    status, starts = library.status(), picker.starting_points()
    if to == "exclude" and status.folders:
        starts = {wording.last_part(added.path): added.path for added in status.folders}
    listing = obstacle = None
    code = 400 if problem else 200
    try:
        listing = picker.listing(picker.cleaned(folder or next(iter(starts.values()))))
    except NotFound as error:
        problem, code = str(error), 404 if folder else 200
    if listing and to == "exclude":
        obstacle = picker.obstacle_to_excluding(listing.path, status)
    page = render_template(
        "choose.html",
        to=to,
        folder=folder,
        old=old,
        starts=starts,
        listing=listing,
        obstacle=obstacle,
        problem=problem,
    )
    return page, code


@routes.post("/add")
@with_parameters
def add(*, folder: str, separate: bool = False) -> ResponseReturnValue:
    if not separate and library.find_move(folder):
        return redirect(link(".moved", folder=folder), 303)
    first = not library.status().folders
    site.add_folder(folder, separate)
    return redirect(url_for("home.index"), 303) if first else _to_admin()


@routes.get("/moved")
@with_parameters
def moved(*, folder: str) -> ResponseReturnValue:
    move = library.find_move(folder)
    return render_template("moved.html", move=move, folder=folder) if move else _to_admin()


@routes.post("/remove")
@with_parameters
def remove(*, folder: str) -> ResponseReturnValue:
    removal, name = library.remove_folder(folder), wording.last_part(folder)
    if removal.kept and not removal.removed:
        return _to_admin(f"“{name}” is no longer listed by itself. {_kept(removal)}")
    return _to_admin(
        f"Removed “{name}” from the library. Its files are untouched. {_kept(removal)}"
    )


@routes.post("/relocate")
@with_parameters
def relocate(*, old: str, new: str, add: str | None = None) -> ResponseReturnValue:
    """`add` is the folder that the user was adding, which may hold more than the moved one."""
    try:
        site.relocate(old, new)
    except BadOption as error:
        return _picker("relocate", new, old, str(error))
    if add and add != new:
        site.add_folder(add, separate=True)
    return _to_admin(f"Now looking for these photos in “{wording.last_part(new)}”.")


@routes.post("/exclude")
@with_parameters
def exclude(*, folder: str) -> ResponseReturnValue:
    removal = library.exclude(folder)
    return _to_admin(f"“{wording.last_part(folder)}” is left out from now on. {_kept(removal)}")


def _kept(removal: Removal) -> str:
    photos = counted(removal.kept, "photo")
    return f"Another added folder keeps {photos} of it in the library." if removal.kept else ""


@routes.post("/include")
@with_parameters
def include(*, folder: str) -> ResponseReturnValue:
    site.include(folder)
    return _to_admin()


@routes.post("/forget")
@with_parameters
def forget(
    *, offline: bool = False, missing: bool = False, folder: str | None = None
) -> ResponseReturnValue:
    forgotten = library.forget(offline=offline, missing=missing, folder=folder)
    return _to_admin(f"Forgot {counted(forgotten, 'photo')}.")


@routes.post("/reindex")
@with_parameters
def reindex(*, subject: bool = False) -> ResponseReturnValue:
    site.reindex(subject)
    return back()


@routes.post("/train")
@with_parameters
def train(*, reset: bool = False) -> ResponseReturnValue:
    site.train(reset)
    return _to_admin()


@routes.post("/cancel")
def cancel() -> ResponseReturnValue:
    site.jobs.cancel()
    site.jobs.wait(timeout=2)  # so that the page we return to shows it stopped
    return back()


def _to_admin(notice: str = "") -> ResponseReturnValue:
    if notice:
        flash(printable(notice.strip()))
    return redirect(url_for(".index"), 303)
