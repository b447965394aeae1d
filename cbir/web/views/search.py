"""The pages of a search: the upload, the results, and why a photo matches."""

from flask import Blueprint, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from cbir import methods
from cbir.errors import BadOption, CbirError, Unavailable
from cbir.records import Result
from cbir.web.presenters import plots, tree
from cbir.web.presenters.address import SearchAddress, tabs
from cbir.web.presenters.hits import LOOK_AHEAD, Hit, folded_page, hits
from cbir.web.problems import status_of
from cbir.web.site import library, site

routes = Blueprint("search", __name__)

PAGE = 60
MAX_RESULTS = 3000  # to scroll through


@routes.post("/search")
def upload() -> ResponseReturnValue:
    file = request.files.get("image")
    if not file:
        raise BadOption("Choose a picture to search with.")
    data = file.read()
    library.profile(data)  # refuses what is no picture; the search reuses the decoding
    address, digest = SearchAddress.from_request(), site.uploads.keep(data)
    chosen_again = digest == address.values.get("upload")
    return redirect(address.url() if chosen_again else address.url_from(upload=digest), 303)


@routes.get("/search")
def results() -> ResponseReturnValue:
    status = library.status()
    asked = SearchAddress.from_request().with_default_method(status)
    address = asked.without_lost_examples()
    if address.query is None and not address.words and "colors" not in address.values:
        return redirect(url_for("home.index"))
    offset = min(address.number("offset"), MAX_RESULTS)
    result, problem, unavailable, code = None, None, False, 200
    try:
        result = address.answer(offset + PAGE + LOOK_AHEAD + 1)
    except Unavailable as error:
        problem, unavailable = str(error), True
    except CbirError as error:  # shown beside the controls that can put it right
        problem, code = str(error), status_of(error)
    method = address.method if result is None else methods.METHODS[result.by]
    shown, next_offset = ([], None) if result is None else _page(address, result, offset)
    page = render_template(
        "search.html",
        address=address,
        status=status,
        tabs=tabs(status),
        method=method,
        result=result,
        problem=problem,
        unavailable=unavailable,
        hits=shown,
        next_offset=next_offset,
        examples_lost=address != asked,
        likes=library.fold(address.ids("like")),
        unlikes=library.fold(address.ids("unlike")),
        branches=tree.branches(library, address.values.get("folder")),
        entropies=library.entropies(),
    )
    return page, code


@routes.get("/why")
def why() -> str:
    address = SearchAddress.from_request().with_default_method(library.status())
    address = address.without_lost_examples()
    photo = library.photo(address.number("match"))
    explanation = address.explain(photo.id, MAX_RESULTS + PAGE + LOOK_AHEAD)
    histograms = [explanation.query.histogram, explanation.photo.histogram]
    return render_template(
        "why.html",
        address=address,
        photo=photo,
        why=explanation,
        method=methods.METHODS[explanation.by],
        methods=methods.in_order(),
        histograms=plots.color_bars(histograms),
        shared=sum(map(min, *histograms)),
    )


def _page(address: SearchAddress, result: Result, start: int) -> tuple[list[Hit], int | None]:
    """Its tiles, and the offset of the next page if there is one."""
    stop = start + PAGE
    if methods.METHODS[result.by].confirms:  # whoever asks for copies wants to see each
        shown = hits(result, address.digest, start, stop)
    else:
        shown, stop = folded_page(hits(result, address.digest, start, stop + LOOK_AHEAD), stop)
    return shown, stop if stop < min(len(result.matches), MAX_RESULTS) else None
