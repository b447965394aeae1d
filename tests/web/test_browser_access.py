"""Logging out, and the backup's page, in a browser."""

import threading

import pytest
from playwright.sync_api import expect

from cbir import Library
from cbir.store import format
from cbir.web.views import backup
from tests.web.conftest import running


def test_nothing_opens_from_the_cache_after_logging_out(indexed, make_app, open_page):
    app = make_app(indexed, password="secret")

    @app.after_request
    def as_on_a_home_network(response):  # where browsers ignore this header
        response.headers.pop("Clear-Site-Data", None)
        return response

    with running(app) as url:
        page = open_page(expected_status=401, base_url=url)
        page.goto("/admin")
        page.get_by_label("Password").fill("secret")
        page.get_by_role("button", name="Log in").click()
        fetch_preview = "fetch('/photos/1/preview?v=1').then(r => r.blob().then(() => r.status))"
        expect(page.get_by_role("button", name="Log out")).to_be_visible()
        assert page.evaluate(fetch_preview) == 200
        page.get_by_role("button", name="Log out").click()
        page.wait_for_url("**/login")
        assert page.evaluate(fetch_preview) == 401
        page.go_back(wait_until="commit")
        page.wait_for_url(f"{url}/login?next=/admin")


@pytest.fixture
def checked(monkeypatch):
    """An event for which a backup's check waits."""
    event, is_sound = threading.Event(), format.is_sound
    monkeypatch.setattr(format, "is_sound", lambda *given: event.wait(30) and is_sound(*given))
    monkeypatch.setattr(backup, "QUICK_SECONDS", 0)
    yield event
    event.set()


def test_a_slow_backup_shows_its_progress_and_then_downloads(indexed, page, checked, tmp_path):
    page.goto("/admin")
    page.get_by_role("button", name="Download backup").click()
    expect(page.get_by_text("Checking the copy")).to_be_visible()
    with page.expect_download() as started:
        checked.set()
    started.value.save_as(tmp_path / "copy.db")
    expect(page.get_by_text("its download has started")).to_be_visible()
    with Library(tmp_path / "copy.db") as copy:
        assert copy.status().photos == 12
    assert list(indexed.path.parent.glob("*partial*")) == []
    page.reload()
    page.wait_for_url("**/admin")


def test_a_backup_can_be_cancelled_and_tells_of_damage(indexed, client, checked, monkeypatch):
    assert client.post("/admin/backup").location == "/admin/backup"
    threading.Timer(0.1, checked.set).start()
    client.post("/admin/backup/cancel")
    assert client.get("/admin/backup/file").status_code == 404
    monkeypatch.setattr(format, "is_sound", lambda *given: False)
    monkeypatch.setattr(backup, "QUICK_SECONDS", 30)
    assert "No backup was made" in client.post("/admin/backup", follow_redirects=True).text
