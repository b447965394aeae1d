"""A stand-in for Hugging Face on this computer, which can be told to misbehave."""

import hashlib
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer

from cbir.models import installing
from cbir.models.download import Pin, PinnedFile


class Hub(HTTPServer):
    def __init__(self, folder):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.files = {file.name: file.read_bytes() for file in folder.iterdir()}
        self.requests = []  # the name and the first byte of each
        self.status = None
        self.honors_ranges = True
        self.cut_after = None  # bytes of each answer
        self.cut_at = None  # the place in a file that no answer passes


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        hub, name = self.server, self.path.removeprefix("/makers/tiny/resolve/abc123/")
        start = int(self.headers["Range"].removeprefix("bytes=").removesuffix("-"))
        hub.requests.append((name, start))
        start = start if hub.honors_ranges else 0
        self.send_response(hub.status or (206 if hub.honors_ranges else 200))
        self.send_header("Content-Length", str(len(hub.files[name]) - start))
        self.end_headers()
        self.wfile.write(hub.files[name][start : hub.cut_at][: hub.cut_after])

    def log_message(self, *_):
        pass


@contextmanager
def serving_as_standard(folder, monkeypatch):
    """Make the model in a folder the standard one, and serve it."""
    with Hub(folder) as hub:
        files = {
            name: PinnedFile(len(data), hashlib.sha256(data).hexdigest())
            for name, data in sorted(hub.files.items())
        }
        monkeypatch.setattr(installing, "STANDARD", Pin("makers/tiny", "abc123", files))
        template = (
            f"http://127.0.0.1:{hub.server_port}/{{repo_id}}/resolve/{{revision}}/{{filename}}"
        )
        monkeypatch.setattr("huggingface_hub.constants.HUGGINGFACE_CO_URL_TEMPLATE", template)
        monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", False)
        threading.Thread(target=hub.serve_forever, args=[0.01], daemon=True).start()
        yield hub
        hub.shutdown()
