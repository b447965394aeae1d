"""The pages of a search: the upload, the results, and why a photo matches."""

from dataclasses import dataclass

from flask import Blueprint, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from cbir import methods
from cbir.errors import BadOption, CbirError, Unavailable
from cbir.methods.base import NamedMeasure
from cbir.records import Kind, Result
from cbir.web.presenters import plots, tree, wording
from cbir.web.presenters.address import SearchAddress, tabs
from cbir.web.presenters.tiles import Tile, tiles
from cbir.web.problems import status_of
from cbir.web.site import library, site

routes = Blueprint("search", __name__)

PAGE = 60
MAX_RESULTS = 3000  # to scroll through


@dataclass(frozen=True)
class Hit:
    tile: Tile
    score: wording.Score
    kind: Kind | None
    strong: bool


@routes.post("/search")
def upload() -> ResponseReturnValue:
    file = request.files.get("image")
    if not file:
        raise BadOption("Choose a picture to search with.")
    data = file.read()
    library.profile(data)  # refuses what is no picture; the search reuses the decoding
    return redirect(
        SearchAddress.from_request().url(upload=site.uploads.keep(data), photo=None), 303
    )


@routes.get("/search")
def results() -> ResponseReturnValue:
    status = library.status()
    address = SearchAddress.from_request().with_default_method(status)
    if address.query is None and not address.words and "colors" not in address.values:
        return redirect(url_for("home.index"))
    offset = min(address.number("offset"), MAX_RESULTS)
    result, problem, unavailable, code = None, None, False, 200
    try:
        result = address.answer(offset + PAGE + 1)
    except Unavailable as error:
        problem, unavailable = str(error), True
    except CbirError as error:  # shown beside the controls that can put it right
        problem, code = str(error), status_of(error)
    method = methods.METHODS[result.by] if result else address.method
    measure = result and method.measure(result.measure)
    more = result and len(result.matches) > offset + PAGE and offset + PAGE < MAX_RESULTS
    page = render_template(
        "search.html",
        address=address,
        status=status,
        tabs=tabs(status),
        method=method,
        measure=measure,
        result=result,
        problem=problem,
        unavailable=unavailable,
        hits=_hits(address, result, measure, offset, offset + PAGE) if result and measure else [],
        next_offset=offset + PAGE if more else None,
        likes=library.photos(address.ids("like")),
        unlikes=library.photos(address.ids("unlike")),
        branches=tree.branches(library, address.values.get("folder")),
        entropies=library.entropies(),
    )
    return page, code


@routes.get("/why")
def why() -> str:
    address = SearchAddress.from_request()
    match, region = library.photo(address.number("match")), address.options.get("region")
    profiles = library.profile(address.picture, region), library.profile(match.id)
    return render_template(
        "why.html",
        address=address,
        match=match,
        methods=methods.in_order(),
        profiles=profiles,
        histograms=plots.color_bars([profile.histogram for profile in profiles]),
        shared=sum(map(min, *(profile.histogram for profile in profiles))),
        distances=library.distances(address.picture, match.id, region),
    )


def _hits(
    address: SearchAddress, result: Result, measure: NamedMeasure, start: int, stop: int
) -> list[Hit]:
    """The tiles whose nearest file ranks from `start` up to `stop`."""
    ranks = {match.id: rank for rank, match in enumerate(result.matches[:stop])}
    hits = []
    for tile in tiles(library.photos(list(ranks))):
        files = [photo for photo in (tile.photo, tile.raw) if photo]
        rank = min(ranks[photo.id] for photo in files)
        if rank >= start:
            match = result.matches[rank]
            identical = any(photo.digest == address.digest for photo in files)
            kind = "identical" if identical else match.kind
            hits.append(
                Hit(tile, wording.score(measure, match.distance), kind, rank < result.strong)
            )
    return hits
