"""Files that cannot be indexed are listed, and tried again when that may help."""

import errno
import os
import sys
from pathlib import Path

import pytest

from cbir import images
from cbir.errors import BadPicture, CannotReadNow
from cbir.workers import Workers
from tests.pictures import save, scene
from tests.scans import counts, posix_only

pytestmark = pytest.mark.changes_photos


@pytest.mark.usefixtures("_no_workers")
def test_a_file_that_lacks_its_decoder_is_tried_again(library, tmp_path, monkeypatch):
    (tmp_path / "folder").mkdir()
    (tmp_path / "folder" / "a.jxl").write_bytes(b"\xff\x0a" + bytes(99))
    monkeypatch.setitem(sys.modules, "cbir.images.jxl", None)
    assert "cannot be loaded" in library.index(tmp_path / "folder").skipped[0].reason
    monkeypatch.setattr(images, "decode", lambda data: images.from_pillow(scene(1)))
    assert counts(library.index()) == {"added": 1}


@pytest.mark.usefixtures("_no_workers")
def test_a_bad_file_is_listed_and_tried_again_only_when_it_changes(indexed, photos, decoded):
    (photos / "bad.jpg").write_text("no picture")
    (photos / "0.jpg").write_bytes(b"")
    assert counts(indexed.index()) == {"unchanged": 11, "missing": 1, "skipped": 2}
    assert [Path(path).name for path, _ in indexed.index().skipped] == ["0.jpg", "bad.jpg"]
    assert len(decoded) == 2
    save(scene(20), photos / "bad.jpg")
    (photos / "0.jpg").unlink()
    assert counts(indexed.index()) == {"unchanged": 11, "added": 1}


@pytest.mark.usefixtures("_no_workers")
def test_a_read_error_loses_nothing_and_is_tried_at_every_scan(indexed, photos, monkeypatch):
    def fail(*_):
        raise OSError(errno.EIO, "Input/output error")

    save(scene(20), photos / "0.jpg")
    with monkeypatch.context() as failing:
        failing.setattr(Workers, "call", fail)
        assert counts(indexed.index()) == {"unchanged": 11, "skipped": 1}
    assert indexed.status().photos == 12
    assert counts(indexed.index()) == {"unchanged": 11, "changed": 1}


def test_a_file_that_crashes_its_decoder_is_skipped_for_good(library, photos, monkeypatch):
    crashes, call = [], Workers.call

    def crash_on_one(self, function, path, *rest):
        if path.endswith("3.jpg"):
            crashes.append(path)
            return call(self, os._exit, 1)
        return call(self, function, path, *rest)

    monkeypatch.setattr(Workers, "call", crash_on_one)
    assert counts(library.index(photos)) == {"added": 11, "skipped": 1}
    assert "crashed" in library.index().skipped[0].reason
    assert len(crashes) == 2


@posix_only
@pytest.mark.usefixtures("_no_workers")
def test_a_bad_file_that_is_mended_with_its_size_and_time_is_read(indexed, photos):
    file = save(scene(20), photos / "late.jpg")
    whole = file.read_bytes()
    for contents, expected in ((bytes(len(whole)), "skipped"), (whole, "added")):
        file.write_bytes(contents)
        os.utime(file, (1e9, 1e9))
        assert counts(indexed.index()) == {"unchanged": 12, expected: 1}


@pytest.mark.usefixtures("_no_workers")
@pytest.mark.parametrize("cause", [BadPicture, CannotReadNow])
def test_a_skip_lasts_only_as_long_as_its_cause(library, tmp_path, monkeypatch, cause):
    def fail(*_):
        raise cause("Not this time.")

    folder = save(scene(0), tmp_path / "folder" / "a.jpg").parent
    with monkeypatch.context() as failing:
        failing.setattr(images, "decode", fail)
        assert counts(library.index(folder)) == {"skipped": 1}
    if cause is BadPicture:
        assert counts(library.index()) == {"skipped": 1}
        monkeypatch.setattr(images, "reader_version", lambda: "newer")
    assert counts(library.index()) == {"added": 1}
