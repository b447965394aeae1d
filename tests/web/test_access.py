import io
import os
from concurrent.futures import ThreadPoolExecutor

import pytest
from werkzeug.exceptions import TooManyRequests

from cbir.web import uploads
from cbir.web.auth import throttle
from cbir.web.auth.throttle import Throttle
from tests.pictures import save, scene

PASSWORD = "correct hörse"
HTML = {"Accept": "text/html"}


@pytest.fixture
def locked(indexed, make_app):
    return make_app(indexed, password=PASSWORD)


def guarded_addresses(app):
    """One address and method for every route, in the library and in the sample."""
    for rule in app.url_map.iter_rules():
        if rule.endpoint not in ("static", "login"):
            path = rule.build(dict.fromkeys(rule.arguments, 1))[1]
            for method in rule.methods - {"OPTIONS"}:
                yield from ((method, prefix + path) for prefix in ("", "/sample"))


@pytest.mark.parametrize("host", ["localhost", "localhost:8642", "127.0.0.1:1", "[::1]:8642"])
def test_this_machines_names_are_accepted(client, host):
    assert client.get("/api/status", headers={"Host": host}).status_code == 200


@pytest.mark.parametrize("host", ["evil.test", "localhost.evil.test", "127.0.0.1.evil.test", "["])
def test_other_names_are_refused(client, host):
    for path in ("/", "/api/status", "/sample/"):
        assert client.get(path, environ_overrides={"HTTP_HOST": host}).status_code == 400


@pytest.mark.parametrize("header", ["X-Forwarded-For", "Forwarded", "X-Real-IP", "Via"])
def test_a_proxy_needs_a_password(client, header):
    response = client.get("/api/status", headers={header: "192.0.2.1"})
    assert response.status_code == 403
    assert "CBIR_PASSWORD" in response.json["error"]


def test_another_machine_needs_a_password(client):
    assert client.get("/", environ_base={"REMOTE_ADDR": "192.0.2.1"}).status_code == 403


@pytest.mark.parametrize(
    "headers",
    [
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site"},
        {"Sec-Fetch-Site": "cross-site", **HTML},
        {"Origin": "http://localhost:9999"},
        {"Origin": "null"},
        {"Referer": "http://evil.test/localhost"},
    ],
)
def test_another_site_can_neither_read_nor_drive(app, client, jobs, headers):
    for method, path in guarded_addresses(app):
        assert client.open(path, method=method, headers=headers).status_code == 403, path
    assert jobs.current is jobs.last is None


@pytest.mark.parametrize(
    "headers",
    [
        {},
        {"Sec-Fetch-Site": "none"},
        {"Sec-Fetch-Site": "same-origin", "Origin": "https://behind.a.proxy"},
        {"Origin": "http://localhost"},
    ],
)
def test_our_own_pages_and_programs_may_post(client, headers):
    assert client.post("/api/cancel", headers=headers).status_code == 200


@pytest.mark.parametrize("path", ["/", "/api/status", "/nowhere", "/photos/1/thumbnail"])
def test_every_answer_has_the_strict_headers(indexed, client, path):
    headers = client.get(path).headers
    assert headers["Content-Security-Policy"].startswith("default-src 'self'")
    assert "unsafe" not in headers["Content-Security-Policy"]
    assert "frame-ancestors 'none'" in headers["Content-Security-Policy"]
    assert headers["Cross-Origin-Resource-Policy"] == "same-origin"
    assert headers["X-Content-Type-Options"] == "nosniff"
    assert headers["Cache-Control"].startswith("private")


def test_everything_needs_the_password(locked):
    client = locked.test_client()
    for method, path in guarded_addresses(locked):
        assert client.open(path, method=method).status_code == 401, path
    assert client.get("/browse?order=name", headers=HTML).location.startswith("/login?next=")


def test_programs_send_the_password_under_any_host_name(locked):
    client, host = locked.test_client(), {"Host": "nas.local:8642", "Via": "1.1 proxy"}
    assert client.get("/api/status", auth=("", PASSWORD), headers=host).status_code == 200
    assert client.get("/api/status", auth=("", "wrong")).status_code == 401
    assert client.get("/api/status").www_authenticate.type == "basic"


@pytest.mark.parametrize("password", ["plain-words", "has=signs=inside", "padded=="])
def test_the_password_as_a_bearer_token(library, make_app, password):
    client = make_app(library, password=password).test_client()
    for token, status in [(password, 200), ("", 401), (password + "x", 401)]:
        response = client.get("/api/status", headers={"Authorization": f"Bearer {token}"})
        assert response.status_code == status


def test_logging_in_and_out(locked):
    client = locked.test_client()
    assert client.post("/login", data={"password": "wrong"}).status_code == 403
    response = client.post("/login?next=/browse", data={"password": PASSWORD})
    assert response.location == "/browse"
    assert "HttpOnly" in response.headers["Set-Cookie"]
    assert client.get("/photos/1/thumbnail").status_code == 200
    assert client.get("/photos/1/thumbnail?v=1", headers=HTML).cache_control.no_store
    client.post("/logout")
    assert client.get("/photos/1/thumbnail").status_code == 401


def test_logging_out_ends_that_login_and_no_other(locked):
    phone, laptop = locked.test_client(), locked.test_client()
    phone.post("/login", data={"password": PASSWORD})
    cookie = laptop.post("/login", data={"password": PASSWORD}).headers["Set-Cookie"].split(";")[0]

    def status_with_the_cookie():
        thief = locked.test_client(use_cookies=False)
        return thief.get("/api/status", headers={"Cookie": cookie}).status_code

    assert status_with_the_cookie() == 200
    laptop.post("/logout")
    assert status_with_the_cookie() == 401
    assert phone.get("/api/status").status_code == 200


def test_a_host_name_may_hold_an_underscore(locked):
    client, host = locked.test_client(), "http://my_nas.local:8642"
    form = {"data": {"password": PASSWORD}, "base_url": host}
    assert client.post("/login", headers={"Origin": "http://ev_il"}, **form).status_code == 403
    assert client.post("/login", headers={"Origin": host}, **form).status_code == 303
    sent = {"base_url": host, "auth": ("", PASSWORD)}
    assert client.get("/browse", **sent).status_code == 200
    assert client.get("/sample", **sent).status_code == 200


@pytest.mark.parametrize("root", ["", "/sample"])
def test_an_action_after_a_restart_leads_to_the_form_and_back_to_its_page(locked, root):
    client, page = locked.test_client(), {"Referer": f"http://localhost{root}/browse?order=name"}
    form = client.post(f"{root}/admin/reindex", headers=HTML | page)
    assert form.status_code == 303
    assert "Reload the page" in client.post(f"{root}/api/reindex", headers=page).json["error"]
    back = client.post(form.location, data={"password": PASSWORD})
    assert back.location == f"{root}/browse?order=name"


@pytest.mark.parametrize("depth", [2, 900, 100_000])
@pytest.mark.parametrize("shape", ['{"like": %s}', '{"colors": {"red": %s}}', "%s"])
def test_nested_json_is_a_bad_request(client, shape, depth):
    body = shape % ("[" * depth + "]" * depth)
    assert client.post("/api/search", data=body, content_type="application/json").status_code == 400


@pytest.mark.parametrize("target", ["//evil.test", "/\\evil.test", "https://evil.test", "/\t/evil"])
def test_a_login_never_leads_to_another_site(locked, target):
    form = {"query_string": {"next": target}, "data": {"password": PASSWORD}}
    assert locked.test_client().post("/login", **form).location == "/"


def test_parallel_guesses_are_slowed_and_real_users_are_not(locked):
    user = locked.test_client()
    user.post("/login", data={"password": PASSWORD})

    def guess(number):
        return locked.test_client().get("/api/status", auth=("", str(number))).status_code

    with ThreadPoolExecutor(8) as pool:
        statuses = list(pool.map(guess, range(100)))
    assert set(statuses) == {401, 429}
    assert statuses.count(401) <= throttle.FREE_TRIES + 4
    assert user.get("/api/status").status_code == 200
    elsewhere = {"auth": ("", PASSWORD), "environ_base": {"REMOTE_ADDR": "192.0.2.7"}}
    assert locked.test_client().get("/api/status", **elsewhere).status_code == 200


def count_tries(clients, seconds):
    now, tries = 0, 0
    limiter = Throttle(lambda: now)
    while (now := now + 1) <= seconds:
        for client in clients:
            try:
                limiter.attempt(client, right=False)
                tries += 1
            except TooManyRequests:
                pass
    return tries


def test_guessing_is_slow_however_many_addresses_share_it():
    alone = count_tries(["one"], 600)
    assert alone <= 10 + 600 / throttle.LONGEST_WAIT
    assert count_tries(range(100), 600) <= (throttle.MAX_CLIENTS + 2) * alone


def test_the_right_password_waits_its_turn_and_clears_nothing():
    now = 0
    limiter = Throttle(lambda: now)
    for _ in range(throttle.FREE_TRIES):
        limiter.attempt("one", right=False)
    with pytest.raises(TooManyRequests):
        limiter.attempt("one", right=True)
    now = 1
    assert limiter.attempt("one", right=True)
    limiter.attempt("one", right=False)
    with pytest.raises(TooManyRequests):
        limiter.attempt("one", right=False)


def test_uploads_never_join_the_library(indexed, client, tmp_path):
    picture = save(scene(99), tmp_path / "query.jpg").read_bytes()
    before = indexed.status()
    for path in ("/search", "/api/search"):
        form = {"image": (io.BytesIO(picture), "../query.jpg")}
        assert client.post(path, data=form, follow_redirects=True).status_code == 200
    assert indexed.status() == before


def test_kept_uploads_are_bounded(monkeypatch):
    monkeypatch.setattr(uploads, "MAX_BYTES", 250)
    kept = uploads.Uploads()
    first, second = kept.keep(b"a" * 100), kept.keep(b"b" * 100)
    kept.get(first)
    kept.keep(b"c" * 100)
    assert kept.get(first) == b"a" * 100
    with pytest.raises(LookupError, match="Choose it again"):
        kept.get(second)


def test_a_large_upload_is_refused_unread(client):
    claimed = {"CONTENT_LENGTH": str(uploads.MAX_BYTES + 1)}
    form = {"image": (io.BytesIO(b"x"), "x.jpg")}
    response = client.post("/api/search", data=form, environ_overrides=claimed)
    assert (response.status_code, response.json) == (413, {"error": uploads.TOO_LARGE})


def test_a_download_never_renders(indexed, client):
    with client.get("/photos/1/original") as response, open(indexed.photo(1).path, "rb") as file:
        assert response.data == file.read()
    assert response.content_type == "application/octet-stream"
    assert response.headers["Content-Disposition"].startswith("attachment")
    assert "sandbox" in response.headers["Content-Security-Policy"]


def test_only_the_indexed_bytes_are_downloaded(indexed, client, tmp_path):
    path = indexed.photo(1).path
    (tmp_path / "letter").write_text("private")
    os.replace(tmp_path / "letter", path)
    assert client.get("/photos/1/original").status_code == 404
    os.remove(path)
    assert client.get("/photos/1/original").status_code == 404
    assert client.get("/photos/1/preview").data == indexed.thumbnail(1)
    assert "immutable" not in client.get("/photos/1/preview?v=1").headers["Cache-Control"]
