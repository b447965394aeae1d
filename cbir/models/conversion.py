"""From the published files to those that are run, which are smaller and load at once."""

import shutil
from pathlib import Path

import numpy as np
import onnx
from PIL import Image

from cbir.jobs import Progress
from cbir.models import everyday, installed, siglip
from cbir.models.checkpoint import Checkpoint
from cbir.models.encoders import PictureEncoder, TextEncoder


def convert(source: Path, target: Path, progress: Progress) -> None:
    """Raises if the result does not run, or gives anything but numbers."""
    progress.begin("Preparing the model")
    checkpoint = Checkpoint(source)
    _save(
        siglip.picture_tower(checkpoint),
        target / installed.PICTURE_TOWER,
        installed.PICTURE_WEIGHTS,
    )
    progress.check()
    _save(siglip.text_tower(checkpoint), target / installed.TEXT_TOWER, installed.TEXT_WEIGHTS)
    with (target / installed.VOCABULARY).open("wb") as file:
        for rows in checkpoint.vocabulary():
            file.write(rows.astype("<f2").tobytes())
            progress.check()
    shutil.copyfile(checkpoint.tokenizer, target / installed.TOKENIZER)

    text, vectors = TextEncoder(target), []
    for caption in everyday.captions():
        vectors.append(text.encode(caption))
        progress.check()
    np.save(target / installed.EVERYDAY, vectors)
    if not np.isfinite(vectors @ PictureEncoder(target).encode(Image.new("RGB", (1, 1)))).all():
        raise ValueError("The weights are not numbers.")


def _save(tower: onnx.ModelProto, file: Path, weights: str) -> None:
    """With its weights in a file of their own, a graph takes less time and memory to load."""
    onnx.save(tower, file, save_as_external_data=True, location=weights)
