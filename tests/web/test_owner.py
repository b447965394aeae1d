"""Without a password, only the account that runs the server is let in."""

import os
import socket
import sys

import pytest

from cbir.web.auth import accounts, key
from tests.privileges import STRANGER, acting_as
from tests.web.conftest import running
from tests.web.test_access import HTML, guarded_addresses

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="only Linux tells who connects")


@pytest.fixture(params=[accounts._ask_the_kernel, accounts._read_the_table])
def _each_lookup(request, monkeypatch):
    if request.param is accounts._ask_the_kernel and accounts._working_lookup() != request.param:
        pytest.skip("this kernel has no sock_diag")
    monkeypatch.setattr(accounts, "_working_lookup", lambda: request.param)


def status(client, url):
    with client:
        client.connect(("127.0.0.1", int(url.rpartition(":")[2])))
        client.sendall(b"GET /photos/1/original HTTP/1.1\r\nHost: localhost\r\n\r\n")
        return int(client.recv(12).split()[1])


@linux_only
@pytest.mark.usefixtures("_each_lookup")
@pytest.mark.parametrize("host", ["127.0.0.1", "::1"])
def test_a_connection_is_its_makers_until_it_is_closed(host):
    try:
        server = socket.create_server((host, 0), family=socket.getaddrinfo(host, 0)[0][0])
    except OSError:
        pytest.skip(f"this machine has no {host}")
    with server:
        with socket.create_connection(server.getsockname()[:2]) as client:
            ends = client.getsockname()[:2], server.getsockname()[:2]
            assert accounts.account_of(*ends) == os.geteuid()
        assert accounts.account_of(*ends) is None
        assert accounts.account_of(ends[1], (host, 1)) is None  # a listener has made none


@linux_only
@pytest.mark.usefixtures("_each_lookup")
def test_another_account_is_refused(indexed, url):
    assert status(socket.socket(), url) == 200
    with acting_as(STRANGER):
        theirs = socket.socket()
    assert status(theirs, url) == 403


@linux_only
def test_the_password_lets_another_account_log_in(indexed, make_app):
    with acting_as(STRANGER):
        theirs = socket.socket()
    with running(make_app(indexed, password="shared")) as url:
        assert status(theirs, url) == 401


def test_the_key_lasts_and_is_private():
    assert key.owners_key() == key.owners_key() == key.key_file().read_text()
    assert os.name != "posix" or key.key_file().stat().st_mode & 0o777 == 0o600


def test_everything_needs_the_key_and_wrong_ones_lock_nobody_out(indexed, make_app):
    app = make_app(indexed, key="right")
    client = app.test_client()
    for method, path in guarded_addresses(app):
        assert client.open(f"{path}?key=x", method=method, auth=("", "x")).status_code == 401, path
    assert b"paste the key" in client.get("/", headers=HTML, follow_redirects=True).data
    assert client.get("/api/status", auth=("", "right")).status_code == 200
    assert client.get("/?key=right", headers={"Host": "evil.test"}).status_code == 400


def test_the_link_signs_a_browser_in_for_good(indexed, make_app):
    answer = make_app(indexed, key="right").test_client().get("/?key=right")
    assert answer.location == "/"
    cookie = {"Cookie": answer.headers["Set-Cookie"].split(";")[0]}
    page = make_app(indexed, key="right").test_client(False).get("/browse", headers=cookie)
    assert page.status_code == 200
    assert "Max-Age" in page.headers["Set-Cookie"]
    changed = make_app(indexed, key="new").test_client(False)
    assert changed.get("/browse", headers=cookie).status_code == 401
