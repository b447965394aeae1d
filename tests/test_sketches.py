"""The stages of the search for copies, each by itself."""

from random import Random

import numpy as np
import pytest
from PIL import ImageOps

from cbir import images
from cbir.descriptors.base import WorkingImage
from cbir.descriptors.planes import TURNS, turned, turned_image
from cbir.descriptors.sketch import LENGTH, all_turns, unpacked
from cbir.matching.confirmation import Candidates, Confirmation
from cbir.matching.parts import LARGE_PARTS, SMALL_PARTS, locate
from cbir.matching.resemblance import Resemblance
from cbir.measures.base import Rows
from cbir.methods import COPY
from tests.pages import screenshot
from tests.pictures import scene
from tests.test_copies import EDITS, in_a_chat
from tests.test_pattern import photo


def describe(image):
    return COPY.descriptor.describe(WorkingImage(image))


def test_a_part_is_located_to_within_a_cell():
    random, whole = Random(0), scene(4)
    grid = unpacked(describe(whole))["grid"]
    for _ in range(20):
        width, height = random.randint(150, 300), random.randint(110, 220)
        left, top = random.randint(0, 320 - width), random.randint(0, 240 - height)
        part = unpacked(describe(whole.crop((left, top, left + width, top + height))))
        shapes = np.array([part["shape"] * 240 / 320])
        found = [
            locate(part["grid"], grid[None], shapes, one) for one in (LARGE_PARTS, SMALL_PARTS)
        ]
        _, (box,) = max(found, key=lambda pair: pair[0][0])
        expected = np.array([left, top, left + width, top + height]) / (320, 240, 320, 240)
        assert box == pytest.approx(expected, abs=1 / LARGE_PARTS.cells)


def checked_rows(query, pictures):
    """The rows that are confirmed as copies, and those whose thumbnails were opened."""
    opened = []

    def thumbnail(row):
        opened.append(row)
        return images.open_thumbnail(images.thumbnail(pictures[row]))

    described = {
        id(picture): describe(picture) for picture in {id(p): p for p in pictures}.values()
    }
    vectors = np.stack([described[id(picture)] for picture in pictures])
    found = Confirmation(unpacked(describe(query)), lambda: query, thumbnail)
    rows = Candidates(np.arange(len(vectors)), unpacked(vectors))
    found.check_wholes(rows, np.zeros(len(vectors)))
    found.check_parts(rows, [LARGE_PARTS])
    return found.copies, opened


def test_a_thousand_equal_files_cost_one_check():
    found, opened = checked_rows(ImageOps.mirror(scene(3)), [scene(3)] * 1000)
    assert len(found) == 1000
    assert opened == [0]


def test_a_screenshot_is_known_as_one_only_from_the_photo_that_it_shows():
    chat = images.from_pillow(in_a_chat(scene(3), "#121b22")).image
    for query, on_screen in (scene(3), True), (chat.crop((0, 30, 160, 260)), False):
        found, _ = checked_rows(query, [chat])
        assert found[0].on_screen == on_screen


def test_look_alikes_cost_few_checks():
    query, *others = (images.from_pillow(screenshot(seed)).image for seed in range(30))
    found, opened = checked_rows(query, others)
    assert not found
    assert len(opened) == 1


@pytest.mark.parametrize("turn", TURNS)
def test_arrays_images_and_layouts_turn_alike(turn):
    image = scene(5)
    gray = image.convert("L")
    assert np.array_equal(turned_image(gray, turn), turned(np.asarray(gray), turn))
    query, row = (
        unpacked(describe(one))["layouts"][0] for one in (turned_image(image, turn), image)
    )
    cosines = all_turns(query).astype(float) @ row / LENGTH**2
    assert cosines.argmax() == turn
    assert cosines.max() == pytest.approx(1, abs=0.02)


def test_the_first_stage_agrees_with_a_plain_loop():
    pictures = [edit(scene(seed)).convert("RGB") for seed in range(3) for edit in EDITS.values()]
    vectors = np.stack([describe(images.from_pillow(picture).image) for picture in pictures])
    assert vectors.shape[1] <= 768
    for query in vectors[:: len(EDITS) // 2 - 1]:
        sketch, expected = unpacked(query), []
        for row in unpacked(vectors):
            turnings = np.concatenate(all_turns(sketch["layouts"])).astype(float)
            layout = (
                1 - max(one @ other for one in turnings for other in row["layouts"]) / LENGTH**2
            )
            colors = 1 - sketch["colors"].astype(float) @ row["colors"] / LENGTH**2
            expected.append(layout if layout < 0.15 else 0.15 + 0.85 * colors)
        assert Resemblance(query).distances(vectors) == pytest.approx(expected, abs=1e-6)
        assert Resemblance(query).bounds(Rows(vectors)) == pytest.approx(expected, abs=1e-6)


def test_golden_sketch():
    """If these change, raise the version of the sketch."""
    sketch = unpacked(describe(photo("china")))
    np.testing.assert_allclose(sketch["layouts"][0, ::4], [-15, 15, 3, 30, -15, -5, 9, -6], atol=1)
    np.testing.assert_allclose(
        sketch["grid"][2::5, 2::5].ravel(),
        [208, 217, 236, 248, 200, 84, 235, 240, 71, 97, 199, 148, 78, 112, 56, 41],
        atol=1,
    )
    np.testing.assert_allclose(
        sketch["colors"].reshape(8, -1).sum(axis=1),
        [259, 313, 194, 226, 182, 164, 126, 214],
        atol=4,
    )
    assert (sketch["inside"].tolist(), sketch["shape"]) == (
        [0, 0, 1, 1],
        pytest.approx(1.5, abs=0.01),
    )
