"""Makes the shipped constants: `python -m cbir.descriptors.training FOLDER`.

No labels are needed. Crops of one photo stand in for pictures of one kind, and `look` learns to
play down whatever differs between them.
"""

import argparse
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

from cbir import images
from cbir.descriptors import look, pattern
from cbir.descriptors.base import WorkingImage
from cbir.measures.base import Array

_SOURCE_SIDE = 512  # larger than a sample, so that crops keep their detail
_CROPS = 32  # of each photo

_PART_WEIGHTS = (3, 1, 0.3, 0.4)  # of `look.features`, each part scaled to equal variance first
# Beside the differences between crops, which weigh 1. Ignoring turns altogether would lose what is
# upright and what is level, which tells kinds of picture apart.
_EDIT_WEIGHT = 1
_TURN_WEIGHT = 0.1
_SHRINKAGE = 5e-4  # of the crops' total variance; added along every axis before whitening


def learn_projection(photos: Iterable[Image.Image], seed: int = 0) -> tuple[Array, Array]:
    """The center and the matrix that take `look.features` to `look.DIMENSIONS` values."""
    random = np.random.default_rng(seed)
    # (photo, crop, view, feature)
    features = np.array([list(_views_of_crops(photo, random)) for photo in photos])
    center = features[:, :, 0].mean(axis=(0, 1))
    scales = _part_scales(features[:, :, 0])
    crops, edited, turned = np.moveaxis((features - center) * scales, 2, 0)

    overall = _scatter(crops)
    cropping = _scatter(crops - crops.mean(axis=1, keepdims=True))
    editing, turning = _scatter(edited - crops) / 2, _scatter(turned - crops) / 2

    nuisance = cropping + _EDIT_WEIGHT * editing + _TURN_WEIGHT * turning
    projection = _whitening(nuisance, _SHRINKAGE * float(np.trace(cropping)))
    projection = projection @ _axes(overall, projection)[:, ::-1][:, : look.DIMENSIONS]

    # A rotation, which changes no angle, brings to the front what copies have in common.
    even = _whitening(projection.T @ overall @ projection, 1e-6)
    rotation, _ = np.linalg.qr(even @ _axes(editing + turning, projection @ even))
    return center, scales[:, None] * (projection @ rotation)


def _views_of_crops(photo: Image.Image, random: np.random.Generator) -> Iterator[list[Array]]:
    """For each crop, the features of the crop itself, of an edited copy and of a turned one."""
    for _ in range(_CROPS):
        crop = _crop(photo, random)
        turned = crop.rotate(int(random.choice([90, 270, 90, 270, 180])), expand=True)
        views = (crop, _edit(crop, random), turned)
        yield [np.concatenate(look.features(WorkingImage(view))) for view in views]


def _crop(photo: Image.Image, random: np.random.Generator) -> Image.Image:
    """A part of the photo, at some size, in slightly other light, and perhaps mirrored."""
    whole = np.array(photo.size)
    stretch = np.exp(random.uniform(-0.2, 0.2) * np.array([1, -1]))
    size = whole * np.minimum(random.uniform(0.4, 1) * stretch, 1)
    corner = random.uniform(0, whole - size)
    side = images.SIDE if random.random() < 0.5 else random.uniform(170, images.SIDE)
    width, height = np.maximum(np.rint(size * side / size.max()), 1).astype(int).tolist()
    crop = photo.resize((width, height), box=(*corner, *np.minimum(corner + size, whole)))
    gains = np.exp(random.normal(0, 0.1) + random.normal(0, 0.025, 3))
    crop = crop.point(np.outer(gains, range(256)).clip(0, 255).astype(int).ravel().tolist())
    return ImageOps.mirror(crop) if random.random() < 0.5 else crop


def _edit(image: Image.Image, random: np.random.Generator) -> Image.Image:
    """A smaller, recompressed copy, perhaps mirrored."""
    side, quality = random.integers((100, 25), (images.SIDE, 90)).tolist()
    copy = ImageOps.mirror(image) if random.random() < 0.5 else image.copy()
    copy.thumbnail((side, side), Image.Resampling.LANCZOS)
    return images.decode(images.to_jpeg(copy, quality)).image


def _part_scales(features: Array) -> Array:
    lengths = [len(part) for part in look.features(WorkingImage(Image.new("RGB", (1, 1))))]
    variances = np.split(features.var(axis=(0, 1)), np.cumsum(lengths)[:-1])
    return np.repeat(_PART_WEIGHTS / np.sqrt([part.sum() for part in variances]), lengths)


def _scatter(differences: Array) -> Array:
    rows = differences.reshape(-1, differences.shape[-1]).astype(np.float64)
    return np.asarray(rows.T @ rows / len(rows))


def _whitening(scatter: Array, floor: float) -> Array:
    variances, axes = np.linalg.eigh(scatter)
    return np.asarray(axes / np.sqrt(variances + floor))


def _axes(scatter: Array, projection: Array) -> Array:
    """The principal axes of a scatter after a projection, as columns, least variance first."""
    return np.linalg.eigh(projection.T @ scatter @ projection).eigenvectors


def main() -> None:
    parser = argparse.ArgumentParser(description="Make the constants in cbir/descriptors/data.")
    parser.add_argument("folder", type=Path, help="a few hundred varied photos")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    paths = sorted(
        path for path in arguments.folder.rglob("*") if images.is_picture_name(path.name)
    )
    if not paths:
        parser.error(f"there are no pictures in {arguments.folder}")

    def photos(side: int) -> Iterator[Image.Image]:
        return (images.decode(images.read(path), side).image for path in paths)

    # The codebook comes first, because `look` is made with it.
    pattern.SHIPPED_CODEBOOK.write_bytes(pattern.train(photos(images.SIDE), arguments.seed))
    center, projection = learn_projection(photos(_SOURCE_SIDE), arguments.seed)
    np.savez(look.SHIPPED_PROJECTION, center=center, projection=projection.astype(np.float16))


if __name__ == "__main__":
    main()
