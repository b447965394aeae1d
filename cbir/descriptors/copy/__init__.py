"""The same picture, edited: candidates come from a sketch, and pixels confirm them."""

import numpy as np

from cbir.descriptors.base import Descriptor, Rerank
from cbir.descriptors.copy.confirmation import confirm
from cbir.descriptors.copy.resemblance import Resemblance
from cbir.descriptors.copy.sketch import sketch

COPY = Descriptor(
    name="copy",
    version=1,
    dtype=np.uint8,
    describe=sketch,
    measures={"pixels": Resemblance},
    rerank=Rerank(shortlist=1200, distances=confirm, confirms=True),
    windowed=False,
)
