"""A search as the address of a page spells it, and what the library answers."""

from dataclasses import dataclass, replace
from functools import cached_property
from urllib.parse import urlencode

from flask import url_for

from cbir import methods
from cbir.errors import BadOption
from cbir.methods import METHODS
from cbir.methods.base import Method
from cbir.records import Photo, Result, Status
from cbir.search.choice import choose
from cbir.search.options import Options, parse_options
from cbir.search.queries import Colors
from cbir.web import parameters
from cbir.web.site import library, site

_PAGE_PARAMETERS = ("photo", "upload", "like", "unlike", "offset", "match")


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
        if name := values.get("measure"):
            if (method := METHODS.get(values.get("by", ""))) and not method.measure(name):
                del values["by"]
            if not any((found := each.measure(name)) and found.joint for each in METHODS.values()):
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

    def answer(self, k: int) -> Result:
        options: Options = {"copies_first": self.method.copies_lead}
        options |= self.options | {"k": k}
        return library.search(
            self.query, like=self.ids("like"), unlike=self.ids("unlike"), **options
        )

    def url(self, endpoint: str = "search.results", /, **changes: object) -> str:
        """This search from its first result, with some parameters changed or (None) removed."""
        values = self.values | {"offset": None, "match": None} | changes
        pairs = [(name, parameters.escape(str(value))) for name, value in values.items() if value]
        return f"{url_for(endpoint)}?{urlencode(pairs, safe=',:')}"

    def url_by(self, method: Method) -> str:
        examples = () if method.blend else ("like", "unlike")
        return self.url(
            by=method.name, **dict.fromkeys(("measure", "joint", "max_distance", *examples))
        )

    def url_from(self, photo: int | None) -> str:
        """The same method and filters for another picture."""
        query = ("upload", "words", "colors", "region", "like", "unlike")
        return self.url(photo=photo, **dict.fromkeys(query))

    def url_without_options(self) -> str:
        return self.url(
            **dict.fromkeys(self.values.keys() - {"photo", "upload", "words", "colors"})
        )

    def url_with_example(self, photo: int, side: str | None) -> str:
        """With this photo among `like` or `unlike`, or (None) in neither."""
        examples = {
            name: [other for other in self.ids(name) if other != photo] + [photo] * (name == side)
            for name in ("like", "unlike")
        }
        return self.url(**{name: ",".join(map(str, ids)) for name, ids in examples.items()})
