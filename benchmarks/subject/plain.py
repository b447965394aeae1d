"""The published model in float32, through transformers and through ONNX Runtime."""

from functools import cached_property
from pathlib import Path

import numpy as np
from huggingface_hub import snapshot_download
from PIL import Image

from cbir import models
from cbir.jobs import Progress
from cbir.measures.dense import unit
from cbir.models import siglip
from cbir.models.checkpoint import Checkpoint
from cbir.models.encoders import open_session

SIDE = 224
LENGTH = 64


class PlainModel:
    """The ONNX graphs give what transformers gives, as the tests check, in under half the time."""

    def __init__(self):
        pin = models.STANDARD
        files = [*pin.files, "tokenizer.json", "tokenizer_config.json"]
        self._folder = Path(
            snapshot_download(pin.repository, revision=pin.revision, allow_patterns=files)
        )
        self.installed = models.install(self._folder, Progress())

    def pictures_by_onnx(self, pictures):
        return _run(self._picture_session, _squares(pictures))

    def texts_by_onnx(self, texts):
        return _run(self._text_session, (self._vocabulary[self._tokens(text)] for text in texts))

    def pictures_by_transformers(self, pictures):
        import torch

        pixels = torch.from_numpy(_squares(pictures) / 127.5 - 1).permute(0, 3, 1, 2)
        return self._network.vision_model(pixels.contiguous()).pooler_output

    def text_by_transformers(self, text):
        import torch

        return self._network.text_model(torch.tensor([self._tokens(text)])).pooler_output

    def _open(self, tower):
        graph = tower(Checkpoint(self._folder), exact=True)
        return open_session(graph.SerializeToString(), threads=1)

    def _tokens(self, text):
        return self._tokenizer.encode(
            text.lower(), padding="max_length", max_length=LENGTH, truncation=True
        )

    @cached_property
    def _tokenizer(self):
        from transformers import AutoTokenizer

        return AutoTokenizer.from_pretrained(self._folder)

    @cached_property
    def _network(self):
        from transformers import SiglipModel

        return SiglipModel.from_pretrained(self._folder).requires_grad_(False)

    @cached_property
    def _picture_session(self):
        return self._open(siglip.picture_tower)

    @cached_property
    def _text_session(self):
        return self._open(siglip.text_tower)

    @cached_property
    def _vocabulary(self):
        return np.concatenate(list(Checkpoint(self._folder).vocabulary()))


def _squares(pictures):
    squares = [picture.resize((SIDE, SIDE), Image.Resampling.BILINEAR) for picture in pictures]
    return np.array(squares, np.float32)


def _run(session, inputs):
    return unit(np.concatenate([session.run(None, {"input": each})[0] for each in inputs]))
