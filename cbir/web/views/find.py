"""Where the header's box leads: the photos that are named so, then those that show it."""

from flask import Blueprint, redirect, render_template
from flask.typing import ResponseReturnValue

from cbir import periods
from cbir.errors import Unavailable
from cbir.records import Phrase
from cbir.search.options import LONGEST_TEXT, Filters
from cbir.web.parameters import with_parameters
from cbir.web.presenters.templating import link
from cbir.web.presenters.tiles import folded, tiles
from cbir.web.site import library

routes = Blueprint("find", __name__)

PAGE = 120
NAMED_FIRST = 24  # few enough to leave the second heading in sight
SHOWING = 60


@routes.get("/find")
@with_parameters
def results(
    *, q: str = "", album: str | None = None, cursor: str | None = None
) -> ResponseReturnValue:
    phrase = library.interpret(q[:LONGEST_TEXT])
    if not (phrase.words or phrase.when or phrase.place):
        return redirect(link("browse.photos", album=album))
    # As text, a place also finds the photos that have no position but are named after it.
    filters = Filters(text=phrase.place, when=phrase.when, album=album)
    names = filters | Filters(text=f"{phrase.named} {phrase.place or ''}".strip()[:LONGEST_TEXT])
    asks_model = bool(phrase.words) and library.status().subject.ready
    named = library.browse(cursor=cursor, limit=NAMED_FIRST if asks_model else PAGE, **names)
    showing, result, problem = [], None, None
    if asks_model:
        try:
            result = library.search(words=phrase.words, k=SHOWING, **filters)
            ids = [match.id for match in result.matches[: result.strong]]
            showing = [photo for photo in library.photos(ids) if photo not in named.photos]
        except Unavailable as error:
            problem = str(error)
    return render_template(
        "find.html",
        typed=q,
        within_album=album,
        phrase=phrase,
        chips=_chips(phrase),
        filters=filters,
        names=names,
        named=folded(tiles(named.photos)),
        next=named.next,
        asks_model=asks_model,
        showing=folded(tiles(showing)),
        result=result,
        problem=problem,
    )


def _chips(phrase: Phrase) -> list[tuple[str, str, str]]:
    """Each filter's icon and label, and what is left in the box without it."""
    labels = {"calendar": phrase.when and periods.label(phrase.when), "place": phrase.place}
    chips = []
    for icon, label in labels.items():
        others = (f"in {other}" for key, other in labels.items() if other and key != icon)
        if label:
            chips.append((icon, label, " ".join([phrase.words, *others]).strip()))
    return chips
