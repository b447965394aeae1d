"""Searching."""

from flask import Blueprint, Response, request

from cbir.errors import BadOption
from cbir.search.options import parse_options
from cbir.web import parameters
from cbir.web.responses import as_json
from cbir.web.site import library

routes = Blueprint("search", __name__)

PICTURE_PARAMETERS = ("image", "like", "unlike")


@routes.route("/search", methods=["GET", "POST"])
def search() -> Response:
    values = parameters.given()
    files = request.files
    parameters.refuse_unknown(files, PICTURE_PARAMETERS)
    if "image" in values:
        raise BadOption("Send image as a file in a multipart form, not as text.")

    def pictures(ids: str, uploads: str) -> list[int | bytes]:
        chosen = parameters.whole_numbers(ids, values.poplist(ids))
        return [*chosen, *(file.read() for file in files.getlist(uploads))]

    queries = pictures("photo", "image")
    if len(queries) > 1:
        raise BadOption("Give one image or photo, and any further examples as like.")
    like, unlike = pictures("like", "like"), pictures("unlike", "unlike")
    if not (queries or like or values.keys() & {"words", "colors", "like_album"}):
        raise BadOption(
            "Say what to search for: a file named image, a photo's id, words or colors."
        )
    options = parse_options(parameters.joined(values))
    return as_json(library.search(*queries, like=like, unlike=unlike, **options))
