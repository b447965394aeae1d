"""The same picture, edited: candidates come from a sketch, and pixels confirm them."""

from cbir.descriptors import sketch
from cbir.matching.confirmation import confirm
from cbir.matching.resemblance import Resemblance
from cbir.methods.base import Method, NamedMeasure, Rerank

COPY = Method(
    name="copy",
    label="Copies",
    hint="The same picture, even if resized, cropped or edited",
    order=40,
    descriptor=sketch.DESCRIPTOR,
    measures=[NamedMeasure("pixels", "Agreement of the pixels", Resemblance)],
    rerank=Rerank(shortlist=1200, distances=confirm, confirms=True),
    windowed=False,
)
