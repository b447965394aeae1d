"""What transformers makes of a model's folder."""

from importlib.util import find_spec

import numpy as np
import pytest
from PIL import Image

from cbir.measures.dense import unit
from tests.models.tiny import in_ci

needs_oracle = pytest.mark.skipif(
    not (find_spec("transformers") or in_ci), reason='needs pip install ".[oracle]"'
)


class Oracle:
    def __init__(self, folder):
        import transformers

        self._model, report = transformers.SiglipModel.from_pretrained(
            folder, output_loading_info=True
        )
        assert not report["missing_keys"]
        self._model.requires_grad_(False)

    def picture(self, image):
        import torch

        side = self._model.config.vision_config.image_size
        pixels = np.asarray(image.resize((side, side), Image.Resampling.BILINEAR), np.float32)
        inputs = torch.from_numpy(pixels / 127.5 - 1).permute(2, 0, 1)[None]
        return unit(self._model.vision_model(inputs).pooler_output[0].numpy())

    def text(self, tokens):
        import torch

        return unit(self._model.text_model(torch.tensor([tokens])).pooler_output[0].numpy())
