"""Browsing, admin, the sample and access, in Chromium."""

import re
import shutil

import pytest
from flask import Flask
from playwright.sync_api import expect

from cbir import sample
from cbir.web.views import browse
from tests.pictures import save, scene
from tests.web.checks import PHONE, assert_accessible, busy, expect_tiles, found, ids_by_name
from tests.web.conftest import running


def browsed(library, **options):
    return [photo.id for photo in library.browse(**options).photos]


@pytest.fixture
def doubled(library, photos):
    shutil.copy(photos / "0.jpg", photos / "trip" / "0 copy.jpg")
    save(scene(1, (240, 180)), photos / "1 small.jpg")
    (photos / "broken.jpg").write_text("no picture")
    library.index(photos)
    return library


def test_browsing_by_folder_order_and_name(indexed, page, photos, monkeypatch):
    monkeypatch.setattr(browse, "PAGE", 5)
    page.goto("/browse")
    expect_tiles(page, browsed(indexed))
    page.get_by_role("link", name="Entropy").click()
    expect_tiles(page, browsed(indexed, order="entropy"))
    page.get_by_role("link", name="trip").click()
    expect_tiles(page, browsed(indexed, order="entropy", folder=photos / "trip"))
    page.get_by_text("Filter", exact=True).click()
    page.get_by_label("Named or tagged").fill("9")
    page.keyboard.press("Enter")
    nine = ids_by_name(indexed)["9.jpg"]
    expect_tiles(page, [nine])
    page.get_by_role("link", name="9.jpg", exact=True).click()
    expect_tiles(page, found(indexed, nine))


def test_tiles_keep_their_shape_before_their_pictures_load(library, page, tmp_path):
    sizes = [(320, 240), (200, 300), (640, 360), (300, 300), (900, 300)] * 2
    for seed, size in enumerate(sizes):
        save(scene(seed, size), tmp_path / "shapes" / f"{seed}.jpg")
    library.index(tmp_path / "shapes")
    held = []
    page.route("**/thumbnail*", lambda route: held.append(route))
    page.goto("/browse?order=name", wait_until="domcontentloaded")
    before = [tile.bounding_box() for tile in page.locator(".tile").all()]
    page.unroute_all()
    expect(page.locator(".tile img").last).to_have_js_property("naturalWidth", 320)
    assert [tile.bounding_box() for tile in page.locator(".tile").all()] == before
    shapes = [box["width"] / box["height"] for box in before]
    assert shapes == pytest.approx([width / height for width, height in sizes], rel=0.02)


def test_the_viewer_by_keyboard(library, open_page, photos):
    save(scene(20, (800, 600)), photos / "0a.tiff")
    library.index(photos)
    page = open_page(permissions=["clipboard-read", "clipboard-write"])
    page.goto("/browse?order=name")
    page.locator(".tile .picture").first.focus()
    for key in ("ArrowRight", "ArrowLeft", "Tab", "Enter"):
        page.keyboard.press(key)
    viewer = page.get_by_role("dialog")
    expect(viewer.get_by_role("heading")).to_have_text("0.jpg")
    page.keyboard.press("ArrowRight")
    expect(viewer).to_contain_text("800 × 600")
    expect(viewer.get_by_alt_text("0a.tiff")).to_have_js_property("naturalWidth", 800)
    assert_accessible(page)

    viewer.get_by_role("button", name="Copy path").press("Enter")
    expect(viewer).to_contain_text("Copied")
    assert page.evaluate("navigator.clipboard.readText()") == str(photos / "0a.tiff")
    with page.expect_download() as download:
        viewer.get_by_role("link", name="Download").press("Enter")
    assert download.value.suggested_filename == "0a.tiff"
    assert download.value.path().read_bytes() == (photos / "0a.tiff").read_bytes()

    page.keyboard.press("Escape")
    expect(page.get_by_label("View 0a.tiff")).to_be_focused()
    page.keyboard.press("Enter")
    viewer.get_by_role("link", name="Find similar").press("Enter")
    expect_tiles(page, found(library, ids_by_name(library)["0a.tiff"]))


def test_the_viewer_by_touch_on_an_unplugged_drive(indexed, open_page, photos):
    shutil.rmtree(photos)
    indexed.index()
    page = open_page(**PHONE)
    page.goto("/browse?order=name")
    page.get_by_label("View 0.jpg").tap()
    viewer = page.get_by_role("dialog")
    expect(viewer).to_contain_text("offline")
    expect(viewer.get_by_alt_text("0.jpg")).to_have_js_property("naturalWidth", 320)
    touch = page.context.new_cdp_session(page)
    for kind, xs in [("Start", [300]), ("Move", [200]), ("Move", [100]), ("End", [])]:
        points = [{"x": x, "y": 200} for x in xs]
        touch.send("Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": points})
    expect(viewer.get_by_role("heading")).to_have_text("1.jpg")
    page.go_back()
    expect(viewer).to_be_hidden()
    expect(page).to_have_url(re.compile("/browse"))


def test_from_an_empty_library_to_photos_without_typing(library, page, photos, monkeypatch):
    monkeypatch.setattr("platformdirs.user_pictures_dir", lambda: str(photos.parent))
    page.goto("/")
    assert_accessible(page)
    page.get_by_role("link", name="Choose a folder").click()
    page.get_by_role("link", name="photos", exact=True).click()
    expect(page.get_by_text("1 subfolder and 8 pictures")).to_be_visible()
    page.get_by_role("button", name="Add this folder").click()
    expect(page.locator(".tile")).to_have_count(12)

    page.get_by_role("link", name="Admin").click()
    page.get_by_role("link", name="Exclude a subfolder").click()
    page.get_by_role("link", name="trip").click()
    page.get_by_role("button", name="Exclude this folder").click()
    expect(page.locator("#folders")).to_contain_text("8 photos")
    page.get_by_role("button", name="Include again").click()
    expect(page.locator("#folders")).to_contain_text("12 photos")
    with page.expect_download() as download:
        page.get_by_role("button", name="Download backup").click()
    assert download.value.path().read_bytes().startswith(b"SQLite format 3")
    page.once("dialog", lambda dialog: dialog.accept())
    page.get_by_role("button", name="Remove").click()
    expect(page.get_by_text("No folders yet")).to_be_visible()


def test_relocating_and_forgetting(indexed, page, photos, tmp_path):
    moved = photos.rename(tmp_path / "moved")
    (moved / "0.jpg").unlink()
    page.goto("/admin")
    page.get_by_role("button", name="Reindex").click()
    expect(page.locator("#away")).to_contain_text("12 offline")
    page.get_by_role("link", name="Relocate").click()
    page.get_by_label("Or type a path").fill(str(moved))
    page.keyboard.press("Enter")
    page.wait_for_url(re.compile("moved"))
    page.get_by_role("button", name="Use this folder").click()
    page.get_by_role("button", name="Forget missing photos").click()
    expect(page.get_by_text("Forgot 1 photo.")).to_be_visible()
    page.get_by_role("button", name="Retrain").click()
    expect(page.get_by_text("learned from your photos")).to_be_visible()


def test_progress_is_live_and_can_be_cancelled(page, jobs):
    with busy(jobs) as job:
        page.goto("/admin")
        expect(page.locator("#job")).to_contain_text(re.compile(r"3\s+of 10.*a second.*left", re.S))
        page.get_by_role("button", name="Cancel").focus()
        job.progress.advance(4)
        expect(page.locator("#activity")).to_contain_text("70%")
        assert_accessible(page)
        page.keyboard.press("Enter")  # the button has kept its focus
        expect(page.get_by_text("Indexing was cancelled")).to_be_visible()


def test_the_sample_library_stays_apart(library, page, jobs, monkeypatch):
    monkeypatch.setattr(sample, "_PER_SCENE", 2)
    page.goto("/")
    page.get_by_role("button", name="Try a sample library").click()
    page.wait_for_url("**/sample/")
    jobs.wait()
    expect(page.get_by_text("Latest photos")).to_be_visible()
    page.locator(".tile .picture").first.click()
    expect(page).to_have_url(re.compile("/sample/search"))
    expect(page.locator("#hits .tile").first).to_be_visible()
    page.get_by_role("link", name="Back to your own photos").click()
    expect(page.get_by_role("link", name="Choose a folder")).to_be_visible()
    assert (library.status().photos, library.status().folders) == (0, [])


def test_upload_browse_and_reindex_without_javascript(indexed, open_page, jobs, photos):
    page = open_page(java_script_enabled=False)
    page.goto("/")
    page.set_input_files("#image", photos / "5.jpg")
    page.get_by_role("button", name="Search").click()
    expect_tiles(page, found(indexed, photos / "5.jpg"))
    page.click("#how summary")
    page.select_option("#measure", "kld")
    page.get_by_role("button", name="Apply").click()
    expect_tiles(page, found(indexed, photos / "5.jpg", measure="kld"))
    page.get_by_role("link", name="Browse").click()
    page.get_by_label("View 3.jpg").click()
    expect(page.get_by_role("heading")).to_have_text("3.jpg")
    save(scene(12), photos / "new.jpg")
    page.get_by_role("link", name="Admin").click()
    with busy(jobs):
        page.get_by_role("button", name="Reindex").click()
        expect(page.locator("meta[http-equiv=refresh]")).to_be_attached()
    page.reload()  # as it would by itself
    expect(page.get_by_text("1 added")).to_be_visible()


@pytest.mark.parametrize("look", [{"color_scheme": "light"}, {"color_scheme": "dark", **PHONE}])
def test_every_page_is_accessible_and_fits(doubled, open_page, look):
    doubled.duplicates.find()
    doubled.duplicates.dismiss(photo.id for photo in doubled.duplicates.groups()[0].photos)
    page = open_page(**look)
    searches = ["photo=1&like=2&unlike=3", "colors=red,blue", "photo=1&by=subject"]
    for path in (
        *("/", "/browse", "/photos/1", "/why?photo=1&match=2"),
        *(f"/search?{options}" for options in searches),
        *("/duplicates?undo=1", "/duplicates/choices"),
        *("/admin", "/admin/choose", "/admin/skipped"),
    ):
        page.goto(path)
        assert_accessible(page)


def test_logging_in_leads_on_to_the_page_asked_for(indexed, make_app, open_page):
    with running(make_app(indexed, password="sesame")) as address:
        page = open_page(base_url=address, **PHONE)
        page.goto("/search?photo=1&by=color")
        assert_accessible(page)
        page.get_by_label("Password").fill("sesame")
        page.keyboard.press("Enter")
        expect_tiles(page, found(indexed, 1, by="color"))
        page.get_by_role("link", name="Admin").click()
        page.get_by_role("button", name="Log out").click()
        expect(page.get_by_label("Password")).to_be_visible()


def test_another_site_gets_no_picture_and_its_link_asks_first(indexed, browser, url):
    other = Flask("other")
    html = f'<img src="{url}/photos/1/thumbnail"><a href="{url}/search?photo=1">kept link</a>'
    other.add_url_rule("/", "index", lambda: html)
    with running(other) as address, browser.new_context() as context:
        page = context.new_page()
        page.goto(address)
        expect(page.locator("img")).to_have_js_property("naturalWidth", 0)
        page.get_by_role("link").click()
        page.get_by_role("link", name="Open").click()
        expect_tiles(page, found(indexed, 1))
