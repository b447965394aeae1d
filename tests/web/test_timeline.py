"""The timeline, the viewer's facts and the header's box."""

import pytest

from tests.pictures import save, scene
from tests.tagged import LAGOS, LISBON, exif, xmp
from tests.test_words import show_a_dog
from tests.web.checks import PHONE, assert_accessible, expect_tiles, tile_ids

# In the order of their ids.
ALBUM = {
    "1.jpg": {"exif": exif("2019:07:05 10:00:00", LAGOS), "xmp": xmp(dc_subject=["dog", "&lt;b"])},
    "2.jpg": {"exif": exif("2019:03:01 09:00:00", LISBON), "xmp": xmp(dc_subject=["dog"])},
    "3.jpg": {"exif": exif("2019:03:01 18:00:00", LISBON)},
    "4.jpg": {"exif": exif("2021:01:01 10:00:00", LISBON), "xmp": xmp(dc_subject=["dog"])},
    "5.jpg": {"exif": exif("1985:00:00 00:00:00")},
    "Lisbon 2019/dog.jpg": {"exif": exif("2020:02:02 10:00:00")},
}


@pytest.fixture
def tagged(library, tmp_path):
    for seed, (name, options) in enumerate(ALBUM.items()):
        save(scene(seed, (80, 60)), tmp_path / "album" / name, **options)
    library.index(tmp_path / "album")
    return library


def test_jumping_and_following_a_photos_day_and_place(tagged, page):
    page.goto("/browse")
    assert page.locator(".run").all_inner_texts()[-3:] == ["July 2019", "March 2019", "1985"]
    page.get_by_role("link", name="2019", exact=True).click()
    page.get_by_role("link", name="Mar", exact=True).click()
    expect_tiles(page, [3, 2, 5])
    page.get_by_role("link", name="View 2.jpg").press("Enter")
    page.get_by_role("link", name="Photos from this day").click()
    expect_tiles(page, [3, 2])
    page.get_by_role("link", name="View 2.jpg").press("Enter")
    page.get_by_role("link", name="Photos from this place").click()
    expect_tiles(page, [4, 3, 2])
    page.get_by_role("link", name="Portugal 4").click()
    expect_tiles(page, [4, 1, 3, 2])
    assert_accessible(page)
    page.get_by_role("link", name="Remove the filter Portugal").click()
    expect_tiles(page, [4, 6, 1, 3, 2, 5])


def test_the_box_makes_chips_of_a_year_and_a_place(tagged, open_page):
    page = open_page(**PHONE)
    page.goto("/admin")
    page.get_by_role("searchbox").fill("dog 2019 lisbon")
    page.keyboard.press("Enter")
    expect_tiles(page, [6, 2])
    assert page.get_by_role("link", name="Also search by what photos show").is_visible()
    assert_accessible(page)
    page.get_by_role("link", name="Remove the filter 2019").click()
    expect_tiles(page, [4, 6, 2])
    page.get_by_role("link", name="Remove the filter Lisbon").click()
    expect_tiles(page, [4, 6, 1, 2])
    assert page.get_by_role("searchbox").input_value() == "dog"


def test_photos_so_named_come_before_those_that_show_it(tagged, client, tiny_model):
    tagged.index(subject=tiny_model)
    show_a_dog(tagged, {2: 0.14, 3: 0.13, 4: 0.15})
    named, showing = client.get("/find?q=a dog in 2019").text.split("Other photos that show it")
    assert (tile_ids(named), tile_ids(showing)) == ([6, 1, 2], [3])
    assert "Also search" not in named


def test_the_box_cuts_long_text_and_keeps_its_album(tagged, client):
    page = client.get("/find?q=" + "dog+" * 99).text
    assert (tile_ids(page), "only its beginning" in page) == ([4, 6, 1, 2], True)
    assert client.get("/find?q=&album=Pets").location == "/browse?album=Pets"
    tagged.albums.add("Pets", [1])
    timeline = client.get("/browse?album=Pets").text
    assert 'name="album" value="Pets"' in timeline.partition('id="narrow"')[2].partition("Apply")[0]


def test_the_viewer_says_what_is_known_and_from_where(tagged, client):
    page = client.get("/photos/1").text
    for text in ("5 Jul 2019, 10:00", "From its EXIF data", "Lagos, Faro, Portugal", "&lt;b</a>"):
        assert text in page
    page = client.get("/photos/5").text
    assert "Photos from this year" in page
    assert "Jan" not in page


@pytest.mark.parametrize(
    ("address", "status"),
    [
        ('/find?q="<script>* NEAR(', 200),
        ("/find?q=" + "a" * 290 + " lisbon", 200),
        ("/find?q=+", 302),
        ("/find?q=,", 302),
        ("/browse?cursor=1900-01", 200),
        ("/browse?cursor=2019&order=name", 400),
        ("/browse?after=2019-13-01", 400),
        ("/search?photo=1&when=soon", 400),
    ],
)
def test_odd_requests(tagged, client, address, status):
    response = client.get(address)
    assert response.status_code == status
    assert "<script>*" not in response.text


def test_programs_get_the_same(tagged, client):
    listed = client.get("/api/photos?text=dog&place=portugal&before=2019-12-31").json["photos"]
    assert [(photo["id"], photo["keywords"][0]) for photo in listed] == [(1, "dog"), (2, "dog")]
    assert client.get("/api/months?place=lisbon").json == [
        {"name": "2021-01", "photos": 1},
        {"name": "2019-03", "photos": 2},
    ]
    assert client.get("/api/places").json[0] == {"name": "Lisbon, Portugal", "photos": 3}
