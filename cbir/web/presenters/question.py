"""A search as the address of a page spells it, and what the library answers."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any
from urllib.parse import urlencode

from flask import url_for

from cbir.descriptors import METHODS
from cbir.errors import BadOption
from cbir.measures import JOINT_MEASURES
from cbir.records import Photo, Result, Status
from cbir.search.options import check_region, parse_options, read_colors
from cbir.web import parameters
from cbir.web.site import library, site

_PAGE_PARAMETERS = ("photo", "upload", "like", "unlike", "offset", "match")


def subject_is_ready(status: Status) -> bool:
    """Whether "Same subject" covers the whole library, and is therefore offered first."""
    subject = status.subject
    return bool(subject.installed and subject.model and subject.described >= status.photos > 0)


@dataclass(frozen=True)
class Question:
    values: dict[str, str]  # the address's parameters, with commas between the ids of examples

    @classmethod
    def from_request(cls) -> "Question":
        values = parameters.joined(parameters.given())
        # One form holds the measures of all methods, so a choice there overrules what it outdates.
        if "measure" in values and values["measure"] not in METHODS.get(values.get("by", ""), ()):
            values.pop("by", None)
        if values.get("measure", "nmi") not in JOINT_MEASURES:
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

    @cached_property
    def options(self) -> dict[str, Any]:
        options = parse_options(
            {name: text for name, text in self.values.items() if name not in _PAGE_PARAMETERS}
        )
        if "region" in options:  # the page draws it even if the search fails
            check_region(options["region"])
        return options

    @property
    def palette(self) -> list[tuple[str, float]]:
        """The colors searched for, in hex, with shares that sum to 1."""
        rows = read_colors(self.values["colors"])
        shares = rows[:, 3] / rows[:, 3].sum()
        colors = ["#" + bytes(row[:3].astype("uint8")).hex() for row in rows]
        return list(zip(colors, shares.tolist(), strict=True))

    def with_default_method(self, status: Status) -> "Question":
        if subject_is_ready(status) and not self.values.keys() & {"by", "measure", "colors"}:
            return replace(self, values=self.values | {"by": "subject"})
        return self

    def answer(self, k: int) -> Result:
        like, unlike = self.ids("like"), self.ids("unlike")
        options: dict[str, Any] = {**self.options, "k": k}
        return library.search(self.query, like=like, unlike=unlike, **options)

    def copies(self, k: int) -> Result:
        kept = {"folder", "after", "before", "region"} & self.options.keys()
        return library.search(self.picture, by="copy", k=k, **{n: self.options[n] for n in kept})

    def url(self, endpoint: str = "search.results", /, **changes: object) -> str:
        """This search from its first result, with some parameters changed or (None) removed."""
        values = self.values | {"offset": None, "match": None} | changes
        pairs = [(name, parameters.escape(str(value))) for name, value in values.items() if value]
        return f"{url_for(endpoint)}?{urlencode(pairs, safe=',:')}"

    def url_by(self, by: str) -> str:
        examples = ("like", "unlike") if by == "copy" else ()
        return self.url(by=by, **dict.fromkeys(("measure", "joint", "max_distance", *examples)))

    def url_from(self, photo: int | None) -> str:
        """The same method and filters for another picture."""
        query = ("upload", "colors", "region", "like", "unlike")
        return self.url(photo=photo, **dict.fromkeys(query))

    def url_without_options(self) -> str:
        return self.url(**dict.fromkeys(self.values.keys() - {"photo", "upload", "colors"}))

    def url_with_example(self, photo: int, side: str | None) -> str:
        """With this photo among `like` or `unlike`, or (None) in neither."""
        examples = {
            name: [other for other in self.ids(name) if other != photo] + [photo] * (name == side)
            for name in ("like", "unlike")
        }
        return self.url(**{name: ",".join(map(str, ids)) for name, ids in examples.items()})
