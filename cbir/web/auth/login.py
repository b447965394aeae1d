"""The password: a form and a cookie for browsers, an Authorization header for programs."""

import secrets
from datetime import timedelta

from flask import Flask, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from werkzeug.datastructures import WWWAuthenticate
from werkzeug.exceptions import TooManyRequests, Unauthorized

from cbir.web.auth.throttle import Throttle
from cbir.web.presenters.templating import own_root

_LETTERS = "abcdefghjkmnpqrstuvwxyz"  # none that looks like a digit; quick to type on a phone


def make_password() -> str:
    """72 random bits."""
    return "-".join("".join(secrets.choice(_LETTERS) for _ in range(4)) for _ in range(4))


def _same(given: str, secret: str) -> bool:
    return secrets.compare_digest(*(text.encode(errors="replace") for text in (given, secret)))


class Gate:
    """Lets in those who know the password. A login lasts until the server stops."""

    def __init__(self, password: str, cookie: str) -> None:
        self._password = password
        self._cookie = cookie
        # Not derived from the password, or forged cookies would be a way around the throttle.
        self._token = secrets.token_urlsafe()
        self._throttle = Throttle()

    def install(self, app: Flask) -> None:
        app.before_request(self._guard)
        app.add_url_rule("/login", "login", self._log_in, methods=["GET", "POST"])
        app.add_url_rule("/logout", "logout", self._log_out, methods=["POST"])
        app.jinja_env.globals["has_password"] = True

    def _try(self, password: str) -> bool:
        return self._throttle.attempt(request.remote_addr or "", _same(password, self._password))

    def _guard(self) -> ResponseReturnValue | None:
        if request.endpoint in ("static", "login"):
            return None
        if _same(request.cookies.get(self._cookie, ""), self._token):
            return None
        if (password := _sent_password()) is not None:
            if self._try(password):
                return None
        elif request.method == "GET" and "text/html" in request.headers.get("Accept", ""):
            return redirect(url_for("login", next=request.full_path.rstrip("?")))
        # Asked for Basic, a browser would open a password box of its own over our page.
        scheme = "bearer" if request.referrer else "basic"
        raise Unauthorized(
            "This needs the password. Log in, or send it as HTTP Basic or a Bearer token.",
            www_authenticate=WWWAuthenticate(scheme, {"realm": "cbir"}),
        )

    def _log_in(self) -> ResponseReturnValue:
        if request.method != "POST":
            return render_template("login.html")
        request.max_content_length = 4096
        try:
            if not self._try(request.form.get("password", "")):
                return render_template("login.html", problem="That is not the password."), 403
        except TooManyRequests as refusal:
            return render_template("login.html", problem=refusal.description), 429
        response = redirect(request.script_root + _local(request.args.get("next", "")), 303)
        response.set_cookie(
            self._cookie,
            self._token,
            max_age=timedelta(days=90),
            path=own_root(),
            secure=request.is_secure or (request.origin or "").startswith("https:"),
            httponly=True,
            samesite="Lax",
        )
        return response

    def _log_out(self) -> ResponseReturnValue:
        response = redirect(url_for("login"), 303)
        response.delete_cookie(self._cookie, path=own_root())
        response.headers["Clear-Site-Data"] = '"cache"'
        return response


def _sent_password() -> str | None:
    # Werkzeug would take a token with "=" inside it for a list of parameters.
    scheme, _, token = request.headers.get("Authorization", "").partition(" ")
    if scheme.lower() == "bearer":
        return token.encode("latin-1", "replace").decode(errors="replace")
    return request.authorization.password if request.authorization else None


def _local(path: str) -> str:
    """The path if it stays on this server, or else the first page."""
    stays = path.startswith("/") and path[1:2] not in ("/", "\\") and path.isprintable()
    return path if stays else "/"
