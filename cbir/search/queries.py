"""What a search asks for. Each kind of query picks its method and turns itself into a measure."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from sqlite3 import Connection
from typing import Protocol

import numpy as np
from PIL import ImageColor

from cbir import methods
from cbir.errors import BadOption
from cbir.measures.base import Array, Measure
from cbir.measures.dense import quantize, unit
from cbir.measures.histograms import entropy
from cbir.methods.base import Method, NamedMeasure, Rerank
from cbir.search.choice import StoredMethod, choose, searchable, with_newest_model
from cbir.search.examples import Example, ExampleReader, PictureSource, album_examples
from cbir.search.options import ColorShares, Options
from cbir.text import quoted

MOST_EXAMPLES = 50
MOST_COLORS = 5
_UNLIKE_WEIGHT = 0.4  # of all the unlike examples together; the others weigh 1
_CUT_SHORT = "The text is too long to be read whole, so only its beginning was searched for."


@dataclass(frozen=True)
class Target:
    """A query, ready to be compared with one method's stored vectors."""

    stored: StoredMethod
    named: NamedMeasure
    measure: Measure
    entropy: float | None = None  # the middle of the entropy window
    examples: Sequence[Example] = field(default_factory=list)
    rerank: Rerank | None = None
    judge: Measure | None = None  # whose distances say what is strong, if not the matches' own
    remark: str | None = None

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
    if album := options.get("like_album"):
        like = [*like, *album_examples(db, album)]
    region, words = options.get("region"), (options.get("words") or "").strip()
    if (colors := options.get("colors")) is not None:
        if picture is not None or like or unlike or region or words or "epsilon" in options:
            raise BadOption("A search by colors takes no picture, words, region or epsilon.")
        return Colors(colors)
    if picture is None and (region or not (like or words)):
        raise BadOption("Give a picture to search with, or some words or colors.")
    if len(like) + len(unlike) > MOST_EXAMPLES:
        raise BadOption(f"Give at most {MOST_EXAMPLES} like and unlike examples.")
    if not words:
        choose(options)  # a wrong name is refused before any picture is decoded
    first = [] if picture is None else [reader.open(db, picture, region)]
    liked, disliked = ([reader.open(db, other) for other in side] for side in (like, unlike))
    examples = Examples(first + liked, disliked)
    return Words(words, examples) if words else examples


@dataclass(frozen=True)
class Examples:
    """Pictures of what is wanted, and perhaps of what is not."""

    liked: Sequence[Example]
    disliked: Sequence[Example] = ()

    @property
    def all(self) -> list[Example]:
        return [*self.liked, *self.disliked]

    @property
    def weights(self) -> Array:
        return np.array(
            [1 / len(self.liked) for _ in self.liked]
            + [-_UNLIKE_WEIGHT / len(self.disliked) for _ in self.disliked]
        )

    def vectors(self, db: Connection, stored: StoredMethod) -> Array:
        return np.stack([example.vector(db, stored) for example in self.all])

    def histogram(self, db: Connection) -> Array:
        return self._combined(db, searchable(db, methods.COLOR))

    def entropy(self, db: Connection) -> float:
        return self.all[0].entropy if len(self.all) == 1 else float(entropy(self.histogram(db)))

    def target(self, db: Connection, options: Options) -> Target:
        method, named = choose(options)
        all_in_library = all(example.photo for example in self.all)
        stored = (searchable if all_in_library else with_newest_model)(db, method)
        method = stored.method
        named = method.measure(named.name) or named  # a codebook has thresholds of its own
        keywords = {"parzen": True} if options.get("joint") == "parzen" else {}
        measure = named.of(self._combined(db, stored), **keywords)
        return Target(stored, named, measure, self.entropy(db), self.all, method.rerank)

    def _combined(self, db: Connection, stored: StoredMethod) -> Array:
        method = stored.method
        if len(self.all) == 1:
            return self.all[0].vector(db, stored)
        if method.blend is None:
            raise BadOption(
                f"A search by {method.name} takes one picture. Leave out like and unlike."
            )
        return method.blend(self.vectors(db, stored), self.weights)


@dataclass(frozen=True)
class Words:
    """What the photos should show. Examples, if there are any, reorder the photos that do."""

    text: str
    examples: Examples

    def target(self, db: Connection, options: Options) -> Target:
        stored = with_newest_model(db, next(each for each in methods.in_order() if each.words))
        reader, examples = stored.method.words, self.examples
        assert reader
        named = reader.measure
        _require_own_measure("words", stored.method, named, options)
        if "epsilon" in options and not examples.liked:
            raise BadOption("epsilon needs a picture, as words have no entropy. Leave it out.")
        direction, too_long = reader.read(self.text)
        measure = named.of(quantize(direction))
        remark = _CUT_SHORT if too_long else None
        target = Target(stored, named, measure, judge=measure, remark=remark)
        if not examples.all:
            return replace(target, rerank=reader.rerank)
        pull = reader.example_weight * examples.weights @ unit(examples.vectors(db, stored))
        return replace(
            target,
            measure=named.of(quantize(direction + pull)),
            entropy=examples.entropy(db) if examples.liked else None,
            examples=examples.all,
        )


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
        method = next(each for each in methods.in_order() if each.palette)
        named = method.palette
        assert named
        _require_own_measure("colors", method, named, options)
        return Target(searchable(db, method), named, named.of(self.rows))


def _require_own_measure(kind: str, method: Method, named: NamedMeasure, options: Options) -> None:
    by, measure = options.get("by") or method.name, options.get("measure") or named.name
    if (by, measure) != (method.name, named.name) or options.get("joint") == "parzen":
        raise BadOption(f"A search by {kind} has its own measure: leave out by, measure and joint.")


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
