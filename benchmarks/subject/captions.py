"""How often a caption finds its photo, and whether `strong` tells that from a thing not there."""

from pathlib import Path

import numpy as np
from PIL import Image

from cbir.evaluation.captions import RANKS, read_captions, score_captions
from cbir.evaluation.labelled import temporary_library
from cbir.jobs import Progress

# Things that everyday photos seldom show. The list is model-written.
ABSENT = Path(__file__).with_name("absent.txt").read_text(encoding="utf-8").splitlines()


def run(plain, folder, file):
    captions = read_captions(file, folder)
    with temporary_library() as library:
        library.index(folder, subject=True)
        ours = score_captions(library, captions, Progress())
        refused = sum(library.search(words=thing).strong == 0 for thing in ABSENT)
    print(f"{ours.photos:,} photos and {ours.captions:,} captions; recall within {RANKS}")
    print("cbir, from its thumbnails:  ", *(f"{share:.3f}" for share in ours.recall))
    print("Plain model, from the files:", *(f"{share:.3f}" for share in _recall(plain, captions)))
    print(f"The strong matches hold a caption's photo: {ours.strong:.3f}")
    print(f"No match is strong for {refused} of {len(ABSENT)} absent things")


def _recall(plain, captions):
    paths = sorted({caption.photo for caption in captions})
    pictures = [plain.pictures_by_onnx([Image.open(path).convert("RGB")])[0] for path in paths]
    cosines = plain.texts_by_onnx(caption.text for caption in captions) @ np.array(pictures).T
    own = cosines[np.arange(len(captions)), [paths.index(caption.photo) for caption in captions]]
    ahead = (cosines > own[:, None]).sum(axis=1)
    return [np.mean(ahead < rank) for rank in RANKS]
