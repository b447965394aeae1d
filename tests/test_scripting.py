"""What scripts and notebooks rely on."""

import base64
import io
import json
import os
import pickle
import re
import sys
from dataclasses import asdict

import numpy as np
import pytest

from cbir import Library
from cbir.cli import main
from cbir.errors import BadPicture
from tests.pictures import save, scene
from tests.scans import posix_only
from tests.test_cli import cbir  # noqa: F401

pytestmark = pytest.mark.usefixtures("_no_workers")


def test_a_result_is_a_sequence_of_matches_with_their_sizes(indexed):
    result = indexed.search(1, k=5)
    assert (len(result), list(result), result[0], result[1:3]) == (
        5,
        result.matches,
        result.matches[0],
        result.matches[1:3],
    )
    for match in result:
        assert (match.width, match.height, match.size) == (320, 240, os.path.getsize(match.path))
    assert not indexed.search(1, by="copy")
    assert json.loads(json.dumps(asdict(result)))["matches"][0]["size"] == result[0].size


@posix_only
def test_a_notebook_shows_thumbnails_even_once_the_library_is_closed(indexed, photos):
    save(scene(20), photos / '<b x="">.jpg')
    indexed.index()
    with Library(indexed.path) as library:
        result = library.search(1)
    html = pickle.loads(pickle.dumps(result))._repr_html_()
    shown = [base64.b64decode(text) for text in re.findall('base64,([^"]*)', html)]
    assert shown == [indexed.thumbnail(match.id) for match in result]
    assert ("&lt;b x=&quot;" in html, "<b x" in html) == (True, False)


def test_a_match_or_a_photo_is_a_query(indexed, photos, tmp_path):
    result = indexed.search(1, k=2)
    first, second = result
    assert indexed.search(first) == indexed.search(indexed.photo(first.id))
    assert indexed.search(first) == indexed.search(first.id)
    assert indexed.search(like=result) == indexed.search(like=[first.id, second.id])
    with Library(tmp_path / "other.db") as other:  # where its id is another photo's
        other.index(photos / "trip")
        (match,) = indexed.search(photos / "1.jpg", k=1)
        assert other.search(match) == other.search(match.path)


def test_an_array_is_a_query(indexed):
    picture = scene(3)
    pixels, expected = np.asarray(picture), indexed.search(picture)
    flipped = np.ascontiguousarray(pixels[:, :, ::-1])[:, :, ::-1]
    with_alpha = np.asarray(picture.convert("RGBA"))
    deep = pixels.astype(np.uint16) * 257
    scaled = [pixels / 255, pixels * 1.0, pixels.astype(int), deep]
    for array in (pixels, *scaled, flipped, with_alpha):
        assert indexed.search(array) == expected
    gray = picture.convert("L")
    assert indexed.search(like=[np.asarray(gray)[:, :, None]]) == indexed.search(gray)
    for wrong in (pixels.transpose(2, 0, 1), pixels[0, 0], pixels[:0], pixels - 9.0e3, pixels * 1j):
        with pytest.raises(BadPicture, match="is no picture"):
            indexed.search(wrong)
    with pytest.raises(BadPicture, match="is no picture"):
        indexed.search(np.full((9, 9), np.nan))


def test_a_picture_on_stdin(cbir, indexed, photos, monkeypatch):  # noqa: F811
    def piped(data, *arguments):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(data)))
        return cbir("search", *arguments)

    query = photos / "3.jpg"
    assert piped(query.read_bytes(), "-") == cbir("search", query)
    assert piped(query.read_bytes(), "--like", "-") == cbir("search", query)
    assert piped(b"", "-") == (2, "", "cbir: Nothing is piped in. Try: cbir search - < photo.jpg\n")
    assert piped(query.read_bytes(), "-", "--unlike", "-")[0] == 2


@pytest.mark.skipif(sys.platform != "linux", reason="needs names that are not UTF-8")
def test_paths_come_byte_for_byte(indexed, photos, capsysbinary):
    def output(*flags):
        assert main(["search", "--db", str(indexed.path), "--photo", "1", *flags]) == 0
        return capsysbinary.readouterr()

    for seed, name in enumerate(["a\nb.jpg", "\udcff.jpg"], 20):
        save(scene(seed), photos / name)
    indexed.index()
    paths = [os.fsencode(match.path) for match in indexed.search(1)]
    assert output("-0").out == output("--paths", "-0").out == b"\0".join([*paths, b""])
    out, err = output("--paths")
    assert out.splitlines() == [path for path in paths if b"\n" not in path]
    assert b"-0" in err
    assert output("--measure", "mi", "--max-distance", "-0.01", "-0").out  # still a number
