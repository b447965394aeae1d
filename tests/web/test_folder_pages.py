"""The pages and routes for folders say what is on disk."""

import html
import shutil

import pytest

from cbir.errors import Cancelled
from cbir.jobs import Progress
from tests.pictures import save, scene
from tests.scans import After, unplug
from tests.web.checks import busy

pytestmark = pytest.mark.changes_photos


def text(response):
    return html.unescape(response.text)


def post(client, action, **fields):
    form = {name: str(value) for name, value in fields.items()}
    return client.post(f"/admin/{action}", data=form, follow_redirects=True)


def picker(client, folder, to="add"):
    return client.get("/admin/choose", query_string={"to": to, "folder": str(folder)})


@pytest.fixture
def moved(indexed, photos, tmp_path):
    new = shutil.copytree(photos, tmp_path / "drive" / "pictures")
    unplug(photos)
    return new


def test_adding_a_moved_folder_offers_to_relocate_it(indexed, client, jobs, photos, moved):
    save(scene(20), moved.parent / "beside.jpg")
    assert "Has “photos” moved?" in text(post(client, "add", folder=moved.parent))
    post(client, "relocate", old=photos, new=moved, add=moved.parent)
    jobs.wait()
    assert (indexed.status().photos, indexed.status().offline) == (13, 0)


def test_a_program_is_told_of_a_moved_folder(indexed, client, photos, moved):
    folder = {"folder": str(moved)}
    move = client.get("/api/folders/move", query_string=folder).json["move"]
    assert move == {"old": str(photos), "new": str(moved), "copied": True}
    assert "Relocate" in client.post("/api/folders/add", json=folder).json["error"]
    assert client.post("/api/folders/add", json=folder | {"separate": True}).status_code == 202


def test_a_wrong_relocation_returns_to_the_picker(client, photos, moved):
    response = post(client, "relocate", old=photos, new=moved.parent)
    assert response.status_code == 400
    assert f"They are in {moved}" in text(response)
    assert "Use this folder" in response.text


def test_removing_a_nested_folder_says_that_its_photos_stay(indexed, client, photos):
    indexed.add_folder(photos / "trip")
    page = text(post(client, "remove", folder=photos / "trip"))
    assert "keeps 4 photos" in page
    assert "Removed" not in page


def test_an_emptied_folder_is_called_empty_and_can_be_forgotten_alone(
    indexed, client, photos, tmp_path
):
    indexed.index(other := save(scene(20), tmp_path / "other" / "a.jpg").parent)
    (other / "a.jpg").unlink()
    unplug(photos)
    indexed.index()
    page = client.get("/admin").text
    assert "The folder is empty" in page
    assert "cannot be read" not in page
    assert page.count("Forget its offline photos") == 2
    assert "Forgot 1 photo." in post(client, "forget", offline=True, folder=other).text
    rest = {"offline": True, "folder": str(photos / "trip")}
    assert client.post("/api/forget", json=rest).json == {"forgotten": 4}


@pytest.mark.usefixtures("_small_batches")
def test_the_first_page_says_that_photos_are_left(library, client, jobs, photos):
    with pytest.raises(Cancelled):
        library.index(photos, progress=After("Reading", Progress.cancel))
    assert "11 photos in “photos” are not read yet" in text(client.get("/"))
    away = unplug(photos)
    post(client, "reindex")
    jobs.wait()
    assert "Indexing is incomplete" in client.get("/admin").text
    assert "Plug in its drive" in client.get("/").text
    away.rename(photos)
    library.index()
    assert "not read yet" not in client.get("/").text


def test_the_picker_cleans_a_pasted_path_and_keeps_a_mistyped_one(client, photos):
    for pasted in (f' "{photos}" ', f"'{photos}'", f"{photos} "):
        assert "1 subfolder and 8 pictures" in picker(client, pasted).text
    assert f'value="{photos}x"' in text(picker(client, f"{photos}x"))


def test_the_picker_offers_to_exclude_only_what_can_be(indexed, client, photos):
    def offered(folder):
        return "Exclude this folder" in picker(client, folder, "exclude").text

    assert [offered(path) for path in (photos.parent, photos, photos / "trip")] == [0, 0, 1]
    indexed.exclude(photos / "trip")
    assert not offered(photos / "trip")


def test_a_page_stops_counting_while_the_server_is_silent(indexed, jobs, browser, url):
    from playwright.sync_api import expect

    with busy(jobs), browser.new_context() as context:
        page = context.new_page()
        page.goto(f"{url}/admin")
        context.set_offline(True)
        expect(page.locator("#job")).to_contain_text("does not answer")
        expect(page.locator("#activity")).to_be_empty()
        context.set_offline(False)
        expect(page.locator("#job")).to_contain_text("3 of 10")
