"""Reviewing duplicates and checking a card, in Chromium."""

import shutil

import pytest
from playwright.sync_api import expect

from tests.pictures import save, scene
from tests.web.checks import assert_accessible

pytestmark = pytest.mark.changes_photos


@pytest.fixture
def review(indexed, page, photos):
    """The list, with a copy in another folder first and a reduced copy second."""
    shutil.copy(photos / "0.jpg", photos / "trip" / "0 copy.jpg")
    save(scene(1, (160, 120)), photos / "1 small.jpg")
    page.goto("/duplicates")
    page.get_by_role("button", name="Look for duplicates").click()
    expect(page.locator(".group h2")).to_contain_text(["Identical files", "Same picture"])
    expect(page.locator("#job")).to_have_count(0)
    return page


def test_a_library_without_folders_does_not_claim_to_have_no_duplicates(library, page):
    library.duplicates.find()
    page.goto("/duplicates")
    expect(page.locator(".empty h2")).to_have_text("No photos yet")


def test_choosing_and_undoing(review, library):
    marks = review.locator(".group .badge")
    expect(marks).to_have_text(["Kept", "To decide", "Kept", "Spare"])
    assert_accessible(review)
    review.get_by_role("button", name="Not duplicates").first.dblclick(delay=60)
    expect(marks).to_have_count(2)
    assert len(library.duplicates.choices()) == 1
    review.wait_for_load_state()
    review.get_by_role("button", name="Undo").dblclick(delay=60)
    expect(marks).to_have_count(4)

    review.wait_for_load_state()
    for key in "j2":
        review.keyboard.press(key)
    expect(review.locator("[data-standing=spare] > strong")).to_have_text(["0.jpg", "1 small.jpg"])
    review.wait_for_load_state()
    with review.expect_navigation():
        review.keyboard.press("u")
    review.get_by_role("button", name="Keep photos").click()
    expect(review.locator("[data-standing=spare] > strong")).to_have_text(
        ["0 copy.jpg", "1 small.jpg"]
    )
    review.wait_for_load_state()
    review.get_by_role("link", name="Close").click()
    expect(review.locator("#undo")).to_have_count(0)


def test_exporting_comparing_and_looking_again(review, photos):
    review.get_by_role("button", name="Export").click()
    expect(review.locator("#checked h2")).to_contain_text("1 spare file")
    review.get_by_label("Only from groups of the same picture").check()
    review.get_by_role("button", name="Check the files").click()
    with review.expect_download() as download:
        review.get_by_role("link", name="Download paths").click()
    assert download.value.path().read_text().splitlines() == [str(photos / "1 small.jpg")]
    expect(review.get_by_label("Only from groups of the same picture")).to_be_checked()

    review.get_by_label("Only identical files").check()
    review.get_by_role("button", name="Check the files").click()
    review.locator("#withheld").get_by_role("link", name="0 copy.jpg").click()
    review.wait_for_load_state()
    assert_accessible(review)
    review.locator(".pane").first.click()
    expect(review.locator(".pane img").last).to_have_css("scale", "4")

    (photos / "1 small.jpg").unlink()
    review.keyboard.press("Escape")
    review.get_by_role("button", name="Look again").click()
    expect(review.locator(".group h2")).to_have_count(1)


def test_checking_a_card(indexed, page, client, photos, tmp_path):
    new = save(scene(20), tmp_path / "card" / "new.jpg")
    shutil.copy(photos / "0.jpg", new.parent)
    (new.parent / "clip.mov").touch()
    assert client.get("/api/check").status_code == 409
    page.goto("/duplicates")
    page.get_by_role("link", name="Check a card").click()
    page.get_by_label("Or type a path").fill(str(new.parent))
    page.keyboard.press("Enter")
    expect(page.locator(".trail [aria-current]")).to_have_text("card")
    page.get_by_role("button", name="Check this folder").click()
    expect(page.locator("#summary")).to_contain_text("1 identical, 0 the same picture, 1 new.")
    expect(page.locator("#summary")).to_contain_text("1 video")
    assert_accessible(page)
    assert client.get("/api/check?format=paths").text == f"{new}\n"
    assert client.get("/api/check").json["identical"][0]["match"] == str(photos / "0.jpg")
