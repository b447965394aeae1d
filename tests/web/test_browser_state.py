"""The search page keeps what the person has set, in Chromium."""

import re
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

import pytest
from playwright.sync_api import expect

from tests.pictures import save, scene
from tests.web.checks import expect_tiles, found, unfold


def settled(page):
    """The address's parameters, once no search is under way."""
    expect(page.locator("main[aria-busy]")).to_have_count(0)
    return dict(parse_qsl(urlsplit(page.evaluate("location.href")).query))


@contextmanager
def slow_server(page):
    """Holds back the answers to searches until the block ends."""
    page.route("**/search?*", lambda route: None)
    yield
    page.unroute_all()


def test_changes_made_before_an_answer_comes_all_count(indexed, page, photos):
    page.goto("/search?photo=1&by=look&unlike=5")
    unfold(page)
    page.click("#how summary")
    page.click("#where summary")
    with slow_server(page):
        page.locator("#photo-2").get_by_label("More like this").click()
        page.locator("#photo-3").get_by_label("More like this").click()
        page.get_by_label(f"Remove {indexed.photo(5).name}").click()
        page.get_by_role("link", name="trip").click()
        page.get_by_label("Entropy window (epsilon)").press_sequentially("2.5")
        page.get_by_role("link", name="Same colors").click()
        page.get_by_role("link", name="Looks alike").click()
    options = {"by": "look", "folder": str(photos / "trip"), "epsilon": "2.5"}
    assert settled(page) == {"photo": "1", "like": "2,3", **options}
    expect_tiles(page, found(indexed, 1, like=[2, 3], folder=photos / "trip", epsilon=2.5))

    with slow_server(page):
        page.get_by_label("Entropy window (epsilon)").fill("3.5")
        tile = page.locator(".tile .picture").first
        tile.evaluate("link => link.addEventListener('click', event => event.preventDefault())")
        tile.click()
        assert "epsilon=3.5" in tile.get_attribute("href")


def test_colors_added_quickly_all_count_and_add_up(indexed, page):
    page.goto("/search?colors=red")
    with slow_server(page):
        page.get_by_label("Add blue").dblclick()
        page.get_by_label("Add green").click()
    assert settled(page) == {"colors": "#ff0000:33.3,#3f7fd0:33.3,#4d9142:33.3"}
    expect(page.locator("#palette li span")).to_have_text(["33%", "34%", "33%"])
    page.get_by_label("Remove color 1").dblclick()
    assert settled(page) == {"colors": "#3f7fd0:50,#4d9142:50"}


def test_a_date_applies_when_it_is_whole_and_holds_up_nothing(indexed, open_page):
    page, asked = open_page(expected_status=400), []
    page.goto("/search?photo=1&measure=kld&before=2999-12-31")
    page.on("request", lambda sent: asked.extend(re.findall(r"before=([\d-]+)", sent.url)))
    page.click("#when summary")
    page.click("#how summary")
    to, since = page.get_by_label("To", exact=True), page.get_by_label("From", exact=True)
    to.press_sequentially("11282998")
    assert (settled(page)["before"], asked) == ("2998-11-28", ["2998-11-28"])

    since.press_sequentially("05")
    page.select_option("#measure", "mre")
    assert settled(page) == {"photo": "1", "measure": "mre", "by": "color", "before": "2998-11-28"}

    since.fill("2999-01-01")
    expect(page.get_by_role("alert")).to_contain_text("later than")
    since.fill("2998-11-28")
    expect(page.locator("#when summary")).to_have_text(re.compile(r"Dates\s+28 Nov 2998\s*$"))
    since.fill("2001-01-01")
    expect_tiles(page, found(indexed, 1, measure="mre"))
    expect(page.locator("#measure")).to_have_value("mre")


def test_examples_outlast_a_visit_to_copies_and_new_results_start_at_the_top(indexed, open_page):
    page = open_page(viewport={"width": 800, "height": 400})
    page.goto("/search?photo=1&measure=l2&like=2&unlike=3")
    page.evaluate("scrollTo(0, 200)")
    assert page.evaluate("scrollY") == 200
    page.get_by_role("button", name="use the keyboard").dispatch_event("click")
    page.keyboard.press("Enter")
    assert "region" in settled(page)
    assert page.evaluate("scrollY") == 0
    page.get_by_role("link", name="Copies").click()
    expect(page.get_by_text("No copies found")).to_be_visible()
    page.get_by_role("link", name="Same texture").click()
    region = (0.25, 0.25, 0.75, 0.75)
    expect_tiles(page, found(indexed, 1, by="pattern", like=[2], unlike=[3], region=region))


def test_an_upload_keeps_its_rectangle_and_another_offers_to_lift_the_dates(
    indexed, open_page, app, photos, tmp_path
):
    page, query = open_page(expected_status=404), save(scene(50), tmp_path / "query.jpg")
    page.goto("/")
    page.set_input_files("#image", query)
    page.wait_for_url(re.compile("upload="))
    address = f"{page.url}&region=0,0,0.5,0.5&by=copy&before=1990-01-01"
    app.extensions["cbir"].uploads._kept.clear()  # as a restart does
    page.goto(address)
    page.set_input_files("#image", query)
    expect(page.get_by_text("Searching by the marked part")).to_be_visible()

    page.wait_for_load_state()
    page.set_input_files("#image", photos / "3.jpg")
    expect(page.get_by_text("Drag across it")).to_be_visible()
    expect(page.get_by_text("No copies within the filters")).to_be_visible()
    page.get_by_role("link", name="Search all photos").click()
    expect(page.locator(".tile")).to_contain_text("Identical file")


@pytest.mark.changes_photos
def test_a_deleted_photo_breaks_neither_a_bookmark_nor_the_viewer(indexed, open_page):
    page = open_page(expected_status=404)
    page.goto("/search?photo=1&measure=l2")
    first, deleted, third = indexed.photos(found(indexed, 1, measure="l2")[:3])
    Path(deleted.path).unlink()
    indexed.index()
    page.locator(f"#photo-{first.id} .view").click()
    viewer = page.get_by_role("dialog")
    for shown in (first.name, "not in the library", third.name):
        expect(viewer).to_contain_text(shown)
        page.keyboard.press("ArrowRight")

    page.goto(f"/search?photo=1&like={first.id},{deleted.id}")
    expect(page.get_by_text("no longer in the library")).to_be_visible()
    expect_tiles(page, found(indexed, 1, like=[first.id]))


def test_a_form_is_sent_once(indexed, page):
    page.goto("/admin")
    page.route("**/admin/reindex", lambda route: route.fulfill(status=204))  # the page stays
    page.evaluate("addEventListener('submit', event => window.sent += !event.defaultPrevented)")
    page.evaluate("window.sent = 0")
    button = page.get_by_role("button", name="Reindex")
    button.dblclick()
    button.click()
    assert page.evaluate("window.sent") == 1
