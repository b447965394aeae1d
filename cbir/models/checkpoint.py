"""A SigLIP model as its makers publish it. None of its files can hold code."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from safetensors import safe_open

from cbir.measures.base import Array

# A config lists only what differs from these.
_DEFAULTS = {"num_hidden_layers": 12, "num_attention_heads": 12, "layer_norm_eps": 1e-6}
_VOCABULARY = "text_model.embeddings.token_embedding.weight"
_ROWS_AT_ONCE = 8192


@dataclass(frozen=True)
class Weights:
    """One tower's settings, and its tensors by name."""

    file: Path
    tower: str
    layers: list[str]
    heads: int
    epsilon: float

    def __getitem__(self, name: str) -> Array:
        return _read(self.file, f"{self.tower}.{name}")

    def pair(self, name: str) -> tuple[Array, Array]:
        return self[f"{name}.weight"], self[f"{name}.bias"]


class Checkpoint:
    def __init__(self, folder: Path) -> None:
        self._file = folder / "model.safetensors"
        self._config = json.loads((folder / "config.json").read_bytes())
        self.tokenizer = folder / "tokenizer.model"

    def weights(self, tower: str) -> Weights:
        """Those of `vision_model` or of `text_model`."""
        config = _DEFAULTS | self._config[tower.replace("_model", "_config")]
        layers = [f"encoder.layers.{n}" for n in range(config["num_hidden_layers"])]
        heads, epsilon = config["num_attention_heads"], config["layer_norm_eps"]
        return Weights(self._file, tower, layers, heads, epsilon)

    def vocabulary(self) -> Iterator[Array]:
        """The table with a row for each token, in pieces: it is half of the model."""
        with safe_open(self._file, "numpy") as tensors:
            count = tensors.get_slice(_VOCABULARY).get_shape()[0]
        for start in range(0, count, _ROWS_AT_ONCE):
            yield _read(self._file, _VOCABULARY, slice(start, min(start + _ROWS_AT_ONCE, count)))


def _read(file: Path, name: str, rows: slice = slice(None)) -> Array:
    # Opened each time, because all that was read stays in memory until the file is closed.
    with safe_open(file, "numpy") as tensors:
        return np.asarray(tensors.get_slice(name)[rows], np.float32)
