"""Albums over HTTP, and "Show in file manager"."""

import io
import json
import os
import sys
import zipfile

import pytest

from cbir.web import file_manager
from tests.pictures import save, scene
from tests.web.checks import found, tile_ids

NAME = '<i>"Ö"/ & co'


def test_the_api_does_what_python_does(indexed, client, photos):
    def post(action, **parameters):
        return client.post(f"/api/albums/{action}", json={"album": "Book"} | parameters)

    def get(route, **parameters):
        return client.get(route, query_string={"album": NAME} | parameters)

    assert post("add", photos=[3, 1, 2, 4]).json["photos"] == 4
    post("remove", photos=[4])
    post("sort", by="name")
    post("move", photos=[3], before=2)
    assert post("current").json["current"]
    assert (post("sort", by="x").status_code, post("add", photos=[99]).status_code) == (400, 404)
    post("rename", new_name=NAME)
    assert [album["name"] for album in client.get("/api/albums").json["albums"]] == [NAME]
    assert [entry["id"] for entry in get("/api/albums/entries").json["entries"]] == [1, 3, 2]
    assert get("/api/albums/paths").text.split() == [str(photos / f"{n}.jpg") for n in (0, 2, 1)]
    assert {photo["id"] for photo in get("/api/photos").json["photos"]} == {1, 2, 3}
    assert get("/api/search", photo=5).json["compared"] == 3
    assert len(client.get("/api/search", query_string={"like_album": NAME}).json["matches"]) == 9

    download = get("/api/albums/zip")
    assert (download.is_streamed, download.content_length) == (True, None)
    assert "%C3%96__%20&%20co.zip" in download.headers["Content-Disposition"]
    assert zipfile.ZipFile(io.BytesIO(download.data)).namelist() == ["0.jpg", "2.jpg", "1.jpg"]
    post("delete", album=NAME)
    assert get("/api/albums/zip").status_code == 404


def test_the_pages_show_an_album_and_search_within_it(indexed, client, photos):
    assert "Albums" not in client.get("/").text
    indexed.albums.add(NAME, [10, 2, 3])
    indexed.albums.make_current(NAME)
    for address, ids in [
        ("/albums/show?", [10, 2, 3]),
        ("/browse?order=name&", [2, 3, 10]),
        ("/find?q=trip&", [10]),
        ("/search?photo=1&", found(indexed, 1, album=NAME)),
    ]:
        html = client.get(address + "album=%3Ci%3E%22%C3%96%22/%20%26%20co").text
        assert (tile_ids(html), "<i>" in html, "Albums" in html) == (ids, False, True), address
    similar = client.get("/albums/similar", query_string={"album": NAME}, follow_redirects=True)
    assert tile_ids(similar.text) == found(indexed, like_album=NAME)
    indexed.remove_folder(photos)
    assert client.get("/albums/show", query_string={"album": NAME}).text.count(">Missing<") == 3
    assert "3 missing" in client.get("/albums").text


def test_a_tick_works_without_scripts(indexed, client):
    for expected in ([4], []):
        sent = {"album": "Selection", "photo": 4}
        answer = client.post("/albums/ticks", data=sent, headers={"Referer": "http://localhost/x"})
        assert answer.location == "http://localhost/x#photo-4"
        assert indexed.albums.ids("Selection") == expected


@pytest.fixture
def opened(tmp_path, monkeypatch):
    """Stands in for the desktop's programs, of which the first fails. Gives their arguments."""
    log, folder = tmp_path / "opened", tmp_path / "bin"
    folder.mkdir()
    for name, status in (("dbus-send", 1), ("xdg-open", 0)):
        (folder / name).write_text(
            f"#!{sys.executable}\nimport json, sys\n"
            f"print(json.dumps(sys.argv[1:]), file=open({str(log)!r}, 'a'))\nsys.exit({status})"
        )
        (folder / name).chmod(0o755)
    log.touch()
    monkeypatch.setenv("PATH", str(folder))
    monkeypatch.setenv("DISPLAY", ":stand-in")
    return lambda: [json.loads(line) for line in log.read_text().splitlines()]


linux_only = pytest.mark.skipif(sys.platform != "linux", reason="stands in for Linux's programs")


@linux_only
def test_a_file_name_stays_text_in_the_command(library, client, tmp_path, opened):
    path = save(scene(1), tmp_path / "$(id); 'a'" / "-b,c.jpg")
    library.index(path.parent)
    assert "Show in file manager" in client.get("/photos/1").text
    assert client.post("/photos/1/reveal").status_code == 204
    by_bus, by_folder = opened()
    assert by_bus[-2].endswith("/%24%28id%29%3B%20%27a%27/-b%2Cc.jpg")
    assert by_folder == [str(path.parent)]
    assert file_manager.commands(os.fspath(path), "darwin") == [["open", "-R", str(path)]]
    assert file_manager.commands("C:\\a,b&.jpg", "win32") == ['explorer.exe /select,"C:\\a,b&.jpg"']


@linux_only
def test_the_file_manager_is_only_for_its_own_screen(indexed, make_app, opened, monkeypatch):
    client = make_app(indexed, password="a long password").test_client()

    def is_offered(**environ):
        options = {"auth": ("", "a long password"), "environ_overrides": environ}
        offered = "Show in file manager" in client.get("/photos/1", **options).text
        assert client.post("/photos/1/reveal", **options).status_code == (204 if offered else 403)
        return offered

    assert not is_offered(REMOTE_ADDR="192.0.2.7")
    assert not is_offered(HTTP_X_FORWARDED_FOR="192.0.2.7")
    assert not is_offered(HTTP_HOST="nas.test")
    assert opened() == []
    assert is_offered()
    monkeypatch.delenv("DISPLAY")
    monkeypatch.delenv("WAYLAND_DISPLAY", raising=False)
    assert not is_offered()
