"""What the pages hold, without a browser."""

import dataclasses
import html
import os
import re
import sys
from urllib.parse import quote

import pytest
from PIL import Image

from cbir.assets import ASSETS
from cbir.methods import METHODS
from cbir.web.presenters import picker, tiles, tree
from cbir.web.views import search
from tests.methods import MEASURE_NAMES
from tests.pictures import save, scene
from tests.web.checks import busy, found, ids_by_name, tile_ids

SCRIPT = "<img src=x onerror=alert(1)>"


def links(page, pattern):
    return [html.unescape(url) for url in re.findall(f'(?:href|src)="({pattern}[^"]*)"', page)]


def test_every_method_and_measure_has_words_and_a_page(indexed, client):
    for by in ("color", "pattern"):
        for measure in MEASURE_NAMES[by]:
            page = client.get(f"/search?photo=1&by={by}&measure={measure}").text
            assert tile_ids(page) == found(indexed, 1, by=by, measure=measure)
            assert (
                f'<option value="{measure}" selected>{METHODS[by].measure(measure).label}' in page
            )
            assert "Compared 12 of 12 photos" in page


@pytest.mark.parametrize(
    ("path", "status"),
    [
        ("/search?photo=1&by=smell", 400),
        ("/search?photo=1&region=1,2", 400),
        ("/search?photo=1&epsilon=-1", 400),
        ("/search?photo=1&epsilon=nan", 400),
        ("/search?photo=1&after=soon", 400),
        ("/search?photo=1&like=x", 400),
        ("/search?photo=1&_scheme=javascript", 400),
        ("/search?photo=1&colors=red", 400),
        ("/search?colors=mauvish", 400),
        ("/search?photo=999", 404),
        ("/search?upload=gone", 404),
        ("/why?colors=red&match=1", 400),
        ("/why?photo=1", 404),
        ("/browse?order=size", 400),
        ("/admin/choose?folder=/no/such/folder", 404),
        ("/photos/99999999999999999999", 404),
        pytest.param("/photos/" + "9" * 5000, 404, id="thousands of digits"),
    ],
)
def test_a_bad_address_gets_a_page_that_says_why(indexed, client, path, status):
    response = client.get(path)
    assert response.status_code == status
    assert re.search(r'role="alert">[^<]{15,}\.', response.text)


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such names")
def test_odd_names_stay_text_and_still_work(library, client, jobs, tmp_path):
    root = tmp_path / os.fsdecode(b'caf\xe9 "100%" a_b\n&\'')
    exif = Image.Exif()
    exif[0x0110] = SCRIPT  # the camera's model
    name = os.fsdecode(b"\xff\r\n") + f"写真{SCRIPT}.jpg"
    path = save(scene(0), root / SCRIPT / name, exif=exif)
    save(scene(1), root / "plain.jpg")
    (root / f"bad{name}").write_text("no picture")

    def submit(page, action):
        form = re.search(f'action="{action}".*?</form>', page, re.DOTALL)[0]
        fields = re.findall('name="(.*?)" value="(.*?)"', form)
        client.post(action, data={name: html.unescape(value) for name, value in fields})
        jobs.wait()

    listing = client.get("/admin/choose", query_string={"folder": tmp_path}).text
    submit(client.get(links(listing, r"/admin/choose\?[^\"]*caf")[0]).text, "/admin/add")
    id = ids_by_name(library)[name]
    for address in ("/", "/browse", "/admin", f"/photos/{id}", f"/search?photo={id}"):
        response = client.get(address)
        assert response.status_code == 200
        assert SCRIPT not in response.text
    (folder,) = links(client.get(f"/photos/{id}").text, r"/browse\?folder")
    assert tile_ids(client.get(folder).text) == [id]
    listed = client.get(f"/api/photos?folder={quote(os.fsencode(path.parent))}").json
    assert [photo["path"] for photo in listed["photos"]] == [str(path)]
    with client.get(f"/photos/{id}/original") as response:
        assert response.data == path.read_bytes()
        assert response.headers["Content-Disposition"].isascii()
    submit(client.get("/admin").text, "/admin/remove")
    assert library.status().folders == []


def test_a_changed_photo_gets_a_new_thumbnail_address(indexed, client, photos):
    def thumbnail():
        (address,) = links(client.get("/browse?name=7.jpg").text, r"/photos/\d+/thumbnail")
        response = client.get(address)
        assert response.headers["Cache-Control"] == "private, max-age=31536000, immutable"
        return address, response.data

    before = thumbnail()
    save(scene(70), photos / "7.jpg")
    indexed.index()
    assert all(old != new for old, new in zip(before, thumbnail(), strict=True))


def test_pages_of_results_join_up(indexed, client, monkeypatch):
    monkeypatch.setattr(search, "PAGE", 5)
    addresses, shown = ["/search?photo=1"], []
    while addresses:
        page = client.get(addresses[0]).text
        shown += tile_ids(page)
        addresses = links(page, r"/search\?[^\"]*offset")
    assert shown == found(indexed, 1)


def test_a_raw_file_and_its_jpeg_are_one_tile(indexed):
    def photo(path, format):
        return dataclasses.replace(indexed.photo(1), path=path, format=format)

    raw, jpeg = photo("/a/1.CR2", "RAW"), photo("/a/1.jpg", "JPEG")
    others = [photo("/b/1.jpg", "JPEG"), photo("/b/1.png", "PNG"), photo("/a/2.CR2", "RAW")]
    expected = [tiles.Tile(jpeg, raw), *map(tiles.Tile, others)]
    assert tiles.tiles([raw, *others, jpeg]) == tiles.tiles([jpeg, *others, raw]) == expected


def test_every_shape_has_its_style():
    styles = (ASSETS / "static" / "css" / "shapes.css").read_text()
    assert re.findall(r"shape-(\d+) \{ --shape: ([\d.]+)", styles) == [
        (str(shape), f"{shape / 100:g}") for shape in tiles.SHAPES
    ]


def test_the_tree_shows_all_subfolders_only_of_the_chosen_one(library, tmp_path, monkeypatch):
    monkeypatch.setattr(tree, "AT_A_GLANCE", 2)
    root = tmp_path / "years"
    for year in range(4):
        save(scene(year), root / str(year) / "photo.jpg")
    library.index(root)
    for chosen, shown in [(None, "01"), (str(root / "3"), "013"), (str(root), "0123")]:
        (branch,) = tree.branches(library, chosen)
        assert "".join(child.folder.path[-1] for child in branch.children) == shown
        assert branch.hidden == 4 - len(shown)


def test_the_picker_offers_windows_drives(monkeypatch):
    monkeypatch.setattr(picker.sys, "platform", "win32")
    monkeypatch.setattr(picker.os.path, "isdir", lambda path: path in ("C:\\", "E:\\"))
    assert picker.starting_points() == {"C:": "C:\\", "E:": "E:\\"}


def test_results_say_when_they_are_partial(indexed, client, jobs, monkeypatch):
    assert "so far" not in client.get("/search?photo=1").text
    with busy(jobs):
        assert "what is in so far" in client.get("/search?photo=1").text
    partial = dataclasses.replace(indexed.search(1), pending=5)
    monkeypatch.setattr(indexed, "search", lambda *_, **__: partial)
    assert "has covered 7 of 12 photos" in client.get("/search?photo=1").text


def test_a_search_waits_for_the_first_photos(library, client, jobs):
    assert "No photos yet" in client.get("/search?colors=red").text
    with busy(jobs):
        assert "data-live" in client.get("/search?colors=red").text


def test_a_job_that_ends_during_a_request_still_counts_as_running(
    library, client, jobs, monkeypatch
):
    """Or a live page would stop refreshing with the counts from before the end."""
    status = library.status()

    def status_then_end():
        jobs.cancel()
        jobs.wait()
        return status

    monkeypatch.setattr(library, "status", status_then_end)
    with busy(jobs):
        assert "data-busy" in client.get("/admin").text


def test_admin_turns_same_subject_on(library, client, jobs, monkeypatch):
    calls = []
    monkeypatch.setattr(library, "index", lambda subject, progress: calls.append(subject))
    client.post("/admin/reindex", data={"subject": "true"})
    jobs.wait()
    assert calls == [True]


def test_no_template_has_inline_script_or_style():
    for path in (ASSETS / "templates").rglob("*.html"):
        if path.parent.name != "reports":  # files of their own, never served
            text = path.read_text(encoding="utf-8")
            assert not re.search(r'<style|\s(style|on[a-z]+)="[^"]|<script(?![^>]*src=)', text), (
                path
            )


def test_the_best_version_is_labelled_and_no_copies_claims_no_proof(library, client, photos):
    save(scene(3).reduce(2), photos / "small.jpg")
    library.index(photos)
    ids = {photo.name: photo.id for photo in library.browse().photos}

    def page(name):
        return client.get(f"/search?by=copy&photo={ids[name]}").text

    assert all(words in page("small.jpg") for words in ("Best version", "320 × 240"))
    assert "Best version" not in page("3.jpg")
    assert "searched with is the best version" in page("3.jpg")
    assert page("4.jpg").count("That is no proof") == 1


def test_copies_are_listed_with_their_paths(indexed, client, photos):
    with (photos / "trip" / "8.jpg").open("rb") as file:
        page = client.post("/search?by=copy", data={"image": file}, follow_redirects=True).text
    assert str(photos / "trip" / "8.jpg") in page.replace("<wbr>", "").partition("Where it is")[2]
