"""Stars and tags that lie outside a file are lost with it, too."""

import os
import struct

import pytest

from cbir.errors import Unavailable
from tests.duplicates.checks import copy, found, spares, withheld
from tests.pictures import save, scene

pytestmark = [pytest.mark.usefixtures("_no_workers"), pytest.mark.changes_photos]


def in_picasa(line, file=".picasa.ini"):
    def label(path):
        with open(path.with_name(file), "a", encoding="cp1252") as ini:
            ini.write(f"an odd line\n[{path.name.upper()}]\n{line}\n")

    return label


def as_attribute(name):
    def label(path):
        try:
            os.setxattr(path, name, b"Granny")
        except (AttributeError, OSError):
            pytest.skip("needs Linux's extended attributes")

    return label


def as_apple_double(*names, color=0):
    header = struct.pack(">II16sH6I", 0x51607, 0x20000, b"Mac OS X", 2, 9, 50, 3760, 2, 3810, 286)
    header += (
        bytes(9) + bytes([color << 1]) + bytes(24) + struct.pack(">4s30xH", b"ATTR", len(names))
    )
    for name in names:
        header += struct.pack(">IIHB", 400, 6, 0, len(name) + 1) + name + b"\0"
        header += bytes(-len(header) % 4)
    data = header.ljust(400, b"\0") + b"Granny"
    return lambda path: path.with_name(f"._{path.name}").write_bytes(data)


QUARANTINE = b"com.apple.quarantine"


@pytest.fixture
def pair(folder):
    return save(scene(1), folder / "large.jpg"), save(scene(1).reduce(2), folder / "été.jpg")


@pytest.mark.parametrize(
    "label",
    [
        in_picasa("star=yes"),
        in_picasa("caption=Grand-mère", "Picasa.ini"),
        as_attribute("user.xdg.tags"),
        as_apple_double(QUARANTINE, b"com.apple.metadata:_kMDItemUserTags"),
        as_apple_double(color=6),
    ],
)
def test_a_file_is_a_spare_only_once_its_keeper_has_its_label(library, folder, pair, label):
    found(library, folder)
    label(pair[1])
    assert "star, tag or comment" in withheld(library)["été.jpg"]
    label(pair[0])
    assert withheld(library) == {}


def test_what_programs_note_unasked_is_no_label(library, folder, pair):
    in_picasa("backuphash=5512")(pair[1])
    as_apple_double(QUARANTINE)(pair[1])
    as_attribute("user.xdg.origin.url")(pair[1])
    found(library, folder)
    assert spares(library) == ["été.jpg"]


def test_a_star_that_comes_after_the_check_is_noticed(library, folder, pair):
    in_picasa("backuphash=5512")(pair[1])
    found(library, folder)
    checked = library.duplicates.check_spares()
    in_picasa("star=yes")(pair[1])
    with pytest.raises(Unavailable):
        library.duplicates.confirm(checked)


def test_a_starred_photo_on_an_old_disk_is_to_be_copied(library, folder, pair, tmp_path):
    library.index(folder)
    starred = copy(pair[0], tmp_path / "disk" / "a.jpg")
    in_picasa("star=yes")(starred)
    report = library.check(starred.parent)
    assert ([one.better for one in report.same], report.to_copy) == (["folder"], [str(starred)])
