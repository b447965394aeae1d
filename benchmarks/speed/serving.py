"""A real `cbir serve`, asked over HTTP."""

import re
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


@contextmanager
def served(path):
    command = [sys.executable, "-m", "cbir", "serve", "--db", path, "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            port = next(
                m[1] for line in server.stdout if (m := re.search(r"127.0.0.1:(\d+)", line))
            )
            with closing(HTTPConnection("127.0.0.1", int(port))) as connection:

                def get(address):
                    connection.request("GET", address)
                    response = connection.getresponse()
                    assert response.status == 200, (address, response.status)
                    return response.read()

                yield get
        finally:
            server.terminate()


def run(path, photos, flat, smallest):
    """`smallest` holds the pages' times in the first library, which later ones stand beside."""
    began = time.perf_counter()
    with served(path) as get:
        get("/")
        fact("From `cbir serve` to its first page", f"{time.perf_counter() - began:.2f} s")
        for by in ("look", "copy", "color"):
            get(f"/api/search?photo=1&by={by}")
        time.sleep(1)  # for the rescan at its start
        for by, faster in (("color", 3), ("look", None)):
            ours = times(get, [f"/api/search?photo={id}&by={by}&k={K}" for id in QUERIES])
            goal = faster if photos >= TARGETS_FROM else None
            compare(f"`{by}` through HTTP", ours, FLAT, flat, faster=goal)
        for name, address in PAGES.items():
            ours = times(get, [address] * 40)
            size, theirs = smallest.setdefault(name, (photos, ours))
            if size < photos:
                compare(name, ours, f"at {size:,} photos", theirs, at_most=2)
