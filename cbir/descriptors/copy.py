"""The same picture, edited: candidates come from a sketch, and pixels confirm them."""

import numpy as np

from cbir.descriptors.base import Descriptor, Rerank
from cbir.descriptors.sketch import sketch
from cbir.matching.confirmation import confirm
from cbir.matching.resemblance import Resemblance

COPY = Descriptor(
    name="copy",
    version=1,
    dtype=np.uint8,
    describe=sketch,
    measures={"pixels": Resemblance},
    rerank=Rerank(shortlist=1200, distances=confirm, confirms=True),
    windowed=False,
)
