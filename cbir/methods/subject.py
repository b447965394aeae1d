"""What a picture shows, as DINOv2 sees it, together with part of its look."""

import math
from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from cbir.descriptors import look
from cbir.descriptors.base import Descriptor, WorkingImage
from cbir.errors import Unavailable
from cbir.measures.base import Array
from cbir.measures.dense import Angle, blend_directions, quantize, unit
from cbir.measures.neighborhood import Diffusion
from cbir.methods.base import Method, NamedMeasure, Rerank
from cbir.methods.model_files import DEFAULT_MODEL, HOW_TO_INSTALL, fetch, installed, load
from cbir.paths import AnyPath, absolute

PATCHES = 100  # 12×8 for a 3:2 photo; the usual 224 px square has 256
LOOK_DIMENSIONS = 128
MODEL_DIMENSIONS = 384
_LOOK_WEIGHT = 0.6  # beside the model's 1
_BATCH = 16

# ImageNet's, with which the model was trained.
_MEAN = np.array([0.485, 0.456, 0.406], np.float32) * 255
_DEVIATION = np.array([0.229, 0.224, 0.225], np.float32) * 255

DIFFUSION = Diffusion(
    stable=look.STABLE_DIMENSIONS, neighbors=20, temperature=0.04, persistence=0.85, influence=0.4
)


class _Dinov2:
    def installed(self) -> bool:
        return installed()

    def fetch(self, folder: AnyPath | None, in_use: bytes | None) -> bytes:
        chosen = in_use.decode().rpartition("@")[0] if in_use else DEFAULT_MODEL
        return fetch(chosen if folder is None else str(absolute(folder))).encode()


@lru_cache(maxsize=4)
def _with_model(model: bytes | None) -> Method:
    """For a model that `fetch` named. Nothing is loaded until it describes."""

    def describe(images: Sequence[Image.Image]) -> Array:
        if model is None:
            turn_on = "Search by subject is off. Run `cbir index --subject` to turn it on."
            raise Unavailable(turn_on if installed() else HOW_TO_INSTALL)
        return describe_many(model.decode(), images)

    return Method(
        name="subject",
        label="Same subject",
        hint="Photos of the same kind of thing",
        order=50,
        descriptor=Descriptor(1, np.int8, lambda working: describe([working.image])[0], describe),
        measures=[NamedMeasure("angle", "Angle", Angle)],
        rerank=Rerank(500, lambda rows: DIFFUSION.distances(rows.query, rows.vectors)),
        blend=blend_directions,
        model=_Dinov2(),
        with_recorded=_with_model,
    )


SUBJECT = _with_model(None)


def describe_many(model: str, images: Sequence[Image.Image]) -> NDArray[np.int8]:
    """One row for each picture. Pictures of one shape go through the model together."""
    network = load(model)
    appearances = _appearances(images)
    by_size = defaultdict(list)
    for row, image in enumerate(images):
        by_size[input_size(image.size, network.config.patch_size)].append(row)
    vectors = np.empty((len(images), LOOK_DIMENSIONS + MODEL_DIMENSIONS), np.int8)
    for size, rows in by_size.items():
        for start in range(0, len(rows), _BATCH):
            batch = rows[start : start + _BATCH]
            pixels = np.array([images[row].resize(size, Image.Resampling.BICUBIC) for row in batch])
            for row, meaning in zip(batch, _embed(network, pixels), strict=True):
                vectors[row] = _fuse(meaning, appearances[row])
    return vectors


def input_size(size: tuple[int, int], patch: int) -> tuple[int, int]:
    """The nearest shape in whole patches, at most `PATCHES` of them. Nothing is cropped."""
    shape = max(size) / min(size)
    short = max(round(math.sqrt(PATCHES / shape)), 1)
    long = min(round(short * shape), PATCHES // short)
    return (long * patch, short * patch) if size[0] >= size[1] else (short * patch, long * patch)


def _appearances(images: Sequence[Image.Image]) -> list[Array]:
    from threadpoolctl import threadpool_limits

    # Numpy's threads gain nothing on matrices this small, and would fight torch's for the cores.
    with threadpool_limits(1, "blas"):
        return [look.direction(WorkingImage(image)) for image in images]


def _embed(network: Any, pixels: Array) -> Array:
    """Unit rows of `MODEL_DIMENSIONS` for uint8 pixels (picture, height, width, channel)."""
    import torch

    inputs = torch.from_numpy((pixels - _MEAN) / _DEVIATION).permute(0, 3, 1, 2)
    with torch.inference_mode():
        tokens = network(inputs.to(network.device)).last_hidden_state.cpu().numpy()
    patches = tokens[:, 1 + getattr(network.config, "num_register_tokens", 0) :]
    # The class token says what kind of picture it is. The patches' extremes keep the things that
    # stand out in it, however small, which a mean would drown in sky and grass.
    meanings = unit(tokens[:, 0]) + unit(patches.max(axis=1) + patches.min(axis=1))
    # A wider model's values are added up in turn, which roughly keeps the angles between rows.
    padded = np.pad(meanings, ((0, 0), (0, -meanings.shape[1] % MODEL_DIMENSIONS)))
    return unit(padded.reshape(len(padded), -1, MODEL_DIMENSIONS).sum(axis=1))


def _fuse(meaning: Array, appearance: Array) -> NDArray[np.int8]:
    """`look` goes first, where the rerank expects the dimensions that copies share."""
    return quantize(np.concatenate([_LOOK_WEIGHT * unit(appearance[:LOOK_DIMENSIONS]), meaning]))
