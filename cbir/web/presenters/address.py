"""A search as the address of a page spells it, and what the library answers."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from urllib.parse import urlencode

from flask import url_for

from cbir import methods
from cbir.errors import BadOption
from cbir.methods import METHODS
from cbir.methods.base import Method
from cbir.records import Explanation, Photo, Result, Status
from cbir.search.choice import choose
from cbir.search.options import FILTERS, Options, parse_options
from cbir.search.queries import Colors
from cbir.web import parameters
from cbir.web.site import library, site

_PAGE_PARAMETERS = ("photo", "upload", "like", "unlike", "offset", "match")
_SIDES = ("like", "unlike")
_MOST_COPIES_UNLIKED = 10  # a search takes only so many examples


def tabs(status: Status) -> list[Method]:
    """In their order; but one that the user turned on comes first, once it covers all photos."""

    def is_ready(method: Method) -> bool:
        state = status.methods[method.name]
        return bool(state.model and state.ready and state.described >= status.photos > 0)

    return sorted(methods.in_order(), key=lambda method: not is_ready(method))


@dataclass(frozen=True)
class SearchAddress:
    values: dict[str, str]  # the address's parameters, with commas between the ids of examples

    @classmethod
    def from_request(cls) -> "SearchAddress":
        values = parameters.joined(parameters.given())
        # One form holds the measures of all methods, so a choice there overrules what it outdates.
        method, name = METHODS.get(values.get("by", "")), values.get("measure")
        if method and name and not method.measure(name):
            del values["by"]
        if method or name:
            with suppress(BadOption):  # the search will say so
                method, measure = choose({"by": values.get("by"), "measure": name})
                values["by"] = method.name
                if not measure.joint:
                    values.pop("joint", None)
        return cls(values)

    def number(self, name: str) -> int:
        return parameters.whole_number(name, self.values.get(name, "0"))

    def ids(self, name: str) -> list[int]:
        return parameters.whole_numbers(name, [self.values[name]] if name in self.values else [])

    @cached_property
    def photo(self) -> Photo | None:
        return library.photo(self.number("photo")) if "photo" in self.values else None

    @property
    def query(self) -> int | bytes | None:
        if self.photo:
            return self.photo.id
        return site.uploads.get(self.values["upload"]) if "upload" in self.values else None

    @property
    def picture(self) -> int | bytes:
        if (query := self.query) is None:
            raise BadOption("This needs a picture to compare with. Search with one first.")
        return query

    @property
    def digest(self) -> str | None:
        return self.photo.digest if self.photo else self.values.get("upload")

    @property
    def words(self) -> str:
        return self.values.get("words", "").strip()

    @property
    def kept_with_words(self) -> dict[str, str]:
        """What stays when the words change. They bring their own method and measure."""
        dropped = ("words", "by", "measure", "joint", "epsilon", "max_distance", "offset")
        return {name: value for name, value in self.values.items() if name not in dropped}

    @cached_property
    def options(self) -> Options:
        return parse_options(
            {name: text for name, text in self.values.items() if name not in _PAGE_PARAMETERS}
        )

    def option(self, name: str) -> object:
        """One option's value, if it has a sound one, whatever is wrong with the others."""
        with suppress(BadOption):
            return parse_options({name: self.values.get(name, "")}).get(name)
        return None

    @property
    def limits(self) -> list[str]:
        """The parameters that keep photos out of this search."""
        names = [*FILTERS, "folder", "max_distance", *["epsilon"] * self.method.windowed]
        return [name for name in names if name in self.values]

    @property
    def shows_figures(self) -> bool:
        """Distances mean something to whoever has chosen the measure, and little to others."""
        return bool(self.values.keys() & {"measure", "joint"})

    @property
    def method(self) -> Method:
        """The method whose tab is open, even if the search fails."""
        if self.words:
            return methods.SUBJECT
        try:
            return choose(self.options)[0]
        except BadOption:
            return METHODS.get(self.values.get("by", "")) or methods.in_order()[0]

    @property
    def palette(self) -> list[tuple[str, float]]:
        """The colors searched for, in hex, with shares that sum to 1."""
        rows = Colors(self.values["colors"]).rows
        shares = rows[:, 3] / rows[:, 3].sum()
        colors = ["#" + bytes(row[:3].astype("uint8")).hex() for row in rows]
        return list(zip(colors, shares.tolist(), strict=True))

    def with_default_method(self, status: Status) -> "SearchAddress":
        first = tabs(status)[0]
        if first.model and not self.values.keys() & {"by", "measure", "joint", "colors"}:
            return replace(self, values=self.values | {"by": first.name})
        return self

    def without_lost_examples(self) -> "SearchAddress":
        """A bookmark may name photos that have been deleted since."""
        left = {side: [photo.id for photo in library.photos(self.ids(side))] for side in _SIDES}
        if all(ids == self.ids(side) for side, ids in left.items()):
            return self
        values = self.values | {side: _joined(ids) for side, ids in left.items()}
        return replace(self, values={name: value for name, value in values.items() if value})

    def answer(self, k: int) -> Result:
        like, unlike, options = self._arguments(k)
        return library.search(self.query, like=like, unlike=unlike, **options)

    def explain(self, photo: int, k: int) -> Explanation:
        like, unlike, options = self._arguments(k)
        return library.explain(photo, self.picture, like=like, unlike=unlike, **options)

    def _arguments(self, k: int) -> tuple[list[int], list[int], Options]:
        """The examples stay in the address while a tab is open that cannot use them."""
        like, unlike = (self.ids(side) if self.method.blend else [] for side in _SIDES)
        return like, unlike, {"copies_first": self.method.copies_lead, **self.options, "k": k}

    def url(self, endpoint: str = "search.results", /, **changes: object) -> str:
        """This search from its first result, with some parameters changed or (None) removed."""
        values = self.values | {"offset": None, "match": None} | changes
        pairs = [(name, parameters.escape(str(value))) for name, value in values.items() if value]
        return f"{url_for(endpoint)}?{urlencode(pairs, safe=',:')}"

    def url_by(self, method: Method) -> str:
        return self.url(by=method.name, measure=None, joint=None, max_distance=None)

    def url_from(self, photo: int | None = None, upload: str | None = None) -> str:
        """The same method and filters for another picture."""
        dropped = ["words", "colors", "region", *_SIDES]
        if self.words or "colors" in self.values:  # which have measures and distances of their own
            dropped += ["measure", "max_distance"]
        return self.url(photo=photo, upload=upload, **dict.fromkeys(dropped))

    def url_without_limits(self) -> str:
        return self.url(**dict.fromkeys(self.limits))

    def url_without_options(self) -> str:
        return self.url(
            **dict.fromkeys(self.values.keys() - {"photo", "upload", "words", "colors"})
        )

    def url_with_example(self, files: Sequence[int], side: str | None) -> str:
        """With the files of one picture among `like` or `unlike`, or (None) in neither.

        The files come best first. One is enough to ask for more of it, and since an example leaves
        the results, that is the last. A copy that was not disliked too would stay.
        """
        examples = {name: [id for id in self.ids(name) if id not in files] for name in _SIDES}
        if side:
            examples[side] += files[-1:] if side == "like" else files[:_MOST_COPIES_UNLIKED]
        return self.url(**{name: _joined(ids) for name, ids in examples.items()})


def _joined(ids: Sequence[int]) -> str:
    return ",".join(map(str, ids))
