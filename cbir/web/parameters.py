"""The parameters of a request, from its address and its form or JSON body."""

import functools
import inspect
import re
from collections.abc import Callable, Collection, Sequence
from typing import Any, TypeVar
from urllib.parse import parse_qsl

from flask import request
from werkzeug.datastructures import MultiDict
from werkzeug.routing import IntegerConverter

from cbir.errors import BadOption
from cbir.search.options import FILTERS, SWITCH
from cbir.text import UNPRINTABLE

T = TypeVar("T")

# HTML cannot carry the control characters and stray bytes that file names may hold. Pages write
# each as // and its code point, which is unambiguous because a path has // only at its start.
_ESCAPED = re.compile("(?!^)//(00[0-9a-f]{2}|d[89a-f][0-9a-f]{2})")


class WholeNumber(IntegerConverter):
    """For `<int:id>` in a route. Python refuses to read thousands of digits."""

    regex = "[0-9]{1,9}"


def escape(path: str) -> str:
    """A path as text that comes back exactly through a link or a form."""
    return UNPRINTABLE.sub(lambda found: f"//{ord(found[0]):04x}", path)


def _unescape(name: str, text: str) -> str:
    text = _ESCAPED.sub(lambda found: chr(int(found[1], 16)), text)
    if re.search("[\x00\ud800-\udc7f\udd00-\udfff]", text):
        raise BadOption(f"{name} holds a character that no name can have. Check its spelling.")
    return text


def given() -> MultiDict[str, str]:
    """Every parameter that has a value."""
    query = request.query_string.decode(errors="surrogateescape")
    pairs = parse_qsl(query, errors="surrogateescape")
    if request.method != "GET":
        pairs += _from_json() if request.is_json else request.form.items(multi=True)
    return MultiDict([(name, _unescape(name, text)) for name, text in pairs if text])


def joined(values: MultiDict[str, str]) -> dict[str, str]:
    """One text for each parameter, with commas between the values of a repeated one."""
    return {name: ",".join(texts) for name, texts in values.lists()}


def _from_json() -> list[tuple[str, str]]:
    try:
        body = request.get_json(silent=True) if request.content_length else {}
    except RecursionError:
        body = None
    if not isinstance(body, dict):
        raise BadOption("The body must be a JSON object of parameters.")
    return [(name, text) for name, value in body.items() for text in _texts(name, value)]


def _texts(name: str, value: object) -> list[str]:
    if isinstance(value, dict):  # colors with their shares
        return [f"{key}:{_text(name, share)}" for key, share in value.items()]
    items = value if isinstance(value, list) else [value]
    return [_text(name, item) for item in items if item is not None]


def _text(name: str, value: object) -> str:
    if isinstance(value, list | dict):
        raise BadOption(f"{name} is nested too deeply. Give a value, or a list of values.")
    return str(value)


def whole_number(name: str, text: str) -> int:
    if not re.fullmatch(WholeNumber.regex, text):
        raise BadOption(f"{name} must be a whole number of at most nine digits.")
    return int(text)


def whole_numbers(name: str, texts: list[str]) -> list[int]:
    """From a parameter that is repeated, has commas between its values, or both."""
    return [whole_number(name, part) for text in texts for part in text.split(",")]


def refuse_unknown(names: Collection[str], known: Collection[str]) -> None:
    for name in names:
        if name not in known:
            advice = f"Use {', '.join(known)}." if known else "Leave it out."
            raise BadOption(f"There is no option {name!r} here. {advice}")


def _convert(name: str, texts: list[str], kind: Any) -> Any:
    if kind is int:
        return whole_number(name, texts[0])
    if kind == Sequence[int]:
        return whole_numbers(name, texts)
    if kind is bool:
        if not SWITCH.allows(value := SWITCH.from_text(texts[0])):
            raise BadOption(f"{name} must be {SWITCH.expected}.")
        return value
    return texts[0]


def with_parameters(view: Callable[..., T]) -> Callable[..., T]:
    """Fill a view's keyword-only arguments from the request, and refuse any other parameter.

    A view with `**filters` takes the filters too, which the library checks.
    """
    signature = inspect.signature(view).parameters
    filters = FILTERS if "filters" in signature else []
    wanted = {
        name: parameter
        for name, parameter in signature.items()
        if parameter.kind is parameter.KEYWORD_ONLY
    }

    @functools.wraps(view)
    def call(**arguments: Any) -> T:
        values = given()
        refuse_unknown(values, [*wanted, *filters])
        arguments |= {name: values[name] for name in filters if name in values}
        for name, parameter in wanted.items():
            if name in values:
                arguments[name] = _convert(name, values.getlist(name), parameter.annotation)
            elif parameter.default is parameter.empty:
                raise BadOption(f"{name} is missing. Give it a value.")
        return view(**arguments)

    return call
