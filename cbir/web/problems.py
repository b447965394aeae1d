"""The one place where an error becomes a status, and a sentence as JSON or as a page."""

from flask import Flask, Response, make_response, render_template, request
from werkzeug.exceptions import HTTPException

from cbir.errors import BadLibrary, CbirError, NotFound, Unavailable
from cbir.web import uploads
from cbir.web.responses import as_json

_STATUSES = {NotFound: 404, Unavailable: 409, BadLibrary: 503}
_SENTENCES = {
    404: "There is nothing at this address. Check it, or start again from the first page.",
    405: "This address does not take that method. See the Allow header.",
    413: uploads.TOO_LARGE,
    500: "Something went wrong. The server's log has the details.",
}


def install(app: Flask) -> None:
    app.register_error_handler(CbirError, lambda error: _answer(str(error), status_of(error)))
    app.register_error_handler(HTTPException, _http_error)  # crashes too, once they are logged


def status_of(error: CbirError) -> int:
    return next((code for kind, code in _STATUSES.items() if isinstance(error, kind)), 400)


def _http_error(error: HTTPException) -> Response:
    status = error.code or 500
    response = _answer(_SENTENCES.get(status, error.description or ""), status)
    response.headers.extend(pair for pair in error.get_headers() if pair[0] != "Content-Type")
    return response


def _answer(sentence: str, status: int) -> Response:
    if request.path.startswith("/api/"):
        return as_json({"error": sentence}, status)
    return make_response(render_template("problem.html", problem=sentence, status=status), status)
