"""Logging out, and the backup's page, in a browser."""

import threading

import pytest
from playwright.sync_api import expect

from cbir import Library
from cbir.store import format
from cbir.web.views import backup
from tests.web.checks import PHONE
from tests.web.conftest import running


@pytest.fixture(params=[[], ["--disable-back-forward-cache"]], ids=["from disk", "from memory"])
def phone(request, launch, indexed, make_app):
    """A page that reaches cbir by a name and plain HTTP, where browsers ignore Clear-Site-Data."""
    by_name = "--host-resolver-rules=MAP photos.test 127.0.0.1"
    with (
        running(make_app(indexed, password="secret")) as url,
        launch(by_name, "--no-proxy-server", ignore_default_args=request.param) as browser,
    ):
        yield browser.new_page(base_url=url.replace("127.0.0.1", "photos.test"), **PHONE)


def test_back_shows_a_phone_nothing_after_logging_out(phone):
    fetch_preview = "fetch('/photos/1/preview?v=1').then(r => r.blob().then(() => r.status))"
    visited = ["/browse", "/photos/1/preview", "/admin"]
    phone.goto(visited[0])
    assert not phone.evaluate("isSecureContext")
    phone.get_by_label("Password").fill("secret")
    phone.get_by_role("button", name="Log in").tap()
    expect(phone.locator(".tile")).to_have_count(12)
    assert phone.evaluate(fetch_preview) == 200
    for path in visited[1:]:
        phone.goto(path)
    phone.get_by_role("button", name="Log out").tap()
    phone.wait_for_url("**/login")
    assert phone.evaluate(fetch_preview) == 401
    for path in reversed(visited):
        phone.evaluate("history.back()")
        phone.wait_for_url(f"/login?next={path}")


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
