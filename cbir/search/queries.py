"""What a search asks for. Each kind of query picks its method and turns itself into a measure."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from sqlite3 import Connection
from typing import Protocol

import numpy as np
from PIL import ImageColor

from cbir import methods
from cbir.errors import BadOption
from cbir.measures.base import Array, Measure
from cbir.measures.histograms import blend_histograms, entropy
from cbir.methods.base import NamedMeasure
from cbir.search.choice import StoredMethod, choose, searchable
from cbir.search.examples import Example, ExampleReader, PictureSource
from cbir.search.options import ColorShares, Options
from cbir.text import quoted

MOST_EXAMPLES = 50
MOST_COLORS = 5
_UNLIKE_WEIGHT = 0.4  # of all the unlike examples together; the others weigh 1


@dataclass(frozen=True)
class Target:
    """A query, ready to be compared with one method's stored vectors."""

    stored: StoredMethod
    named: NamedMeasure
    measure: Measure
    entropy: float | None = None  # the middle of the entropy window
    examples: Sequence[Example] = field(default_factory=list)

    @property
    def sole_example(self) -> Example | None:
        return self.examples[0] if len(self.examples) == 1 else None


class Query(Protocol):
    def target(self, db: Connection, options: Options) -> Target: ...


def query_of(
    db: Connection,
    reader: ExampleReader,
    picture: PictureSource | None,
    like: Sequence[PictureSource],
    unlike: Sequence[PictureSource],
    options: Options,
) -> Query:
    """The query that the arguments of `Library.search` spell."""
    if not all(isinstance(examples, list | tuple) for examples in (like, unlike)):
        raise BadOption("like and unlike take lists of pictures.")
    region = options.get("region")
    if (colors := options.get("colors")) is not None:
        if picture is not None or like or unlike or region or "epsilon" in options:
            raise BadOption("A search by colors takes no picture, region or epsilon.")
        return Colors(colors)
    if picture is None and (region or not like):
        raise BadOption("Give a picture to search with, or some colors.")
    if len(like) + len(unlike) > MOST_EXAMPLES:
        raise BadOption(f"Give at most {MOST_EXAMPLES} like and unlike examples.")
    choose(options)  # a wrong name is refused before any picture is decoded
    first = [] if picture is None else [reader.open(db, picture, region)]
    liked, disliked = ([reader.open(db, other) for other in side] for side in (like, unlike))
    return Examples(first + liked, disliked)


@dataclass(frozen=True)
class Examples:
    """Pictures of what is wanted, and perhaps of what is not."""

    liked: Sequence[Example]
    disliked: Sequence[Example] = ()

    def target(self, db: Connection, options: Options) -> Target:
        method, named = choose(options)
        stored = searchable(db, method)
        named = stored.method.measure(named.name) or named  # a codebook has thresholds of its own
        vector, bits = self._combined(db, stored)
        keywords = {"parzen": True} if options.get("joint") == "parzen" else {}
        measure = named.of(vector, **keywords)
        return Target(stored, named, measure, bits, [*self.liked, *self.disliked])

    def _combined(self, db: Connection, stored: StoredMethod) -> tuple[Array, float]:
        """One vector and one entropy for all the examples."""
        examples, method = [*self.liked, *self.disliked], stored.method
        if len(examples) == 1:
            return examples[0].vector(db, stored), examples[0].entropy
        if method.blend is None:
            raise BadOption(
                f"A search by {method.name} takes one picture. Leave out like and unlike."
            )
        weights = np.array(
            [1 / len(self.liked) for _ in self.liked]
            + [-_UNLIKE_WEIGHT / len(self.disliked) for _ in self.disliked]
        )
        own = np.stack([example.vector(db, stored) for example in examples])
        colors = np.stack([example.histogram(db) for example in examples])
        return method.blend(own, weights), float(entropy(blend_histograms(colors, weights)))


class Colors:
    """A few colors with their shares."""

    def __init__(self, colors: ColorShares) -> None:
        if isinstance(colors, Mapping):
            colors = [f"{color}:{share}" for color, share in colors.items()]
        entries = colors.split(",") if isinstance(colors, str) else colors
        if not 1 <= len(entries) <= MOST_COLORS:
            raise BadOption(f"Give one to {MOST_COLORS} colors, such as #d02020:60,#2040c0:40.")
        # A row for each color: red, green, blue, and its share.
        self.rows = np.array([_color_and_share(str(entry)) for entry in entries])
        unstated = np.isnan(self.rows[:, 3])
        if unstated.any() and not unstated.all():
            raise BadOption("Give a share for every color, or for none.")
        self.rows[unstated, 3] = 1

    def target(self, db: Connection, options: Options) -> Target:
        by, measure = options.get("by"), options.get("measure")
        for method in methods.in_order() if options.get("joint") != "parzen" else ():
            named = method.palette
            if named and by in (None, method.name) and measure in (None, named.name):
                return Target(searchable(db, method), named, named.of(self.rows))
        raise BadOption("A search by colors has its own measure: leave out by, measure and joint.")


def _color_and_share(entry: str) -> tuple[float, ...]:
    color, _, share = (part.strip() for part in entry.partition(":"))
    try:
        rgb = ImageColor.getrgb(re.sub("^(?=[0-9a-fA-F]{6}$)", "#", color))[:3]
        amount = float(share.removesuffix("%")) if share else math.nan
        if not share or 0 < amount < 1e9:
            return *rgb, amount
    except ValueError:
        pass
    raise BadOption(f"{quoted(entry)} is no color with a share above 0. Write it like #d02020:60.")
