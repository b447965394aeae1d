"""People delete what the export lists, so each file is looked at again before it is named."""

import csv
import io
import os
import shutil
import subprocess
from types import SimpleNamespace

import pytest

from cbir.duplicates import Spare, Spares, export, identity
from cbir.errors import Unavailable
from tests.duplicates.checks import found, posix_only, spares, withheld

pytestmark = pytest.mark.usefixtures("_no_workers")


@pytest.mark.parametrize(
    ("platform", "inode", "changed", "one_file"),
    [
        ("linux", 8, 10**18 + 99, True),
        ("linux", 7, 10**18 + 10**9, False),
        ("win32", 7, 10**18, True),
        ("win32", 8, 10**18, False),  # Robocopy keeps the creation time
    ],
)
def test_one_file_through_two_mounts_is_told_from_a_backup(
    monkeypatch, platform, inode, changed, one_file
):
    monkeypatch.setattr(identity, "sys", SimpleNamespace(platform=platform))
    one = SimpleNamespace(st_dev=1, st_ino=7, st_size=5, st_ctime_ns=10**18)
    other = SimpleNamespace(st_dev=2, st_ino=inode, st_size=5, st_ctime_ns=changed)
    assert identity.is_one_file(one, other) == one_file


def relink(link):
    def change(path, other):
        path.unlink()
        link(other, path)

    return change


def overwrite(path, _):
    """With the same size and time, so that only the bytes tell."""
    status, data = path.stat(), path.read_bytes()
    path.write_bytes(data[:-50] + bytes(50))
    os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))


@pytest.mark.parametrize("order", [1, -1], ids=["keeper", "spare"])
@pytest.mark.parametrize(
    "change",
    [
        lambda path, _: path.unlink(),
        overwrite,
        relink(os.link),
        pytest.param(relink(os.symlink), marks=posix_only),
    ],
    ids=["deleted", "overwritten", "hard link", "symbolic link"],
)
@pytest.mark.changes_photos
def test_a_spare_is_withheld_if_either_file_has_changed(library, folder, twins, change, order):
    found(library, folder)
    assert spares(library) == ["b.jpg"]
    change(*twins[::order])
    result = library.duplicates.spares()
    assert result.spares == []
    assert [skipped.path for skipped in result.withheld] == [str(twins[1])]


@pytest.mark.changes_photos
def test_a_sidecar_that_comes_after_the_search_is_noticed(library, folder, twins):
    found(library, folder)
    os.utime(folder, (0, 0))
    checked = library.duplicates.check_spares()
    assert len(library.duplicates.confirm(checked).spares) == 1
    for name in ("a.xmp", "b.xmp"):
        (folder / name).touch()
    with pytest.raises(Unavailable):
        library.duplicates.confirm(checked)
    assert withheld(library) == {"b.jpg": "It has a sidecar file beside it."}
    assert library.duplicates.state().saving == 0


@pytest.mark.changes_photos
def test_a_damaged_keeper_has_no_spares(library, folder, twins):
    for path in twins:
        path.write_bytes(path.read_bytes()[:9000])
    found(library, folder)
    library.duplicates.keep(twins[0])
    assert spares(library) == []
    assert "damaged" in withheld(library)["b.jpg"]


@posix_only
def test_a_name_with_a_line_break_is_withheld(library, folder, twins):
    shutil.copy(twins[0], folder / "a.jpg\nc.jpg")
    found(library, folder)
    result = library.duplicates.spares()
    assert export.as_paths(result) == os.fsencode(twins[1]) + b"\n"
    assert export.as_nul(result) == os.fsencode(twins[1]) + b"\0"
    assert "line break" in result.withheld[0].reason


def rows(*spare):
    data = export.as_csv(Spares([Spare(*spare, "same", 5)], []))
    assert data.startswith(b"\xef\xbb\xbf")
    return list(csv.reader(io.StringIO(data.decode("utf-8-sig"))))


def test_the_csv_is_safe_in_a_spreadsheet():
    assert rows("=1+1.jpg", '/été, "x";=2.jpg') == [
        ["spare", "keeper", "kind", "bytes"],
        ["'=1+1.jpg", '/été, "x";=2.jpg', "same", "5"],
    ]


@pytest.mark.skipif(not shutil.which("bash"), reason="needs bash")
def test_the_csv_never_spells_a_spare_as_another_file():
    path = b"/caf\xe9's \\ \t.jpg"
    spare, keeper, *_ = rows(os.fsdecode(path), "/caf\ufffd's \\ \ufffd.jpg")[1]
    assert spare != keeper
    assert subprocess.check_output(["bash", "-c", f"printf %s {spare}"]) == path
