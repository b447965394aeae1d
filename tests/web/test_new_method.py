"""One object, as docs/architecture.md shows it, is a whole new way of searching."""

import json
from pathlib import Path

import numpy as np
import pytest

from cbir.cli import main
from cbir.descriptors.base import Descriptor
from cbir.measures.dense import Angle
from cbir.methods import METHODS
from cbir.methods.base import Method, NamedMeasure
from tests.pictures import save, scene
from tests.web.checks import tile_ids


def tiny_gray(working):
    return (np.asarray(working.image.convert("L").resize((8, 8))).ravel() ^ 128).view(np.int8)


SHAPE = Method(
    name="shape",
    label="Same shapes",
    hint="Photos that are light and dark in the same places",
    order=25,
    descriptor=Descriptor(version=1, dtype=np.int8, describe=tiny_gray),
    measures=[NamedMeasure("angle", "Angle", Angle)],
)


@pytest.fixture
def _quick_work():
    """The method has to reach real workers."""


@pytest.fixture
def extended(indexed, photos, monkeypatch):
    """Twelve photos from before the method, and one from after."""
    monkeypatch.setitem(METHODS, SHAPE.name, SHAPE)
    save(scene(4, (300, 225)), photos / "small.jpg")
    indexed.index()
    return indexed


def test_it_is_indexed_and_reaches_the_command_line(extended, photos, capsys):
    assert extended.status().methods["shape"].described == 13
    main(["search", str(photos / "4.jpg"), "--by", "shape", "--json", "--db", str(extended.path)])
    matches = json.loads(capsys.readouterr().out)["matches"]
    assert [Path(match["path"]).name for match in matches[:2]] == ["4.jpg", "small.jpg"]
    with pytest.raises(SystemExit):
        main(["search", "--help"])
    assert "color, shape, pattern" in " ".join(capsys.readouterr().out.split())


@pytest.mark.usefixtures("_no_workers")
def test_it_reaches_the_api_the_tabs_and_why(extended, client):
    matches = client.get("/api/search?photo=1&by=shape").json["matches"]
    assert len(matches) == 12
    tabs = client.get("/search?photo=1").text
    assert tabs.index("Same colors") < tabs.index("Same shapes") < tabs.index("Same texture")
    shown = tile_ids(client.get("/search?photo=1&by=shape").text)
    assert sorted(shown) == sorted(match["id"] for match in matches)
    why = client.get(f"/why?photo=1&by=shape&match={matches[0]['id']}").text
    assert f"<dt>Same shapes</dt><dd>{matches[0]['distance']:.3f}</dd>" in why


@pytest.mark.usefixtures("_no_workers")
def test_it_is_evaluated(photos, monkeypatch, capsys):
    monkeypatch.setitem(METHODS, SHAPE.name, SHAPE)
    assert main(["evaluate", str(photos)]) == 0
    assert "\nshape angle " in capsys.readouterr().out
