"""Tone mapping: from PQ or HLG (ITU-R BT.2100) to sRGB."""

import numpy as np
from PIL import Image

from cbir.images.samples import strips
from cbir.images.spaces import SRGB, ColorSpace

_WHITE_NITS = 203  # of a sheet of paper, which is to come out white (ITU-R BT.2408)
_HLG_PEAK_NITS = 1000  # of the reference display, whose gamma is the next
_HLG_GAMMA = 1.2
_KNEE = 0.5  # of white: light below it stays as it is, and highlights share the range above it
_PEAK_PERCENTILE = 99.9  # a few glints may burn out, so as not to dim all the rest
_SURVEY_SIDE = 256


def tone_mapped(space: ColorSpace, image: Image.Image) -> Image.Image:
    """An RGB picture in sRGB. One that holds nothing brighter than white keeps all its tones."""
    survey = image.reduce(max(1, max(image.size) // _SURVEY_SIDE))
    peak = float(np.percentile(_light(space, survey).max(axis=2), _PEAK_PERCENTILE))
    result = Image.new("RGB", image.size)
    for rows in strips(image.size):
        light = _light(space, image.crop((0, rows.start, image.width, rows.stop)))
        result.paste(_encoded(_compressed(light, max(peak, 1))), (0, rows.start))
    return result


def _light(space: ColorSpace, image: Image.Image) -> np.ndarray:
    """Linear sRGB, with white at 1."""
    levels = np.linspace(0, 1, 256, dtype=np.float32)
    primaries = np.array(space.primaries, np.float32)
    if space.curve == "PQ":
        nits = _pq_nits(levels)[np.asarray(image)]
    else:
        scene = _hlg_scene_light(levels)[np.asarray(image)]
        nits = _HLG_PEAK_NITS * scene * (scene @ primaries[:, 1:2]) ** (_HLG_GAMMA - 1)
    to_srgb = primaries @ np.linalg.inv(np.array(SRGB.primaries, np.float32))
    light: np.ndarray = np.maximum(nits @ to_srgb / _WHITE_NITS, 0)
    return light


def _pq_nits(levels: np.ndarray) -> np.ndarray:
    power = levels ** (1 / 78.84375)
    ratio = np.maximum(power - 0.8359375, 0) / (18.8515625 - 18.6875 * power)
    nits: np.ndarray = 10_000 * ratio ** (1 / 0.1593017578125)
    return nits


def _hlg_scene_light(levels: np.ndarray) -> np.ndarray:
    bright = (np.exp((levels - 0.55991073) / 0.17883277) + 0.28466892) / 12
    light: np.ndarray = np.where(levels <= 0.5, levels**2 / 3, bright)
    return light


def _compressed(light: np.ndarray, peak: float) -> np.ndarray:
    """Bring `peak` down to 1 by Reinhard's curve, on the brightest channel so that hues stay."""
    brightest = np.maximum(light.max(axis=2, keepdims=True), _KNEE)
    excess, most = (brightest - _KNEE) / (1 - _KNEE), (peak - _KNEE) / (1 - _KNEE)
    target = _KNEE + (1 - _KNEE) * excess * (1 + excess / most**2) / (1 + excess)
    compressed: np.ndarray = np.minimum(light * target / brightest, 1)
    return compressed


def _encoded(light: np.ndarray) -> Image.Image:
    levels = np.where(light <= 0.0031308, 12.92 * light, 1.055 * light ** (1 / 2.4) - 0.055)
    return Image.fromarray((255 * levels).round().astype(np.uint8))
