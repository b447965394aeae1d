"""The application factory."""

import io
import mimetypes
import secrets
import zlib
from functools import partial
from typing import IO, Any

import platformdirs
from flask import Flask, Request, g
from flask.sessions import SecureCookieSession, SecureCookieSessionInterface
from werkzeug.middleware.dispatcher import DispatcherMiddleware

from cbir.assets import ASSETS
from cbir.jobs import Jobs
from cbir.library import Library
from cbir.web import api, problems, uploads
from cbir.web.auth import access
from cbir.web.auth.key import KeyGate
from cbir.web.auth.login import Gate, PasswordGate
from cbir.web.parameters import WholeNumber
from cbir.web.presenters import templating
from cbir.web.presenters.activity import activity
from cbir.web.site import SAMPLE_PREFIX, SampleSite, Site
from cbir.web.views import (
    admin,
    albums,
    backup,
    browse,
    check,
    duplicates,
    find,
    home,
    pictures,
    search,
)

_YEAR = 365 * 24 * 3600


class _MemoryRequest(Request):
    def _get_file_stream(self, *args: Any, **kwargs: Any) -> IO[bytes]:
        return io.BytesIO()  # the default is a temporary file


class _Sessions(SecureCookieSessionInterface):
    """Only notices use the session, so most requests need not set up its signing."""

    def open_session(self, app: Flask, request: Request) -> SecureCookieSession | None:
        sent = self.get_cookie_name(app) in request.cookies
        return super().open_session(app, request) if sent else self.session_class()


def create_app(library: Library, *, password: str | None = None, key: str | None = None) -> Flask:
    """The web application for a library. Without a password it answers this machine only.

    It then also refuses other accounts: by itself on Linux, and elsewhere by asking for `key`.

    The sample library is a second application below `/sample`, so that its ids, links and cached
    pictures never mix with the user's own.
    """
    # Windows takes these from the registry, where they are often wrong.
    mimetypes.add_type("text/javascript", ".js")
    mimetypes.add_type("text/css", ".css")
    mimetypes.add_type("image/svg+xml", ".svg")

    # Browsers share cookies between ports, so each library names its own.
    cookie = f"cbir-{zlib.crc32(bytes(library.path)):08x}"
    gate = PasswordGate(password, f"{cookie}-login") if password else KeyGate(key) if key else None
    config = {
        "MAX_CONTENT_LENGTH": uploads.MAX_BYTES,
        "SECRET_KEY": secrets.token_bytes(),
        "SEND_FILE_MAX_AGE_DEFAULT": _YEAR,
        "SESSION_COOKIE_NAME": f"{cookie}-notices",
        "SESSION_COOKIE_SAMESITE": "Lax",
    }
    site = Site(lambda: library, Jobs(), uploads.Uploads())
    site.sample = SampleSite(platformdirs.user_cache_path("cbir", appauthor=False), site)
    app, sample = _application(site, gate, config), _application(site.sample, gate, config)
    app.wsgi_app = DispatcherMiddleware(app.wsgi_app, {SAMPLE_PREFIX: sample})  # type: ignore[method-assign]
    return app


def _application(site: Site, gate: Gate | None, config: dict[str, Any]) -> Flask:
    app = Flask("cbir", root_path=str(ASSETS), static_url_path=f"/static/{_assets_version()}")
    # Werkzeug would redirect to no host at all if the host's name holds "_".
    app.url_map.strict_slashes = False
    app.url_map.converters["int"] = WholeNumber
    app.request_class = _MemoryRequest
    app.session_interface = _Sessions()
    app.config.update(config)
    app.extensions["cbir"] = site
    access.install(app, local_only=not isinstance(gate, PasswordGate))
    if gate:
        gate.install(app)
    app.before_request(partial(_admit, site))
    problems.install(app)
    templating.install(app)
    pages = home, find, search, browse, pictures, albums, duplicates, check, admin, backup
    for views in (*pages, api):
        app.register_blueprint(views.routes)
    return app


def _admit(site: Site) -> None:
    """Runs for the requests that have passed the guards."""
    g.admitted = True
    # Read before the library is, so that an answer that shows no job has all that jobs have done.
    g.job = activity(site.jobs.current)


def _assets_version() -> str:
    """Changes with any static file, which browsers can therefore keep for good."""
    files = sorted(path for path in (ASSETS / "static").rglob("*") if path.is_file())
    return f"{zlib.crc32(b''.join(path.read_bytes() for path in files)):08x}"
