"""The same picture, edited. `cbir.search.copies` confirms the nearest sketches on their pixels."""

from cbir.descriptors import sketch
from cbir.matching.resemblance import Resemblance
from cbir.methods.base import Method, NamedMeasure

COPY = Method(
    name="copy",
    label="Copies",
    hint="The same picture, even if resized, cropped or edited",
    order=40,
    descriptor=sketch.DESCRIPTOR,
    measures=[NamedMeasure("pixels", "Agreement of the pixels", Resemblance)],
    confirms=True,
    windowed=False,
)
