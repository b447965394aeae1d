"""A real `cbir serve`, asked over HTTP."""

import json
import re
import select
import subprocess
import sys
import time
from contextlib import closing, contextmanager
from http.client import HTTPConnection

from benchmarks.speed.searching import FLAT, QUERIES, TARGETS_FROM, K
from benchmarks.speed.table import compare, fact, times

PAGES = {
    "Browse": "/browse",
    "Browse, last page": "/browse?cursor=last",
    "Browse, jump to a month": "/browse?cursor=2015-06",
    "Admin": "/admin",
    "Status": "/api/status",
}


class Server:
    def __init__(self, pid, port):
        self.pid, self.url = pid, f"http://127.0.0.1:{port}"
        self.connection = HTTPConnection("127.0.0.1", port)

    def ask(self, address, method="GET"):
        self.connection.request(method, address)
        response = self.connection.getresponse()
        body = response.read()
        assert response.status in (200, 202), (address, body)
        if response.status == 202:
            self.wait_for_jobs()
        return body

    def wait_for_jobs(self):
        """Such as the rescan at its start."""
        while json.loads(self.ask("/api/status"))["job"]:
            time.sleep(0.02)


@contextmanager
def served(path, while_starting=lambda: None):
    command = [sys.executable, "-m", "cbir", "serve", "--db", path, "--no-browser", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            while not select.select([process.stdout], [], [], 0.02)[0]:
                while_starting()
            port = re.search(r"127.0.0.1:(\d+)", process.stdout.readline())[1]
            server = Server(process.pid, int(port))
            with closing(server.connection):
                yield server
        finally:
            process.terminate()


def run(path, photos, flat, smallest):
    """`smallest` holds the pages' times in the first library, which later ones stand beside."""
    began = time.perf_counter()
    with served(path) as server:
        server.ask("/")
        fact("From `cbir serve` to its first page", f"{time.perf_counter() - began:.2f} s")
        for by in ("look", "copy", "color"):
            server.ask(f"/api/search?photo=1&by={by}")
        server.wait_for_jobs()
        for by, faster in (("color", 3), ("look", None)):
            ours = times(server.ask, [f"/api/search?photo={id}&by={by}&k={K}" for id in QUERIES])
            goal = faster if photos >= TARGETS_FROM else None
            compare(f"`{by}` through HTTP", ours, FLAT, flat, faster=goal)
        for name, address in PAGES.items():
            ours = times(server.ask, [address] * 40)
            size, theirs = smallest.setdefault(name, (photos, ours))
            if size < photos:
                compare(name, ours, f"at {size:,} photos", theirs, at_most=2)
