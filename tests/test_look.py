import numpy as np
import pytest
from PIL import Image, ImageOps

from cbir import images
from cbir.descriptors import color, covariance, look, pattern, training
from cbir.descriptors.base import WorkingImage
from cbir.measures.dense import unit
from tests.pictures import save, scene
from tests.test_pattern import ODD_PICTURES, photo

EDITS = {
    "smaller": lambda image: image.resize((image.width * 5 // 8, image.height * 5 // 8)),
    "recompressed": lambda image: images.decode(images.to_jpeg(image, 30)).image,
    "mirrored": ImageOps.mirror,
    "turned": lambda image: image.rotate(90, expand=True),
    "upside down": lambda image: image.rotate(180),
}


def direction(image):
    return look.DESCRIPTOR.describe(WorkingImage(image))


def test_the_covariance_is_a_matrix_logarithm_followed_by_the_means():
    working = WorkingImage(photo("flower"))
    channels = covariance.channels(working).reshape(34, -1)
    triangle, means = np.split(covariance.covariance(working), [-34])
    logarithm = np.zeros((34, 34))
    logarithm[np.triu_indices(34)] = logarithm.T[np.triu_indices(34)] = triangle
    exponential = np.linalg.matrix_power(np.eye(34) + logarithm / 2**24, 2**24)
    expected = np.cov(channels, bias=True) + 0.05 * np.eye(34)
    np.testing.assert_allclose(exponential, expected, atol=1e-3)
    np.testing.assert_allclose(means, 0.3 * channels.mean(axis=1), atol=1e-4)


def test_a_mirror_image_has_mirrored_channels():
    image = scene(4)
    mirrored = covariance.channels(WorkingImage(ImageOps.mirror(image)))
    np.testing.assert_allclose(
        mirrored[:, :, ::-1], covariance.channels(WorkingImage(image)), atol=1e-4
    )


def test_edges_go_to_the_channel_of_their_direction():
    stripes = np.tile(np.repeat(np.uint8([0, 99]), 2), (3, 16, 4))  # they run from top to bottom
    upright = covariance._luma_texture(stripes)[:3, 1:-1, 1:-1].mean(axis=(1, 2))
    level = covariance._luma_texture(stripes.swapaxes(1, 2))[:3, 1:-1, 1:-1].mean(axis=(1, 2))
    assert (upright.tolist(), level.tolist()) == ([10, 1, 1], [1, 10, 1])


@pytest.mark.parametrize("name", ODD_PICTURES)
def test_any_picture_has_a_direction(name):
    with np.errstate(divide="raise", invalid="raise", over="raise"):
        vector = direction(ODD_PICTURES[name])
    assert (vector.dtype, vector.shape, np.abs(vector).max()) == (np.int8, (256,), 127)


def test_golden_values():
    """If these change, raise the versions of `look` and `subject`."""
    expected = [-1, 36, -3, 30, 12, 11, -21, 16, -21, 23, 3, 57, -14, 54, 2, 2]
    np.testing.assert_allclose(direction(photo("china"))[::16], expected, atol=4)


def test_the_color_histogram_counts_each_pixel_in_its_bin():
    pixels = np.random.default_rng(0).integers(0, 256, (48, 56, 3), dtype=np.uint8)
    counts, _ = np.histogramdd(pixels.reshape(-1, 3), bins=8, range=[(0, 256)] * 3)
    shares = color.histogram(WorkingImage(Image.fromarray(pixels)))
    assert shares.tolist() == (24 * counts.ravel()).tolist()  # 64,512 shares for 2,688 pixels


def test_the_three_descriptors_do_their_common_work_once():
    working = WorkingImage(scene(1))
    color.DESCRIPTOR.describe(working)
    pattern.descriptor(pattern.SHIPPED_CODEBOOK.read_bytes()).describe(working)
    working.image = None  # so that reading it again would fail
    np.testing.assert_array_equal(look.DESCRIPTOR.describe(working), direction(scene(1)))


def test_a_retrained_codebook_does_not_change_look():
    working = WorkingImage(scene(1))
    pattern.descriptor(pattern.train([scene(2)])).describe(working)
    np.testing.assert_array_equal(look.DESCRIPTOR.describe(working), direction(scene(1)))


@pytest.mark.parametrize("name", ["china", "flower"])
def test_copies_come_before_other_shots_of_the_scene(name, library, tmp_path):
    original, folder = photo(name), tmp_path / "shots"
    for edit, apply in EDITS.items():
        save(apply(original), folder / f"copy {edit}.png")
    for left in range(0, 100, 10):
        save(original.crop((left, 50, left + 220, 200)), folder / f"shot {left}.png")
    save(original, folder / "copy exact.png")
    library.index(folder)
    matches = library.search(original, by="look").matches
    assert matches[0].path.endswith("copy exact.png")
    assert matches[0].distance == 0
    first = [match.path.removeprefix(str(folder))[1:5] for match in matches]
    assert first == ["copy"] * 6 + ["shot"] * 10


@pytest.mark.parametrize("count", [1, 2, 5])
def test_a_tiny_library_tells_the_like_from_the_unlike(count, library, tmp_path):
    save(photo("china"), tmp_path / "few" / "china.jpg")
    for seed in range(count - 1):
        save(scene(seed), tmp_path / "few" / f"{seed}.jpg")
    library.index(tmp_path / "few")
    like, *unlike = library.search(photo("china").crop((0, 0, 260, 180)), by="look").matches
    assert like.path.endswith("china.jpg")
    assert like.distance < 0.3
    assert [0.6 < match.distance <= 1 for match in unlike] == [True] * (count - 1)


def test_training_brings_what_turning_leaves_alone_to_the_front(monkeypatch):
    monkeypatch.setattr(training, "_CROPS", 6)
    monkeypatch.setattr(look, "DIMENSIONS", 32)
    center, projection = training.learn_projection(scene(seed, (400, 300)) for seed in range(10))

    def project(edit):
        rows = [
            np.concatenate(look.features(WorkingImage(edit(scene(seed))))) for seed in range(10)
        ]
        return (np.array(rows) - center) @ projection

    upright, turned = project(lambda image: image), project(EDITS["turned"])
    front, back = (
        (unit(upright[:, part]) * unit(turned[:, part])).sum(axis=1).mean()
        for part in (slice(8), slice(-8, None))
    )
    assert front > 0.99
    assert 1 - back > 2 * (1 - front)
