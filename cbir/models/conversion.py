"""From the published files to those that are run, which are smaller and load at once."""

import shutil
from pathlib import Path

import numpy as np
from PIL import Image

from cbir.jobs import Progress
from cbir.models import installed, siglip
from cbir.models.checkpoint import Checkpoint
from cbir.models.encoders import PictureEncoder, TextEncoder


def convert(source: Path, target: Path, progress: Progress) -> None:
    """Raises if the result does not run, or gives anything but numbers."""
    progress.begin("Preparing the model")
    checkpoint = Checkpoint(source)
    (target / installed.PICTURE_TOWER).write_bytes(siglip.picture_tower(checkpoint))
    progress.check()
    (target / installed.TEXT_TOWER).write_bytes(siglip.text_tower(checkpoint))
    with (target / installed.VOCABULARY).open("wb") as file:
        for rows in checkpoint.vocabulary():
            file.write(rows.astype("<f2").tobytes())
            progress.check()
    shutil.copyfile(checkpoint.tokenizer, target / installed.TOKENIZER)

    picture = PictureEncoder(target).encode(Image.new("RGB", (1, 1)))
    if not np.isfinite(picture @ TextEncoder(target).encode("a photo")):
        raise ValueError("The weights are not numbers.")
