"""The lasting key that stands for the owner, where the system cannot tell who connects."""

import hashlib
import secrets
from datetime import timedelta
from pathlib import Path

from flask import Flask, Response, redirect, request
from flask.typing import ResponseReturnValue

from cbir.errors import Unavailable
from cbir.paths import data_folder
from cbir.web.auth.login import Gate, same

_LONGEST_COOKIE = timedelta(days=400)  # that browsers keep; each page renews it


def key_file() -> Path:
    """One for all of an account's libraries, so that no restore signs a browser out."""
    return data_folder() / "key"


def owners_key() -> str:
    """The key, which is made when it is first needed."""
    file = key_file()
    try:
        file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        file.touch(mode=0o600)
        file.chmod(0o600)
        if not (key := file.read_text(errors="replace").strip()):
            file.write_text(key := secrets.token_hex(24))
    except OSError as error:
        raise Unavailable(
            f"Cannot keep the key in {file}: {error.strerror}. Set CBIR_PASSWORD instead."
        ) from error
    return key


class KeyGate(Gate):
    """A link with the key signs a browser in for good. Programs send the key as a password."""

    secret_name = "key"
    lifetime = _LONGEST_COOKIE

    def __init__(self, key: str) -> None:
        super().__init__(cookie="cbir-key")
        self._key = key
        self._token = hashlib.sha256(key.encode()).hexdigest()

    def install(self, app: Flask) -> None:
        app.before_request(self._follow_link)
        super().install(app)
        app.after_request(self._renew)

    def _accepts(self, secret: str) -> bool:
        return same(secret, self._key)  # too long to guess, so nobody is made to wait

    def _new_token(self) -> str:
        return self._token

    def _knows(self, token: str) -> bool:
        return same(token, self._token)

    def _follow_link(self) -> ResponseReturnValue | None:
        if request.path == "/" and self._accepts(request.args.get("key", "")):
            return self._with_cookie(redirect(request.script_root + "/", 303))
        return None

    def _renew(self, response: Response) -> Response:
        if response.mimetype == "text/html" and self._knows(self._sent_token()):
            self._with_cookie(response)
        return response
