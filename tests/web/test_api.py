import inspect
import io
import json
import os
import re
import shutil
from dataclasses import asdict

import pytest

from cbir import Library
from cbir.search.options import OPTIONS
from cbir.web.api.search import PICTURE_PARAMETERS
from tests.manual import page, tabulated
from tests.methods import MEASURE_NAMES
from tests.web.checks import busy, found, ids_by_name


def as_json(record):
    return json.loads(json.dumps(asdict(record)))


def upload(path):
    return io.BytesIO(path.read_bytes()), path.name


def test_every_measure_answers_as_in_python(indexed, client):
    options = [
        {"by": by, "measure": name} for by in ("color", "pattern") for name in MEASURE_NAMES[by]
    ]
    options += [{}, {"by": "copy"}, {"measure": "mi", "joint": "parzen"}, {"epsilon": 0.3, "k": 3}]
    for chosen in options:
        response = client.get("/api/search", query_string={"photo": 1, **chosen})
        assert response.json == as_json(indexed.search(1, **chosen)), chosen


def test_every_way_of_asking(indexed, client, photos):
    def ids(response):
        return [match["id"] for match in response.json["matches"]]

    trip, first, second = photos / "trip", photos / "0.jpg", photos / "1.jpg"
    posted = client.post("/api/search?k=5", data={"image": upload(first), "by": "color"})
    assert posted.json == as_json(indexed.search(first, k=5, by="color"))
    form = {"image": upload(first), "unlike": upload(second), "like": "3,4"}
    assert ids(client.post("/api/search", data=form)) == found(
        indexed, first, like=[3, 4], unlike=[second]
    )
    assert ids(client.get("/api/search?photo=1&region=0,0,.5,.5&like=2&like=3")) == found(
        indexed, 1, region=(0, 0, 0.5, 0.5), like=[2, 3]
    )
    colors = {"colors": "#ff0000:60,#0000ff:40", "folder": str(trip), "after": "2000-01-01"}
    assert ids(client.post("/api/search", json=colors)) == found(indexed, **colors)
    assert len(found(indexed, **colors)) == 4
    assert ids(client.get("/api/search?photo=1&before=2000-01-01")) == []


@pytest.mark.parametrize(
    ("request_line", "status"),
    [
        ("GET /api/search", 400),
        ("POST /api/search", 400),
        ("GET /api/search?photo=abc", 400),
        ("GET /api/search?photo=99999999999999999999999", 400),
        ("GET /api/search?photo=1&photo=2", 400),
        ("GET /api/search?photo=999", 404),
        ("GET /api/search?image=/etc/hostname", 400),
        ("GET /api/search?photo=1&by=smell", 400),
        ("GET /api/search?photo=1&mesure=l1", 400),
        ("GET /api/search?photo=1&epsilon=nan", 400),
        ("GET /api/search?photo=1&folder=%00", 400),
        ("GET /api/photos?limit=0", 400),
        ("GET /api/photos?order=size", 400),
        ("GET /api/photos?cursor=%FF", 400),
        ("GET /api/photos?colour=red", 400),
        ("GET /api/photos/999", 404),
        ("GET /api/nothing", 404),
        ("GET /api/reindex", 405),
        ("POST /api/reindex?subject=maybe", 400),
        ("POST /api/folders/add", 400),
        ("POST /api/folders/add?folder=/no/such/folder", 404),
        ("POST /api/backup?file=copy.db", 400),
        ("POST /api/duplicates/dismiss?photos=1", 400),
        ("POST /api/duplicates/restore?verdict=7", 404),
        ("POST /api/duplicates/spares?kind=near", 400),
        ("GET /api/duplicates/spares", 409),
    ],
)
def test_a_bad_request_gets_a_sentence(indexed, client, request_line, status):
    method, path = request_line.split()
    response = client.open(path, method=method)
    assert response.status_code == status
    assert re.fullmatch(r".{15,}[.?]", response.json["error"])


@pytest.mark.parametrize(
    "options",
    [
        {"colors": ["red:60", "navy:40"]},
        {"colors": {"red": 60, "navy": 40}},
        {"photo": 1, "region": [0, 0.1, 0.5, 0.9]},
    ],
)
def test_lists_in_json_mean_what_they_do_in_python(indexed, client, options):
    others = {name: value for name, value in options.items() if name != "photo"}
    expected = indexed.search(options.get("photo"), **others)
    assert client.post("/api/search", json=options).json == as_json(expected)


def test_a_file_that_is_no_picture(client):
    response = client.post("/api/search", data={"image": (io.BytesIO(b"<html>"), "a.jpg")})
    assert response.status_code == 400
    assert "picture" in response.json["error"]


def test_a_crash_shows_no_details(library, client, monkeypatch):
    monkeypatch.setattr(library, "status", lambda: {}["secret"])
    for path in ("/api/status", "/admin"):
        response = client.get(path)
        assert response.status_code == 500
        assert "secret" not in response.text


def test_paging_through_the_photos(indexed, client):
    first = client.get("/api/photos?order=name&limit=8").json
    assert first == as_json(indexed.browse(order="name", limit=8))
    second = client.get("/api/photos", query_string={"order": "name", "cursor": first["next"]}).json
    assert len({photo["id"] for photo in first["photos"] + second["photos"]}) == 12
    assert client.get("/api/photos/1").json == as_json(indexed.photo(1))


def test_looking_after_folders(library, client, jobs, photos, tmp_path):
    def post(path, **parameters):
        response = client.post(f"/api/{path}", json={k: str(v) for k, v in parameters.items()})
        assert response.status_code in (200, 202), response.json
        jobs.wait()
        return client.get("/api/status").json

    (photos / "notes.jpg").write_text("not a picture")
    assert post("folders/add", folder=photos)["last_job"]["report"]["added"] == 12
    assert client.get("/api/skipped").json["skipped"][0][0] == str(photos / "notes.jpg")
    listed = client.get("/api/folders", query_string={"folder": photos}).json["folders"]
    assert [folder["photos"] for folder in listed] == [4]
    assert post("folders/exclude", folder=photos / "trip")["photos"] == 8
    assert post("folders/include", folder=photos / "trip")["photos"] == 12
    ids, moved = ids_by_name(library), photos.rename(tmp_path / "moved")
    assert post("reindex")["offline"] == 12
    assert post("folders/relocate", old=photos, new=moved)["offline"] == 0
    assert ids_by_name(library) == ids
    (moved / "0.jpg").unlink()
    assert post("reindex")["missing"] == 1
    assert post("forget", missing=True)["missing"] == 0
    assert post("train")["own_codebook"]
    assert post("folders/remove", folder=moved)["photos"] == 0


def test_progress_and_cancel(client, jobs):
    with busy(jobs):
        job = client.get("/api/status").json["job"]
        assert (job["stage"], job["done"], job["total"]) == ("Reading photos", 3, 10)
        assert job["rate"] > 0 < job["seconds_left"]
        assert client.post("/api/reindex").json["job"]["state"] == "waiting"
        client.post("/api/cancel")
        jobs.wait()
    status = client.get("/api/status").json
    assert (status["job"], status["last_job"]["state"]) == (None, "cancelled")


def test_a_backup_is_a_whole_library_and_leaves_nothing_behind(indexed, client, tmp_path):
    with client.post("/api/backup") as response:
        (tmp_path / "copy.db").write_bytes(response.data)
    with Library(tmp_path / "copy.db") as copy:
        assert copy.search(1) == indexed.search(1)
    assert not [path for path in indexed.path.parent.iterdir() if path.is_dir()]


@pytest.fixture
def doubled(library, client, jobs, photos):
    """A library in which 0.jpg has one copy, found and checked."""
    shutil.copy(photos / "0.jpg", photos / "trip" / "0 copy.jpg")
    library.index(photos)
    client.post(
        "/api/duplicates/prefer", json={"folder": str(photos), "over": str(photos / "trip")}
    )
    client.post("/api/duplicates/find")
    client.post("/api/duplicates/spares")
    jobs.wait()
    return client.get("/api/duplicates").json["groups"]


def test_a_checked_list_lapses_when_its_folder_is_excluded(doubled, library, client, photos):
    library.exclude(photos / "trip")
    assert client.get("/api/duplicates/spares").status_code == 409


def test_export_reuses_a_check_that_still_holds(doubled, client, jobs):
    checked = jobs.last
    for form, is_reused in [({}, True), ({"again": "true"}, False)]:
        client.post("/duplicates/export", data=form)
        jobs.wait()
        assert (jobs.last is checked) == is_reused


def test_duplicates_and_their_export(doubled, library, client):
    assert doubled == [as_json(group) for group in library.duplicates.groups()]
    ((_, spare),) = [group["photos"] for group in doubled]
    assert client.get("/api/duplicates/spares").json["spares"][0]["path"] == spare["path"]
    assert client.get("/api/duplicates/spares?format=paths").text.splitlines() == [spare["path"]]
    assert spare["path"] in client.get("/api/duplicates/spares?format=csv").text


def test_a_dismissal_withdraws_the_export_and_can_be_undone(doubled, client):
    ids = [photo["id"] for photo in doubled[0]["photos"]]
    verdict = client.post("/api/duplicates/dismiss", json={"photos": ids}).json["verdict"]
    assert client.get("/api/duplicates").json["groups"] == []
    assert client.get("/api/duplicates/spares").status_code == 409
    assert client.get("/api/duplicates/dismissed").json["dismissed"][0]["verdict"] == verdict
    client.post("/api/duplicates/restore", data={"verdict": verdict})
    assert client.get("/api/duplicates").json["groups"] == doubled


def test_no_list_is_handed_out_once_its_keeper_is_gone(doubled, client):
    os.remove(doubled[0]["photos"][0]["path"])
    response = client.get("/api/duplicates/spares?format=paths")
    assert response.status_code == 409
    assert "changed" in response.json["error"]


def test_the_reference_has_every_route_and_parameter(app):
    text = page("http.md")
    for rule in app.url_map.iter_rules():
        if not rule.endpoint.startswith(("api.", "pictures.")) or rule.endpoint.endswith("upload"):
            continue
        signature = inspect.signature(app.view_functions[rule.endpoint])
        for method in rule.methods - {"HEAD", "OPTIONS"}:
            route = f"`{method} {re.sub('<.*>', 'ID', rule.rule)}`"
            rows = [line for line in text.splitlines() if line.startswith(f"| {route}")]
            assert rows, route
            for name in signature.parameters.keys() - rule.arguments:
                mention = "(searching.md#filters)" if name == "filters" else f"`{name}`"
                assert mention in rows[0], (route, name)
    assert {"photo", *PICTURE_PARAMETERS} <= tabulated("http.md")
    assert set(OPTIONS) <= tabulated("searching.md")
