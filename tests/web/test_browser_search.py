"""Asking and results, in Chromium."""

import re
import shutil
from urllib.parse import parse_qs, urlsplit

import pytest
from playwright.sync_api import expect

from cbir.web.views import search
from tests.pictures import save, scene
from tests.web.checks import PHONE, assert_accessible, expect_tiles, found, ids_by_name, unfold

# Builds the data of a drop or a paste from a file's bytes.
TRANSFER = """bytes => {
    const transfer = new DataTransfer();
    transfer.items.add(new File([new Uint8Array(bytes)], "picture.jpg", {type: "image/jpeg"}));
    return transfer;
}"""


@pytest.fixture
def query(tmp_path):
    return save(scene(50), tmp_path / "query.jpg")


def parameter(page, name):
    page.wait_for_url(re.compile(f"[?&]{name}="))
    return parse_qs(urlsplit(page.url).query)[name][0]


def test_one_upload_serves_every_method_and_the_history(indexed, page, query):
    posts = []
    page.on("request", lambda sent: sent.method == "POST" and posts.append(sent.url))
    page.goto("/")
    page.get_by_label("Choose a picture").set_input_files(query)
    expect_tiles(page, found(indexed, query))
    expect(page.locator("#compared")).to_have_text("Compared 12 of 12 photos")
    page.get_by_role("link", name="Same texture").click()
    expect_tiles(page, found(indexed, query, by="pattern"))
    page.get_by_role("link", name="Copies").click()
    expect(page.get_by_text("No copies found")).to_be_visible()
    page.go_back()
    expect_tiles(page, found(indexed, query, by="pattern"))
    page.reload()
    expect_tiles(page, found(indexed, query, by="pattern"))
    page.go_forward()
    expect(page.get_by_text("No copies found")).to_be_visible()
    assert len(posts) == 1


def test_the_viewer_outlasts_a_reload_and_costs_no_extra_back(indexed, page, query):
    page.goto("/admin")
    page.goto("/browse?order=name")
    page.get_by_role("link", name="View 2.jpg").press("Enter")
    expect(page.locator("#viewer h1")).to_have_text("2.jpg")
    page.keyboard.press("ArrowRight")
    expect(page.locator("#viewer h1")).to_have_text("3.jpg")
    page.reload()
    expect(page.locator("#viewer h1")).to_have_text("3.jpg")
    dropped = {"dataTransfer": page.evaluate_handle(TRANSFER, list(query.read_bytes()))}
    page.dispatch_event("#viewer h1", "drop", dropped)
    page.wait_for_url(re.compile("upload="))
    page.go_back()
    page.go_back()
    assert page.url.endswith("/admin")


def test_a_double_click_follows_no_link_that_its_first_click_uncovers(indexed, page):
    page.goto("/browse")
    page.get_by_role("link", name="View 2.jpg").press("Enter")
    page.get_by_role("button", name="Close").dblclick()  # it lies over the logo
    page.get_by_role("link", name="View 3.jpg").press("Enter")
    expect(page.locator("#viewer h1")).to_have_text("3.jpg")
    assert page.url.endswith("/browse")


def test_drop_and_paste_work_anywhere(indexed, page, query, photos):
    page.goto("/admin")
    dropped = {"dataTransfer": page.evaluate_handle(TRANSFER, list(query.read_bytes()))}
    page.dispatch_event("h1", "dragenter", dropped)
    expect(page.get_by_text("Drop it to find")).to_be_visible()
    page.dispatch_event("h1", "drop", dropped)
    expect_tiles(page, found(indexed, query))

    page.wait_for_load_state()
    pasted = page.evaluate_handle(TRANSFER, list((photos / "3.jpg").read_bytes()))
    page.evaluate(
        "data => dispatchEvent(new ClipboardEvent('paste', {clipboardData: data}))", pasted
    )
    expect_tiles(page, found(indexed, photos / "3.jpg"))
    expect(page.locator(".tile").first).to_contain_text("Identical file")


def test_a_file_that_is_no_picture_says_so_and_offers_another_try(indexed, open_page, query):
    page = open_page(expected_status=400)
    page.goto("/")
    page.set_input_files("#image", {"name": "a.jpg", "mimeType": "image/jpeg", "buffer": b"text"})
    expect(page.get_by_role("alert")).to_contain_text("not a picture")
    page.wait_for_load_state()
    assert_accessible(page)
    page.set_input_files("#image", query)
    expect_tiles(page, found(indexed, query))


def test_a_region_by_mouse_and_by_keyboard(indexed, page):
    page.goto("/search?photo=1")
    box = page.locator("#crop").bounding_box()
    page.mouse.move(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
    page.mouse.down()
    page.mouse.move(box["x"] - 10, box["y"] - 10)
    page.mouse.up()
    region = tuple(map(float, parameter(page, "region").split(",")))
    assert region == pytest.approx((0, 0, 0.5, 0.5), abs=0.01)
    expect_tiles(page, found(indexed, 1, region=region))

    page.get_by_role("link", name="Use the whole picture").click()
    page.get_by_role("button", name="use the keyboard").press("Enter")
    for key in ("ArrowRight", "Shift+ArrowDown", "Enter"):
        page.keyboard.press(key)
    assert parameter(page, "region") == "0.3,0.25,0.8,0.8"


def test_more_and_less_like_this(indexed, page):
    page.goto("/search?photo=1")
    unfold(page)
    page.locator("#photo-2").get_by_label("More like this").click()
    expect_tiles(page, found(indexed, 1, like=[2]))
    page.locator("#photo-3").get_by_label("Less like this").click()
    expect_tiles(page, found(indexed, 1, like=[2], unlike=[3]))
    page.get_by_label(f"Remove {indexed.photo(2).name}").click()
    expect_tiles(page, found(indexed, 1, unlike=[3]))


def test_searching_by_colors(indexed, page):
    page.goto("/")
    page.get_by_role("link", name="Red").click()
    page.wait_for_load_state()
    page.get_by_role("button", name="Add blue").click()
    page.get_by_label("Share of color 2").fill("80")
    page.wait_for_url(re.compile(":80"))
    assert parameter(page, "colors") == "#d23b32:20,#3f7fd0:80"
    expect_tiles(page, found(indexed, colors="#d23b32:20,#3f7fd0:80"))
    page.get_by_label("Color 2", exact=True).fill("#00aa00")
    page.wait_for_url(re.compile("00aa00"))
    page.get_by_label("Remove color 1").click()
    expect_tiles(page, found(indexed, colors="#00aa00"))


def test_folder_and_dates(indexed, page, photos):
    page.goto("/search?photo=1")
    page.click("#where summary")
    page.get_by_role("link", name="trip").click()
    expect_tiles(page, found(indexed, 1, folder=photos / "trip"))
    page.click("#when summary")
    page.get_by_label("To", exact=True).press_sequentially("05311999")
    expect(page.get_by_text("No photos match")).to_be_visible()
    page.wait_for_url(re.compile("before=1999-05-31"))
    page.get_by_role("link", name="Search all photos").click()
    expect_tiles(page, found(indexed, 1))


def test_measures_and_the_entropy_window(indexed, page):
    page.goto("/search?photo=1")
    page.click("#how summary")
    page.select_option("#measure", "nmi")
    page.select_option("#joint", "parzen")
    assert parameter(page, "joint") == "parzen"
    expect_tiles(page, found(indexed, 1, measure="nmi", joint="parzen"))
    page.select_option("#measure", "l2")
    expect_tiles(page, found(indexed, 1, by="pattern", measure="l2"))

    page.get_by_label("Width of the entropy window").fill("0.25")
    narrowed = indexed.search(1, by="pattern", measure="l2", epsilon=0.25)
    assert narrowed.compared < 12
    expect(page.locator("#window output")).to_have_text(f"Leaves {narrowed.compared} of 12 photos.")
    expect(page.locator("#window rect")).to_have_attribute("width", "0.5")
    assert_accessible(page)


def test_why_this_match(indexed, page):
    page.goto("/search?photo=1&by=color&region=0,0,0.5,1")
    unfold(page)
    page.locator("#photo-2 .score").click()
    expect(page.locator("figure .chosen")).to_be_visible()
    expect(page.get_by_role("img", name="Color histogram")).to_have_count(2)
    expect(page.locator("figure").last).to_contain_text(f"{indexed.photo(2).entropy:.2f} bits")
    distance = indexed.distances(1, 2, (0, 0, 0.5, 1))["color"]["l1"]
    expect(page.get_by_role("row", name="L1 distance")).to_contain_text(f"{distance:.3f}")
    assert_accessible(page)
    page.get_by_role("link", name="Results").click()
    expect_tiles(page, found(indexed, 1, by="color", region=(0, 0, 0.5, 1)))


def test_copies_lead_only_the_first_tab(library, page, photos):
    shutil.copy(photos / "0.jpg", photos / "twin.jpg")
    save(scene(0).convert("L"), photos / "gray.jpg")
    library.index(photos)
    ids = ids_by_name(library)
    page.goto(f"/search?photo={ids['0.jpg']}")
    copies = [ids["twin.jpg"], ids["gray.jpg"]]
    expect_tiles(page, copies + [id for id in found(library, ids["0.jpg"]) if id not in copies])
    expect(page.locator(".badge")).to_have_text(["Identical file", "Same picture"])
    page.get_by_role("link", name="Same colors").click()
    expect_tiles(page, found(library, ids["0.jpg"], by="color"))


def test_scrolling_brings_more(indexed, page, monkeypatch):
    monkeypatch.setattr(search, "PAGE", 4)
    page.goto("/search?photo=1")
    unfold(page)
    expect_tiles(page, found(indexed, 1))
    expect(page.get_by_text("Show more")).to_have_count(0)


def test_on_a_phone_the_viewer_refines_a_search(indexed, open_page):
    page = open_page(**PHONE)
    page.goto("/search?photo=1")
    unfold(page)
    page.locator("#photo-2 .view").tap()
    page.get_by_role("dialog").get_by_role("link", name="More like this").tap()
    expect_tiles(page, found(indexed, 1, like=[2]))
    page.go_back()
    expect_tiles(page, found(indexed, 1))
    expect(page.get_by_role("dialog")).to_be_hidden()
    page.go_back()
    assert page.url == "about:blank"
