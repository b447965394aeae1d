"""What a picture shows, as the model sees it, together with part of its look.

The same vectors answer words, which the model places among the pictures.
"""

import math
from dataclasses import replace
from functools import lru_cache, partial
from typing import NoReturn

import numpy as np
from numpy.typing import NDArray

from cbir import models
from cbir.descriptors import look
from cbir.descriptors.base import Descriptor, WorkingImage
from cbir.errors import Unavailable
from cbir.jobs import Progress
from cbir.measures.base import Array, Shortlist
from cbir.measures.dense import Angle, blend_directions, quantize, unit
from cbir.measures.neighborhood import Diffusion
from cbir.methods.base import Cut, Method, NamedMeasure, Rerank, WordReader
from cbir.paths import AnyPath, absolute

LOOK_DIMENSIONS = 128
_LOOK_WEIGHT = 0.3  # beside the model's 1
_SHORTLIST = 500
# All of the model's vectors point much the same way. So much of the shortlist's mean is taken off.
_CENTERING = 0.7
_DIFFUSION = Diffusion(
    stable=look.STABLE_DIMENSIONS, neighbors=20, temperature=0.04, persistence=0.85, influence=0.4
)

# Words have no look, so their cosine with a stored vector is this share of the model's own.
_MODEL_SHARE = 1 / math.hypot(1, _LOOK_WEIGHT)
# The model's cosine is about 0.11 for a word that a photo shows and 0.16 for its caption. For a
# thing that no photo shows, the best of a thousand is about 0.08.
_STRONG_WORDS = Cut(
    best=1 - 0.1 * _MODEL_SHARE, worst=1 - 0.08 * _MODEL_SHARE, spread=0.04 * _MODEL_SHARE
)
# Some photos are near to almost any words. This share of their nearness to everyday captions, a
# soft maximum of this sharpness, is held against them.
_HUB_PENALTY, _HUB_SHARPNESS = 0.35, 50
_WORDS_SHORTLIST = 200
# Cosines between pictures vary four times as widely as those with words.
_EXAMPLE_WEIGHT = 0.25

_TURN_ON = "Run `cbir index --subject`, or press the button on the Admin page"
_OFF = f"Search by words and subject is off. {_TURN_ON}, to turn it on."
_REPLACED = (
    "These photos were described by an earlier model, whose vectors answer only searches from "
    f"library photos. {_TURN_ON}, to get the new one."
)


class _Siglip:
    def installed(self) -> bool:
        return models.can_run()

    def is_ready(self, recorded: bytes) -> bool:
        return models.is_installed(recorded.decode()) and models.can_run()

    def fetch(self, folder: AnyPath | None, in_use: bytes | None, progress: Progress) -> bytes:
        if folder is not None:
            return models.install(absolute(folder), progress).encode()
        if in_use and self.is_ready(in_use) and models.is_intact(in_use.decode()):
            return in_use
        return models.install(None, progress).encode()


def _describe(model: str, working: WorkingImage) -> NDArray[np.int8]:
    """`look` goes first, where the rerank expects the dimensions that copies share."""
    meaning = models.picture_encoder(model).encode(working.image)
    appearance = unit(look.direction(working)[:LOOK_DIMENSIONS])
    return quantize(np.concatenate([_LOOK_WEIGHT * appearance, meaning]))


def _read_words(model: str, text: str) -> tuple[Array, bool]:
    encoder = models.text_encoder(model)
    return np.pad(encoder.encode(text), (LOOK_DIMENSIONS, 0)), encoder.is_too_long(text)


def _rerank(rows: Shortlist) -> NDArray[np.float64]:
    points = unit(np.vstack([rows.query, rows.vectors]))
    points[:, LOOK_DIMENSIONS:] -= _CENTERING * points[1:, LOOK_DIMENSIONS:].mean(axis=0)
    centered = quantize(points)
    return _DIFFUSION.distances(centered[0], centered[1:])


def _rerank_words(model: str, rows: Shortlist) -> NDArray[np.float64]:
    cosines = unit(rows.vectors[:, LOOK_DIMENSIONS:]) @ models.everyday_vectors(model).T
    hubness = np.log(np.exp(_HUB_SHARPNESS * cosines.astype(float)).mean(axis=1)) / _HUB_SHARPNESS
    # Rounded, because float32 sums depend a little on the other rows.
    return np.asarray((rows.distances + _HUB_PENALTY * _MODEL_SHARE * hubness).round(5))


def _refuse(reason: str, *_: object) -> NoReturn:
    models.require_runtime()
    raise Unavailable(reason)


@lru_cache(maxsize=4)
def _with_model(recorded: bytes) -> Method:
    """Nothing is loaded until it describes a picture or reads words."""
    model = recorded.decode()
    if not models.is_name(model):
        return _DINOV2
    return replace(
        SUBJECT,
        descriptor=replace(SUBJECT.descriptor, describe=partial(_describe, model)),
        words=replace(
            _WORDS,
            read=partial(_read_words, model),
            rerank=Rerank(_WORDS_SHORTLIST, partial(_rerank_words, model)),
        ),
    )


_WORDS = WordReader(
    measure=NamedMeasure("words", "Agreement with the words", Angle, strong=_STRONG_WORDS),
    read=partial(_refuse, _OFF),
    example_weight=_EXAMPLE_WEIGHT,
)

SUBJECT = Method(
    name="subject",
    label="Same subject",
    hint="Photos of the same kind of thing",
    order=50,
    descriptor=Descriptor(2, np.int8, partial(_refuse, _OFF)),
    measures=[NamedMeasure("angle", "Angle", Angle, strong=Cut(worst=0.97))],
    rerank=Rerank(_SHORTLIST, _rerank),
    blend=blend_directions,
    words=_WORDS,
    model=_Siglip(),
    with_recorded=_with_model,
)

# What cbir 0.1 stored. It can be searched, but no longer made.
_DINOV2 = replace(
    SUBJECT,
    descriptor=Descriptor(1, np.int8, partial(_refuse, _REPLACED)),
    rerank=Rerank(_SHORTLIST, lambda rows: _DIFFUSION.distances(rows.query, rows.vectors)),
    words=replace(_WORDS, read=partial(_refuse, _REPLACED)),
)
