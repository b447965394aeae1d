"""The real command in a process of its own, with what differs most between systems."""

import errno
import json
import os
import shutil
import subprocess
import sys
import zipfile
from http.cookiejar import CookieJar
from io import BytesIO
from pathlib import Path
from urllib.request import HTTPCookieProcessor, ProxyHandler, build_opener

import pytest
from PIL import Image

from cbir import Library
from cbir.paths import folder_key, from_key, plain_form
from cbir.web.auth import accounts
from tests.images.files import OPTIONS, PHOTO, dng, encoded, likeness
from tests.pictures import save, scene
from tests.web.test_server import fetch, process
from tests.wine import ON_WINE

# `make test-install` names one that has nothing but cbir and what pip chose for it.
PYTHON = os.environ.get("CBIR_TESTED_PYTHON", sys.executable)


@pytest.fixture
def cbir(tmp_path):
    def run(*arguments, stdin=b""):
        command = [PYTHON, "-m", "cbir", *arguments]
        done = subprocess.run(command, input=stdin, capture_output=True, cwd=tmp_path)
        assert done.returncode == 0, done.stderr.decode()
        return done.stdout

    return run


@pytest.mark.parametrize("formats", [OPTIONS.keys() - {"JXL"}, {"JXL"}], ids=["most", "JXL"])
def test_every_format_is_indexed_and_found(cbir, tmp_path, formats):
    files = {f"a.{format.lower()}": encoded(PHOTO, format) for format in formats}
    files["a.dng"] = dng(PHOTO)
    folder = tmp_path / "formats"
    folder.mkdir()
    for name, data in files.items():
        (folder / name).write_bytes(data)
    cbir("index", folder)
    found = json.loads(cbir("search", folder / "a.dng", "--json"))["matches"]
    assert {Path(match["path"]).name for match in found} == set(files)
    with Library(tmp_path / "default.db") as library:
        for match in found:
            thumbnail = Image.open(BytesIO(library.thumbnail(match["id"])))
            assert likeness(thumbnail) > 0.95, match["path"]


def test_pipes_carry_pictures_and_names_unchanged(cbir, tmp_path):
    names = ["写真 \N{CAMERA}.png", "café & 50%.png"]
    files = [save(scene(seed), tmp_path / "Été" / name) for seed, name in enumerate(names)]
    cbir("index", "Été")
    picture = files[0].read_bytes()  # a PNG begins with bytes that text mode would change
    for flag, end in (("-0", "\0"), ("--paths", "\n")):
        listed = cbir("search", "-", flag, stdin=picture)
        assert listed.decode() == "".join(f"{file}{end}" for file in files)


@pytest.fixture
def _windows_limits(monkeypatch):
    """Wine 8 finds a long path that lacks its prefix, and cannot resolve one that has it."""

    def limited(function):
        def call(path, **options):
            if len(str(path)) > 259 and str(path) == plain_form(str(path)):
                raise FileNotFoundError(errno.ENOENT, "The path is too long", path)
            return function(path, **options)

        return call

    if ON_WINE:
        monkeypatch.setattr(os.path, "realpath", lambda path, **_: os.path.abspath(path))
        for name in ("stat", "scandir", "listdir"):
            monkeypatch.setattr(os, name, limited(getattr(os, name)))


@pytest.mark.usefixtures("_windows_limits", "_no_workers")
def test_paths_of_over_259_characters_work_throughout(library, tmp_path):
    top = tmp_path / "photos"
    deep = Path(from_key(folder_key(top.joinpath(*["a long name " * 5 + "x"] * 5))))
    original = save(scene(0), deep / "a.jpg")
    shutil.copy2(original, top / "copy.jpg")
    assert library.index(top).added == 2
    assert library.index().unchanged == 2
    library.duplicates.find()
    library.duplicates.keep(top / "copy.jpg")
    assert [one.path for one in library.duplicates.spares().spares] == [str(original)]
    assert len(library.check(deep).identical) == 1
    # People type such a path without the prefix that Windows needs.
    typed = plain_form(str(original))
    assert library.search(typed, by="color") == library.search(original, by="color")
    library.albums.add("Deep", [typed])
    library.albums.zip("Deep", tmp_path / "deep.zip")
    library.exclude(plain_form(str(deep)))
    assert library.status().photos == 1
    with zipfile.ZipFile(tmp_path / "deep.zip") as zipped:
        assert zipped.read("a.jpg") == original.read_bytes()


@pytest.mark.skipif(accounts.can_tell(), reason="this system tells who connects, and needs no key")
def test_the_printed_link_signs_a_browser_in():
    with process("-m", "cbir", "serve", "--port", "0", "--no-browser") as server:
        (link,) = (word for word in server.stdout.readline().split() if "?key=" in word)
        status = link.partition("?")[0].rstrip("/") + "/api/status"
        assert fetch(status)[0] == 401
        browser = build_opener(ProxyHandler({}), HTTPCookieProcessor(CookieJar()))
        for address in (link, status):
            with browser.open(address, timeout=60) as answer:
                assert answer.status == 200
