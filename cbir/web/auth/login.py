"""The password: a form and a cookie for browsers, an Authorization header for programs."""

import re
import secrets
from abc import ABC, abstractmethod
from datetime import timedelta
from functools import partial
from typing import TypeVar

from flask import Flask, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from werkzeug.datastructures import WWWAuthenticate
from werkzeug.exceptions import TooManyRequests, Unauthorized
from werkzeug.wrappers import Response

from cbir.web.auth.access import wants_a_page
from cbir.web.auth.throttle import Throttle
from cbir.web.presenters.templating import own_root

AnyResponse = TypeVar("AnyResponse", bound=Response)

_LETTERS = "abcdefghjkmnpqrstuvwxyz"  # none that looks like a digit; quick to type on a phone


def make_password() -> str:
    """72 random bits."""
    return "-".join("".join(secrets.choice(_LETTERS) for _ in range(4)) for _ in range(4))


def same(given: str, secret: str) -> bool:
    return secrets.compare_digest(*(text.encode(errors="replace") for text in (given, secret)))


class Gate(ABC):
    """Lets in those who send a secret, or the token that a browser got for it."""

    secret_name: str
    lifetime: timedelta  # of the cookie

    def __init__(self, cookie: str) -> None:
        self._cookie = cookie

    def install(self, app: Flask) -> None:
        app.before_request(self._guard)
        app.add_url_rule("/login", "login", self._log_in, methods=["GET", "POST"])

    @abstractmethod
    def _accepts(self, secret: str) -> bool: ...

    @abstractmethod
    def _new_token(self) -> str: ...

    @abstractmethod
    def _knows(self, token: str) -> bool: ...

    def _sent_token(self) -> str:
        return request.cookies.get(self._cookie, "")

    def _guard(self) -> ResponseReturnValue | None:
        if request.endpoint in ("static", "login") or self._knows(self._sent_token()):
            return None
        if (secret := _sent_password()) is not None:
            if self._accepts(secret):
                return None
        elif wants_a_page():
            status = 302 if request.method == "GET" else 303
            return redirect(url_for("login", next=_page_in_hand()), status)
        if request.referrer:
            # Asked for Basic, a browser would open a password box of its own over our page.
            scheme, advice = "bearer", "Reload the page to log in"
        else:
            scheme, advice = "basic", "Send it as HTTP Basic or a Bearer token"
        raise Unauthorized(
            f"This needs the {self.secret_name}. {advice}.",
            www_authenticate=WWWAuthenticate(scheme, {"realm": "cbir"}),
        )

    def _log_in(self) -> ResponseReturnValue:
        form = partial(render_template, "login.html", secret_name=self.secret_name)
        if request.method != "POST":
            return form()
        request.max_content_length = 4096
        try:
            if not self._accepts(request.form.get("password", "")):
                return form(problem=f"That is not the {self.secret_name}."), 403
        except TooManyRequests as refusal:
            return form(problem=refusal.description), 429
        target = request.script_root + _local(request.args.get("next", ""))
        return self._with_cookie(redirect(target, 303))

    def _with_cookie(self, response: Response) -> Response:
        response.set_cookie(
            self._cookie,
            self._new_token(),
            max_age=self.lifetime,
            path=own_root(),
            secure=request.is_secure or (request.origin or "").startswith("https:"),
            httponly=True,
            samesite="Lax",
        )
        return response


class PasswordGate(Gate):
    """A login lasts until that browser logs out or the server stops."""

    secret_name = "password"
    lifetime = timedelta(days=90)

    def __init__(self, password: str, cookie: str) -> None:
        super().__init__(cookie)
        self._password = password
        self._throttle = Throttle()
        # Not derived from the password, or forged cookies would be a way around the throttle.
        self._tokens: set[str] = set()

    def install(self, app: Flask) -> None:
        super().install(app)
        app.add_url_rule("/logout", "logout", self._log_out, methods=["POST"])
        app.after_request(_cache_for_this_login)
        app.jinja_env.globals["has_password"] = True

    def _accepts(self, secret: str) -> bool:
        return self._throttle.attempt(request.remote_addr or "", same(secret, self._password))

    def _new_token(self) -> str:
        self._tokens.discard(self._sent_token())
        self._tokens.add(token := secrets.token_urlsafe())
        return token

    def _knows(self, token: str) -> bool:
        return token in self._tokens

    def _log_out(self) -> ResponseReturnValue:
        self._tokens.discard(self._sent_token())
        response = redirect(url_for("login"), 303)
        response.delete_cookie(self._cookie, path=own_root())
        response.headers["Clear-Site-Data"] = '"cache"'
        return response


def _cache_for_this_login(response: AnyResponse) -> AnyResponse:
    """Over plain HTTP browsers ignore Clear-Site-Data, but they do heed Vary."""
    if request.endpoint != "static":
        response.vary.update(["Cookie", "Accept"])
        # Back heeds neither, and a picture in a tab of its own has no script that could ask again.
        if response.mimetype == "image/jpeg" and wants_a_page():
            response.headers["Cache-Control"] = "no-store"
    return response


def _page_in_hand() -> str:
    """Where a login leads back to: the page asked for, or the one whose form was sent."""
    if request.method == "GET":
        return request.full_path.rstrip("?")
    address = re.sub("^[^/]*//[^/]*", "", request.referrer or "")
    return address.removeprefix(request.script_root)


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
