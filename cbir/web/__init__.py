"""The pages, the JSON API and the server. Views parse, call the library and render."""

from cbir.web.app import create_app
from cbir.web.server import serve

__all__ = ["create_app", "serve"]
