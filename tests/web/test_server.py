"""The real server: under load, and as a process."""

import http.client
import itertools
import json
import os
import re
import signal
import subprocess
import sys
import time
import urllib.error
import urllib.request
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager

import pytest

from cbir.errors import BadOption
from cbir.signals import STOP_SIGNALS
from cbir.web import server, uploads, wsgi
from cbir.web.upkeep import Upkeep
from tests.pictures import save, scene

MANY = 150
posix_only = pytest.mark.skipif(os.name != "posix", reason="sends POSIX signals")
_direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))


def fetch(url, data=None, **headers):
    try:
        with _direct.open(urllib.request.Request(url, data, headers), timeout=60) as response:
            return response.status, response.read()
    except urllib.error.HTTPError as error:
        with error:
            return error.code, error.read()


def wait_until(condition):
    deadline = time.monotonic() + 90
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


@pytest.fixture
def _quick_work():
    """These tests are of the real thing, workers included."""


@pytest.fixture(scope="module")
def many_photos(tmp_path_factory, twelve_scenes):
    """Quick to make, and each a different file."""
    folder = tmp_path_factory.mktemp("many")
    for number in range(MANY):
        path = folder / f"{number % 7}" / f"{number}.jpg"
        save(twelve_scenes[number % 12], path, comment=str(number))
    return folder


@contextmanager
def process(*arguments, **environment):
    """A Python process whose output is read line by line."""
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    if os.name == "posix":  # the tests may run under nohup
        pipes["preexec_fn"] = lambda: signal.signal(signal.SIGHUP, signal.SIG_DFL)
    with subprocess.Popen(
        [sys.executable, *arguments], env=os.environ | environment, **pipes
    ) as run:
        try:
            yield run
        finally:
            run.kill()


def address_of(run):
    line = run.stdout.readline()
    assert "http://" in line, line + run.stdout.read()
    return re.search(r"http://[\d.]+:\d+", line)[0]


def test_eight_clients_get_no_failure_during_a_full_index(indexed, url, jobs, photos, many_photos):
    indexed.add_folder(many_photos)
    picture = (photos / "0.jpg").read_bytes()
    form = b'--x\r\nContent-Disposition: form-data; name="image"; filename="q"\r\n\r\n'
    requests = [
        ("/api/search", form + picture + b"\r\n--x--\r\n"),
        *[(f"/api/search?photo=1&by={by}", None) for by in ("look", "color", "pattern", "copy")],
        *[(path, None) for path in ("/", "/search?photo=2", "/browse", "/admin", "/duplicates")],
        *[(path, None) for path in ("/api/photos", "/api/status", "/photos/3/thumbnail")],
    ]

    def visit(number):
        statuses = []
        for path, body in itertools.islice(itertools.cycle(requests), number, None):
            if jobs.current is None and len(statuses) >= len(requests):
                return statuses
            kind = {"Content-Type": "multipart/form-data; boundary=x"}
            statuses.append((path, fetch(url + path, body, **kind)[0]))
            jobs.wait(0.15)  # indexing runs at low priority, and should get its turn
        return None

    assert fetch(f"{url}/api/reindex", b"")[0] == 202
    with ThreadPoolExecutor(8) as pool:
        answers = [answer for answers in pool.map(visit, range(8)) for answer in answers]
    assert [answer for answer in answers if answer[1] != 200] == []
    assert json.loads(fetch(f"{url}/api/search?photo=1")[1])["total"] == 12 + MANY


def test_waitress_refuses_a_large_upload_before_it_arrives(url):
    with closing(http.client.HTTPConnection(url.removeprefix("http://"), timeout=30)) as connection:
        connection.request("POST", "/api/search", headers={"Content-Length": uploads.MAX_BYTES})
        response = connection.getresponse()
        assert (response.status, json.load(response)) == (413, {"error": uploads.TOO_LARGE})


def test_proxy_headers_reach_the_guard(url):
    assert fetch(f"{url}/api/status", **{"X-Forwarded-For": "192.0.2.1"})[0] == 403


def test_the_next_free_port_is_taken_unless_one_is_asked_for(monkeypatch):
    with server.listen("127.0.0.1", 0) as taken:
        port = taken.getsockname()[1]
        monkeypatch.setattr(server, "PORT", port)
        with server.listen("127.0.0.1", None) as other:
            assert other.getsockname()[1] > port
        with pytest.raises(BadOption, match="taken"):
            server.listen("127.0.0.1", port)


@pytest.mark.usefixtures("_no_workers")
def test_new_photos_appear_by_themselves(library, app, photos):
    library.add_folder(photos)
    upkeep = Upkeep(app.extensions["cbir"], rescan_minutes=0.002)
    upkeep.start()
    try:
        wait_until(lambda: library.status().photos == 12)
        save(scene(12), photos / "new.jpg")
        wait_until(lambda: library.status().photos == 13)
    finally:
        upkeep.stop()


@posix_only
@pytest.mark.parametrize("stop", STOP_SIGNALS)
def test_a_signal_stops_indexing_and_leaves_one_file(tmp_path, many_photos, stop):
    file = tmp_path / "state" / "photos.db"
    command = ["-m", "cbir", "serve", many_photos, "--db", file, "--port", "0", "--no-browser"]
    with process(*command) as run:
        address = address_of(run)
        wait_until(
            lambda: (json.loads(fetch(f"{address}/api/status")[1])["job"] or {}).get("total")
        )
        run.send_signal(stop)
        assert (run.wait(30), run.stdout.read()) == (0, "")
    assert os.listdir(file.parent) == ["photos.db"]


def test_listening_beyond_this_machine_makes_a_password():
    # The server takes its loopback address for a public one, so that the test opens no real port.
    script = """
import functools, cbir, cbir.web.server as server
server.is_loopback = lambda address: False
server.serve(cbir.Library(), port=0, browser=False, announce=functools.partial(print, flush=True))
"""
    with process("-c", script) as run:
        status = f"{address_of(run)}/api/status"
        password = re.match(r"Password: (\S{19}) ", run.stdout.readline())[1]
        assert fetch(status)[0] == 401
        assert fetch(status, Authorization=f"Bearer {password}", Host="nas.local")[0] == 200


def test_where_accounts_cannot_be_told_apart_the_link_holds_a_lasting_key(tmp_path):
    script = f"""
import functools, pathlib, cbir, cbir.web.server as server, cbir.web.auth.key as key
server.accounts.can_tell = lambda: False
key.key_file = lambda: pathlib.Path({str(tmp_path / "key")!r})
server.serve(cbir.Library(), port=0, browser=False, announce=functools.partial(print, flush=True))
"""
    with process("-c", script) as run:
        address, key = re.search(r"(http://\S+)/\?key=(\w+)", run.stdout.readline()).groups()
        assert key == (tmp_path / "key").read_text()
        assert fetch(f"{address}/api/status")[0] == 401
        assert fetch(f"{address}/api/status", Authorization=f"Bearer {key}")[0] == 200


@pytest.mark.parametrize("address", ["0.0.0.0", "::", "192.168.1.5", ""])
def test_these_addresses_are_beyond_this_machine(address):
    assert not server.is_loopback(address)


def test_the_wsgi_entry_point_needs_a_password():
    with pytest.raises(BadOption, match="CBIR_PASSWORD"):
        wsgi.create()


@posix_only
def test_the_wsgi_entry_point_behind_a_proxy(tmp_path):
    file = tmp_path / "state" / "photos.db"
    command = ["-m", "waitress", "--listen=127.0.0.1:0", "--url-prefix=/photos", "--call"]
    with process(*command, "cbir.web.wsgi:create", CBIR_DB=str(file), CBIR_PASSWORD="pw") as run:
        address = f"{address_of(run)}/photos"
        relayed = {"Host": "home.example", "X-Forwarded-For": "192.0.2.1"}
        assert fetch(f"{address}/", **relayed)[0] == 401
        status, page = fetch(f"{address}/", Authorization="Bearer pw", **relayed)
        assert status == 200
        assert b'href="/photos/admin/choose"' in page
        run.terminate()
        assert run.wait(30) == 0
    assert os.listdir(file.parent) == ["photos.db"]
