"""Keeps other websites, and without a password other machines and accounts, away."""

import ipaddress
from functools import lru_cache
from urllib.parse import urlsplit

from flask import Flask, Response, render_template, request
from flask.typing import ResponseReturnValue
from werkzeug.exceptions import BadRequest, Forbidden

from cbir.web.auth import accounts

_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; object-src 'none'; base-uri 'none'; "
    "form-action 'self'; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    # With "no-referrer", browsers would send our own forms with a null Origin.
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}
_PROXY_HEADERS = (
    "HTTP_FORWARDED",
    "HTTP_VIA",
    "HTTP_X_FORWARDED_FOR",
    "HTTP_X_FORWARDED_HOST",
    "HTTP_X_FORWARDED_PROTO",
    "HTTP_X_REAL_IP",
)


def install(app: Flask, local_only: bool) -> None:
    if local_only:
        app.before_request(_refuse_other_machines)
        app.before_request(_refuse_other_accounts)
    app.before_request(_refuse_other_sites)
    app.after_request(_add_headers)


@lru_cache(maxsize=32)
def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def wants_a_page() -> bool:
    """Whether a browser will show the answer itself, and not hand it to a script or a picture."""
    return "text/html" in request.headers.get("Accept", "")


def is_from_owners_machine() -> bool:
    """Whether this request would be let in without a password."""
    try:
        _refuse_other_machines()
        _refuse_other_accounts()
    except (BadRequest, Forbidden):
        return False
    return True


def _host(url: str) -> tuple[str, str]:
    """The host of a URL with its port and without; empty if there is none."""
    try:
        parts = urlsplit(url)
    except ValueError:
        return "", ""
    return parts.netloc.lower(), parts.hostname or ""


def _refuse_other_machines() -> None:
    # A website can point its own name at 127.0.0.1, but cannot hide that name (DNS rebinding).
    if not is_loopback(_host(f"//{request.host}")[1]):
        raise BadRequest("Without a password, cbir answers only at localhost. Open it there.")
    # A proxy makes every visitor look local.
    relayed = any(header in request.environ for header in _PROXY_HEADERS)
    if relayed or not is_loopback(request.remote_addr or ""):
        raise Forbidden("To reach cbir through a proxy or from another machine, set CBIR_PASSWORD.")


def _refuse_other_accounts() -> None:
    port = request.environ.get("REMOTE_PORT")  # a call within this process has none
    if port is None or not accounts.can_tell():
        return
    client = request.remote_addr or ""
    name, own_port = request.environ["SERVER_NAME"], int(request.environ["SERVER_PORT"])
    if name == "localhost" or not is_loopback(name):  # another server's name for itself
        name = "::1" if ":" in client else "127.0.0.1"
    if not accounts.is_owner_or_root((client, int(port)), (name, own_port)):
        raise Forbidden("Another account runs this cbir. To share it, start it with CBIR_PASSWORD.")


def _from_another_site() -> bool:
    """Fetch metadata tells; over plain HTTP on a network there is only Origin or Referer."""
    if relation := request.headers.get("Sec-Fetch-Site"):
        return relation not in ("same-origin", "none")  # "same-site" is another port
    source = request.headers.get("Origin") or request.headers.get("Referer")
    if not source:
        return False
    # `request.host` is empty for a name with "_", which home networks do have.
    ours = (request.headers.get("Host", "").lower(), request.headers.get("X-Forwarded-Host"))
    return _host(source)[0] not in ours


def _refuse_other_sites() -> ResponseReturnValue | None:
    if not _from_another_site():
        return None
    if request.method == "GET" and wants_a_page():
        # Someone followed a kept link. Nothing runs until they confirm it on a page of ours.
        return render_template("confirm.html"), 403
    raise Forbidden("This request came from another website. Open cbir's own page instead.")


def _add_headers(response: Response) -> Response:
    response.headers.setdefault("Cache-Control", "private, no-cache")
    response.headers.extend(_HEADERS)  # a download has a second policy, and both apply
    return response
