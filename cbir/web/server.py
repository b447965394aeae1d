"""Runs the application under waitress until it is told to stop."""

import errno
import json
import logging
import signal
import socket
import threading
import webbrowser
from collections.abc import Callable
from contextlib import suppress
from typing import Any
from urllib.parse import quote

from flask import Flask
from waitress.channel import HTTPChannel
from waitress.server import create_server
from waitress.task import ErrorTask

from cbir.errors import BadOption
from cbir.jobs import RESCAN_MINUTES
from cbir.library import Library
from cbir.signals import stopping_like_ctrl_c
from cbir.web import uploads
from cbir.web.app import create_app
from cbir.web.auth import accounts
from cbir.web.auth.access import is_loopback
from cbir.web.auth.key import owners_key
from cbir.web.auth.login import make_password
from cbir.web.upkeep import Upkeep

log = logging.getLogger(__name__)

PORT = 8642
_PORTS_TRIED = 100
_EVERY_ADDRESS = ("0.0.0.0", "::")


def serve(
    library: Library,
    *,
    host: str = "127.0.0.1",
    port: int | None = None,
    password: str | None = None,
    browser: bool = True,
    rescan_minutes: float = RESCAN_MINUTES,
    announce: Callable[[str], None] = log.warning,
) -> None:
    """Serve a library until a signal says to stop, and return once all its work has stopped.

    Without a `port`, the first free one from `PORT` up is taken. Listening beyond this machine
    needs a password: if none is given, one is made and passed to `announce`. Without one only
    this account is let in, by a key in the address if the system cannot tell who connects.
    """
    with listen(host, port) as listener:
        address, port = listener.getsockname()[:2]
        made = None if password or is_loopback(address) else make_password()
        key = None if password or made or accounts.can_tell() else owners_key()
        app = create_app(library, password=password or made, key=key)
        upkeep = Upkeep(app.extensions["cbir"], rescan_minutes)
        server = make_server(app, listener)
        url = _url("localhost" if address in _EVERY_ADDRESS else address, port)
        if key:
            url += f"?key={quote(key)}"
        try:
            # A shell turns SIGINT off for what it runs in the background.
            with suppress(KeyboardInterrupt), stopping_like_ctrl_c(signal.SIGINT):
                upkeep.start()
                announce(f"cbir is at {url} (press Ctrl-C to stop)")
                if address in _EVERY_ADDRESS:
                    named = _url(socket.gethostname(), port)
                    announce(f"On other devices, open {named} or this machine's IP address")
                if made:
                    announce(f"Password: {made} (set CBIR_PASSWORD to choose your own)")
                if browser:  # some browsers return only when they are closed
                    threading.Thread(target=webbrowser.open, args=[url], daemon=True).start()
                server.run()  # on Ctrl-C, it lets the requests in hand finish and returns
        finally:
            upkeep.stop()
            server.close()


def listen(host: str, port: int | None) -> socket.socket:
    if port is not None and not 0 <= port <= 65535:
        raise BadOption("The port must be a number from 0 to 65535.")
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    for candidate in range(PORT, PORT + _PORTS_TRIED) if port is None else [port]:
        try:
            return socket.create_server((host, candidate), family=family)
        except OSError as error:
            # Windows reserves ranges of ports, and denies access to those.
            if error.errno not in (errno.EADDRINUSE, errno.EACCES):
                raise BadOption(
                    f"Cannot listen on {host}. Use an address of this machine, or 0.0.0.0 for all."
                ) from error
    raise BadOption(f"Port {port or PORT} is taken or reserved. Choose another port.")


def make_server(app: Flask, listener: socket.socket) -> Any:
    # A page of thumbnails always makes a short queue, which is no cause for warnings.
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    server: Any = create_server(
        app,
        sockets=[listener],
        threads=12,
        connection_limit=200,
        max_request_body_size=uploads.MAX_BYTES,
        recv_bytes=2**18,
        clear_untrusted_proxy_headers=False,  # `access` has to see them
        ident="cbir",
        server_name=listener.getsockname()[0],  # with which `access` looks a connection up
    )
    server.channel_class = _Channel
    return server


class _Refusal(ErrorTask):
    """Words the upload limit as the API does. Waitress applies it before Flask sees anything."""

    def execute(self) -> None:
        request: Any = self.request
        error = request.error
        if error.code == 413:
            body = json.dumps({"error": uploads.TOO_LARGE}).encode()
            answer = ("413 Content Too Large", [("Content-Type", "application/json")], body)
            error.to_response = lambda ident: answer
        super().execute()


class _Channel(HTTPChannel):
    error_task_class = _Refusal


def _url(host: str, port: int) -> str:
    return f"http://[{host}]:{port}/" if ":" in host else f"http://{host}:{port}/"
