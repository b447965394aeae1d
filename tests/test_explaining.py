"""What a search says of its own matches: which are strong, and why each stands where it does."""

import pytest
from PIL import Image

from cbir.errors import BadOption
from tests.pictures import save, scene

pytestmark = pytest.mark.usefixtures("_no_workers")


def test_an_explanation_has_the_very_numbers_of_the_search(indexed):
    for asked in (
        {},
        {"measure": "mid", "joint": "parzen"},
        {"measure": "kld", "like": [2], "unlike": [3]},
        {"by": "look", "like": [2], "region": (0.1, 0.2, 0.7, 0.9)},
        {"by": "color", "measure": "mi", "joint": "parzen", "region": (0, 0, 0.5, 0.5)},
    ):
        result = indexed.search(1, **asked)
        match = result.matches[3]
        why = indexed.explain(match.id, 1, **asked)
        assert (why.by, why.measure, why.rank, why.match) == (result.by, result.measure, 4, match)
        assert why.query.entropy == result.entropy
        before_rerank = pytest.approx(why.distances[why.by][why.measure])
        assert (match.distance == before_rerank) == (why.by != "look")


def test_a_photo_outside_the_search_has_distances_but_no_rank(indexed):
    why = indexed.explain(2, 1, before="1990-01-01")
    assert (why.rank, why.match) == (None, None)
    assert why.distances == indexed.distances(1, 2)
    with pytest.raises(BadOption, match="by picture"):
        indexed.explain(2, colors="red")


def test_another_view_of_the_scene_is_strong_and_an_unlike_picture_is_not(indexed, photos):
    save(scene(0, (480, 360)).crop((60, 30, 440, 340)), photos / "closer.jpg")
    save(Image.linear_gradient("L"), photos / "gradient.png")
    indexed.index()
    ids = {photo.name: photo.id for photo in indexed.browse().photos}
    for by in ("look", "color", "pattern"):
        result = indexed.search(ids["0.jpg"], by=by)
        strong = [match.id for match in result.matches[: result.strong]]
        assert ids["closer.jpg"] in strong
        assert ids["gradient.png"] not in strong


def test_only_photos_with_each_color_are_strong(library, tmp_path):
    teal, orange = "#2ba3a0", "#ee8a2b"
    for name, ground, spots in (("both", "gray", (teal, orange)), ("one", orange, ())):
        picture = Image.new("RGB", (200, 200), ground)
        for place, color in enumerate(spots):
            picture.paste(color, (100 * place, 0, 100 * place + 40, 40))
        save(picture, tmp_path / "photos" / f"{name}.png")
    library.index(tmp_path / "photos")
    result = library.search(colors=[teal, orange])
    assert result.matches[0].path.endswith("both.png")
    assert (result.strong, len(result.matches)) == (1, 2)
    assert library.search(colors="red").strong == 0
