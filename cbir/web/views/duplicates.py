"""The pages for reviewing duplicates and exporting the list of spare files."""

from collections.abc import Callable, Sequence
from contextlib import suppress

from flask import Blueprint, Response, flash, redirect, render_template, url_for
from flask.typing import ResponseReturnValue

from cbir.duplicates.reasons import sentence
from cbir.errors import BadOption, NotFound
from cbir.text import printable
from cbir.web.parameters import with_parameters
from cbir.web.presenters.templating import link
from cbir.web.responses import as_picture
from cbir.web.site import library, site

routes = Blueprint("duplicates", __name__, url_prefix="/duplicates")
routes.add_app_template_global(sentence)

PAGE = 20
OVERLAPS = 3  # few enough to leave the first group in sight
FULL_SIDE = 8192  # a phone's browser shows no larger picture


@routes.get("")
@with_parameters
def review(*, offset: int = 0, undecided: bool = False, undo: int = 0, did: str = "") -> str:
    duplicates = library.duplicates
    state = duplicates.state()
    total = state.undecided if undecided else state.groups
    offset = min(offset, max(total - 1, 0) // PAGE * PAGE)  # the last page may have emptied
    return render_template(
        "duplicates.html",
        state=state,
        folders=library.subfolders(),
        overlaps=[] if offset else duplicates.overlaps(OVERLAPS),
        # By size, because a choice changes a group's saving, and must not move it to another page.
        groups=duplicates.groups(offset, PAGE, "size", undecided),
        view={"offset": offset, "undecided": int(undecided)},
        total=total,
        step=PAGE,
        undo=undo,
        did=did,
    )


@routes.get("/group")
@with_parameters
def group(
    *,
    photo: int = 0,
    path: str = "",
    beside: int = 0,
    offset: int = 0,
    undecided: bool = False,
    position: int = 0,
) -> str:
    """The group of a photo or a path, with two of its files side by side."""
    found = library.duplicates.group_of(photo or path)
    right = next(
        (one for one in found.photos if one.id == photo or one.path == path), found.photos[1]
    )
    others = [one for one in found.photos if one is not right]
    left = next((one for one in others if one.id == beside), others[0])
    view = {"offset": offset, "undecided": int(undecided), "position": position}
    return render_template("group.html", group=found, left=left, right=right, view=view)


@routes.get("/photos/<int:id>")
def full_size(id: int) -> Response:
    return as_picture(library.preview(id, FULL_SIDE), lasting=False)


@routes.post("/find")
def find() -> ResponseReturnValue:
    site.find_duplicates()
    return redirect(url_for(".review"), 303)


@routes.post("/choose")
@with_parameters
def choose(
    *,
    to: str,
    photos: Sequence[int] = (),
    among: Sequence[int] = (),
    folder: str = "",
    over: str | None = None,
    offset: int = 0,
    undecided: bool = False,
    position: str = "",
) -> ResponseReturnValue:
    duplicates = library.duplicates
    choices: dict[str, Callable[[], int]] = {
        # `among` is what the page showed: a file that has joined since is not given up unseen.
        "keep": lambda: duplicates.keep(*photos, among=among),
        "dismiss": lambda: duplicates.dismiss(photos),
        "take-out": lambda: duplicates.take_out(max(photos, default=0)),
        "prefer": lambda: duplicates.prefer(folder, over),
    }
    if to not in choices:
        raise BadOption(f"to must be one of {', '.join(choices)}.")
    verdict = 0
    try:
        verdict = choices[to]()
    except NotFound as error:  # the page was out of date
        flash(printable(str(error)))
    anchor = position and f"group-{position}"
    view = {"offset": offset, "undecided": int(undecided), "_anchor": anchor}
    return redirect(link(".review", undo=verdict, did=verdict and to, **view), 303)


@routes.post("/restore")
@with_parameters
def restore(
    *, verdict: int, offset: int = 0, undecided: bool = False, listed: bool = False
) -> ResponseReturnValue:
    with suppress(NotFound):  # a second click asks for what the first has done
        library.duplicates.restore(verdict)
    flash("Your choice is undone.")
    page = ".choices" if listed else ".review"
    return redirect(link(page, offset=offset, undecided=int(undecided)), 303)


@routes.get("/choices")
@with_parameters
def choices(*, offset: int = 0) -> str:
    found = library.duplicates.choices(offset, PAGE + 1)
    return render_template(
        "choices.html", choices=found[:PAGE], total=offset + len(found), offset=offset, step=PAGE
    )


@routes.get("/export")
def export() -> str:
    spares = site.spares
    return render_template(
        "export.html", job=spares.job, kind=spares.kind, checked=spares.summary(site.library)
    )


@routes.post("/export")
@with_parameters
def check(*, kind: str | None = None, again: bool = False) -> ResponseReturnValue:
    """A check can take long, so one that runs or still holds is repeated only on request."""
    spares = site.spares
    if again or not ((spares.job and spares.job.is_active) or spares.summary(site.library)):
        spares.start(site.library, kind)
    return redirect(url_for(".export"), 303)


@routes.get("/export/<format>")
def download(format: str) -> ResponseReturnValue:
    return site.spares.download(site.library, format)
