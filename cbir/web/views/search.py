"""The pages of a search: the upload, the results, and why a photo matches."""

from dataclasses import dataclass

from flask import Blueprint, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from cbir.errors import BadOption, CbirError, Unavailable
from cbir.records import Kind, Result
from cbir.web.presenters import plots, tree, wording
from cbir.web.presenters.question import Question, subject_is_ready
from cbir.web.presenters.tiles import Tile, tiles
from cbir.web.problems import status_of
from cbir.web.site import library, site

routes = Blueprint("search", __name__)

PAGE = 60
MAX_RESULTS = 3000  # to scroll through
MAX_COPIES = 60  # to stand before the results of another method


@dataclass(frozen=True)
class Hit:
    tile: Tile
    score: wording.Score
    kind: Kind | None


@routes.post("/search")
def upload() -> ResponseReturnValue:
    file = request.files.get("image")
    if not file:
        raise BadOption("Choose a picture to search with.")
    data = file.read()
    library.profile(data)  # refuses what is no picture; the search reuses the decoding
    return redirect(Question.from_request().url(upload=site.uploads.keep(data), photo=None), 303)


@routes.get("/search")
def results() -> ResponseReturnValue:
    status = library.status()
    question = Question.from_request().with_default_method(status)
    if question.query is None and "colors" not in question.values:
        return redirect(url_for("home.index"))
    offset = min(question.number("offset"), MAX_RESULTS)
    result, problem, code = None, None, 200
    try:
        result = question.answer(offset + PAGE + 1)
    except Unavailable as error:
        problem = str(error)
    except CbirError as error:  # shown beside the controls that can put it right
        problem, code = str(error), status_of(error)
    more = result and len(result.matches) > offset + PAGE and offset + PAGE < MAX_RESULTS
    page = render_template(
        "search.html",
        question=question,
        status=status,
        subject_first=subject_is_ready(status),
        result=result,
        problem=problem,
        hits=_hits(question, result, offset, offset + PAGE) if result else [],
        next_offset=offset + PAGE if more else None,
        likes=library.photos(question.ids("like")),
        unlikes=library.photos(question.ids("unlike")),
        branches=tree.branches(library, question.values.get("folder")),
        entropies=library.entropies(),
    )
    return page, code


@routes.get("/search/copies")
def copies() -> str:
    """Asked for by the results page once it is shown, since confirming copies takes longer."""
    question = Question.from_request()
    hits = _hits(question, question.copies(MAX_COPIES), 0, MAX_COPIES)
    return render_template("parts/hits.html", question=question, hits=hits, refinable=False)


@routes.get("/why")
def why() -> str:
    question = Question.from_request()
    match, region = library.photo(question.number("match")), question.options.get("region")
    profiles = library.profile(question.picture, region), library.profile(match.id)
    return render_template(
        "why.html",
        question=question,
        match=match,
        profiles=profiles,
        histograms=plots.color_bars([profile.histogram for profile in profiles]),
        shared=sum(map(min, *(profile.histogram for profile in profiles))),
        distances=library.distances(question.picture, match.id, region),
    )


def _hits(question: Question, result: Result, start: int, stop: int) -> list[Hit]:
    """The tiles whose nearest file ranks from `start` up to `stop`."""
    ranks = {match.id: rank for rank, match in enumerate(result.matches[:stop])}
    hits = []
    for tile in tiles(library.photos(list(ranks))):
        files = [photo for photo in (tile.photo, tile.raw) if photo]
        rank = min(ranks[photo.id] for photo in files)
        if rank >= start:
            match = result.matches[rank]
            identical = any(photo.digest == question.digest for photo in files)
            kind = "identical" if identical else match.kind
            hits.append(Hit(tile, wording.score(result.measure, match.distance), kind))
    return hits
