"""The entry point for a WSGI server behind a reverse proxy.

CBIR_PASSWORD=... waitress-serve --listen=127.0.0.1:8642 --call cbir.web.wsgi:create
"""

import atexit
import os

from flask import Flask

from cbir.errors import BadOption
from cbir.jobs import RESCAN_MINUTES
from cbir.library import Library
from cbir.signals import stop_like_ctrl_c
from cbir.web.app import create_app
from cbir.web.upkeep import Upkeep


def create() -> Flask:
    """The application for the library at CBIR_DB. Run it in one process, with threads."""
    password = os.environ.get("CBIR_PASSWORD")
    if not password:
        raise BadOption("Set CBIR_PASSWORD: behind a proxy, every visitor looks local.")
    library = Library()
    app = create_app(library, password=password)
    upkeep = Upkeep(app.extensions["cbir"], RESCAN_MINUTES)
    upkeep.start()
    atexit.register(library.close)
    atexit.register(upkeep.stop)  # runs first
    stop_like_ctrl_c()  # or a signal would skip those two
    return app
