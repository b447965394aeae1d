"""Responses other than pages: JSON, pictures, downloads, and the way back from a form."""

import dataclasses
import io
import json
from collections.abc import Iterator
from functools import cache
from typing import IO, Any

from flask import Response, redirect, request, send_file, url_for
from flask.typing import ResponseReturnValue

from cbir.jobs import Job
from cbir.text import printable
from cbir.web.presenters.activity import activity


@cache
def _field_names(kind: type) -> tuple[str, ...]:
    return tuple(field.name for field in dataclasses.fields(kind))


def fields(record: Any) -> dict[str, Any]:
    """A record's fields by name. `dataclasses.asdict` copies deeply, and takes far longer."""
    return {name: getattr(record, name) for name in _field_names(record.__class__)}


# Escaping to ASCII keeps the stray bytes of file names exact.
_encode = json.JSONEncoder(default=fields, separators=(",", ":"), check_circular=False).encode


def as_json(value: Any, status: int = 200) -> Response:
    return Response(_encode(value), status, content_type="application/json")


def as_started(job: Job) -> Response:
    return as_json({"job": activity(job)}, 202)


def back(anchor: str = "") -> ResponseReturnValue:
    """To the page that sent the form. It is ours: other sites' requests do not get this far."""
    return redirect((request.referrer or url_for("home.index")) + anchor, 303)


def as_picture(jpeg: bytes, lasting: bool) -> Response:
    """`lasting` says that this address will never show another picture."""
    caching = "private, max-age=31536000, immutable" if lasting else "private, no-cache"
    return Response(jpeg, content_type="image/jpeg", headers={"Cache-Control": caching})


def as_download(file: IO[bytes], name: str) -> Response:
    """A file to save. Whatever it holds, no browser shows it or runs it."""
    size = file.seek(0, 2)
    file.seek(0)
    response = send_file(file, "application/octet-stream", True, printable(name), conditional=False)
    response.content_length = size
    response.headers["Cache-Control"] = "no-store"
    response.headers["Content-Security-Policy"] = "default-src 'none'; sandbox"
    del response.headers["Expires"]
    return response


def as_streamed_download(pieces: Iterator[bytes], name: str) -> Response:
    """One that is made while it is sent, so that its length is not known."""
    response = as_download(io.BytesIO(), name)
    response.response = pieces
    del response.headers["Content-Length"]
    return response
