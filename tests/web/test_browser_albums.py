"""Ticks and albums, in Chromium."""

import shutil
import zipfile
from itertools import combinations

from playwright.sync_api import expect

from tests.pictures import save, scene
from tests.web.checks import PHONE, assert_accessible, expect_tiles, ids_by_name, unfold

BOXES = "elements => elements.map(element => element.getBoundingClientRect().toJSON())"


def tick(page, id):
    return page.locator(f"#photo-{id} .tick")


def overlap(one, other):
    across = min(one["right"], other["right"]) - max(one["left"], other["left"])
    down = min(one["bottom"], other["bottom"]) - max(one["top"], other["top"])
    return min(across, down)


def expect_count(page, text):
    expect(page.locator("#ticks [role=status]")).to_contain_text(text)


def test_ticks_gather_photos_across_pages(indexed, page):
    page.goto("/browse?order=name")
    expect(page.locator(".album-bar")).to_have_count(0)
    tick(page, 2).click()
    tick(page, 5).click(modifiers=["Shift"])
    tick(page, 8).dblclick()
    expect_count(page, "4 photos")
    page.locator("#photo-3 .picture").focus()
    page.keyboard.press("x")
    page.locator("#photo-5").hover()
    page.keyboard.press("x")
    expect_count(page, "2 photos")

    page.locator("#photo-1 .picture").click()
    expect(tick(page, 4)).to_have_attribute("aria-pressed", "true")
    page.goto("/")
    page.locator("#photo-7 .view").click()
    page.locator("#viewer .tick").click()
    expect_count(page, "3 photos")
    page.go_back()
    page.go_back()
    page.go_back()
    expect(tick(page, 7)).to_have_attribute("aria-pressed", "true")
    assert indexed.albums.ids("Selection") == [2, 4, 7]
    assert_accessible(page)


def test_an_album_is_named_ordered_and_handed_over(indexed, open_page, photos):
    indexed.albums.add("Selection", [1, 2, 3, 4])
    page = open_page(permissions=["clipboard-read", "clipboard-write"])
    page.goto("/")
    page.locator(".album-bar a").click()
    page.get_by_text("Edit").click()
    page.get_by_label("Name", exact=True).fill("Book")
    page.keyboard.press("Enter")
    expect(page.locator("h1")).to_have_text("Book")

    page.locator("#photo-4").drag_to(page.locator("#photo-1"), target_position={"x": 5, "y": 60})
    page.locator("#photo-2").get_by_label("Move later").click()
    tick(page, 3).click()
    expect_count(page, "3 photos")
    tick(page, 3).click()
    expect_count(page, "4 photos")
    page.reload()
    expect_tiles(page, [4, 1, 3, 2])
    assert_accessible(page)

    names = ["3.jpg", "0.jpg", "2.jpg", "1.jpg"]
    page.get_by_text("Download").click()
    with page.expect_download() as download:
        page.get_by_text("Original files").click()
    assert download.value.suggested_filename == "Book.zip"
    with zipfile.ZipFile(download.value.path()) as zipped:
        assert zipped.namelist() == names
    page.get_by_text("Download").click()
    page.get_by_text("Copy the paths").click()
    expect(page.get_by_text("The paths are copied")).to_be_visible()
    copied = page.evaluate("navigator.clipboard.readText()")
    assert copied.splitlines() == [str(photos / name) for name in names]

    page.goto("/search?photo=9")
    page.locator("#within summary").click()
    page.get_by_label("Album", exact=True).select_option("Book")
    expect(page.locator(".tile")).to_have_count(4)
    page.get_by_role("button", name="Done").click()
    expect(page.locator(".album-bar")).to_have_count(0)


def test_on_a_phone_targets_fit_a_finger_and_a_long_press_ticks(indexed, open_page, photos):
    for seed, size in enumerate([(120, 360), (240, 320), (240, 320), (240, 320), (800, 160)], 20):
        save(scene(seed, size), photos / f"{seed}.jpg")
    shutil.copy(photos / "21.jpg", photos / "copy.jpg")
    indexed.index()
    page = open_page(**PHONE)
    page.goto("/search?photo=1&by=color&measure=l1")
    unfold(page)
    expect(page.locator(".tile .score:visible")).to_have_count(16)
    for tile in page.locator(".tile:visible").all():
        boxes = tile.locator(".over:visible").evaluate_all(BOXES)
        assert min(min(box["width"], box["height"]) for box in boxes) >= 44
        assert max(overlap(*pair) for pair in combinations(boxes, 2)) <= 0

    page.goto(f"/search?photo={ids_by_name(indexed)['21.jpg']}")
    badge, corner = page.locator(".tile").first.locator(".badge, .tick").evaluate_all(BOXES)[:2]
    assert overlap(badge, corner) <= 8  # the clear border of the tick

    page.goto("/search?photo=1&by=color&measure=l1")
    unfold(page)
    picture = page.locator(".tile .picture").first
    picture.scroll_into_view_if_needed()
    box, touch = picture.bounding_box(), page.context.new_cdp_session(page)
    point = {"x": box["x"] + 20, "y": box["y"] + 20}
    touch.send("Input.dispatchTouchEvent", {"type": "touchStart", "touchPoints": [point]})
    expect_count(page, "1 photo")
    touch.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    assert_accessible(page)
    assert "photo=1&" in page.url

    first, *_ = indexed.albums.ids(indexed.albums.add("Selection", [1]).name)
    page.locator(".album-bar a").tap()
    page.locator("#photo-1 .view").tap()
    page.locator("#viewer").get_by_text("Move earlier").tap()
    expect(page.locator("#viewer")).to_be_hidden()
    page.locator("#photo-1 .picture").tap()  # a link waits for the changes before it
    page.wait_for_url("**/search?photo=1")
    assert indexed.albums.ids("Selection") == [1, first]


def test_folded_copies_show_their_ticks_and_keep_the_best_in_front(indexed, open_page, photos):
    for name in ("a", "b"):
        save(scene(50, (240, 360)), photos / f"twin {name}.jpg")
    indexed.index()
    ids = ids_by_name(indexed)
    best, copy = (photo.id for photo in indexed.fold([ids["twin a.jpg"], ids["twin b.jpg"]])[0])
    page = open_page(**PHONE)
    page.goto("/find?q=twin")
    expect(page.locator(".tile")).to_have_count(1)
    page.get_by_label("Show all 2 copies").click()
    tick(page, copy).click()
    expect_count(page, "1 photo")
    page.reload()
    expect(tick(page, copy)).to_have_attribute("aria-pressed", "true")

    page.goto("/search?photo=1&text=twin")
    assert f"like={copy}" in page.locator(f"#photo-{best} .refine a").first.get_attribute("href")

    page.goto(f"/search?photo={copy}&by=copy")
    badges, buttons = (page.locator(each).evaluate_all(BOXES) for each in (".badge", ".tile .over"))
    assert badges
    assert all(overlap(badge, button) <= 0 for badge in badges for button in buttons)
