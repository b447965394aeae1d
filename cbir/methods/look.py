"""What looks most alike."""

from cbir.descriptors import look
from cbir.measures.dense import Angle, blend_directions
from cbir.measures.neighborhood import Diffusion
from cbir.methods.base import Cut, Method, NamedMeasure, Rerank

DIFFUSION = Diffusion(
    stable=look.STABLE_DIMENSIONS, neighbors=12, temperature=0.08, persistence=0.93, influence=0.45
)

LOOK = Method(
    name="look",
    label="Looks alike",
    hint="Photos with similar colors, textures and layout",
    order=10,
    descriptor=look.DESCRIPTOR,
    measures=[NamedMeasure("angle", "Angle", Angle, strong=Cut(worst=0.95))],
    rerank=Rerank(500, lambda rows: DIFFUSION.distances(rows.query, rows.vectors)),
    copies_lead=True,
    blend=blend_directions,
)
