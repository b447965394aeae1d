"""Checks the arguments of public methods against their annotations."""

import functools
import inspect
import os
import reprlib
import types
import typing
from collections import abc
from collections.abc import Callable
from numbers import Integral, Real
from os import PathLike
from typing import Any, NamedTuple, TypeVar

import numpy as np

from cbir.errors import BadOption
from cbir.text import printable

Class = TypeVar("Class", bound=type)

_LARGEST = 2**63 - 1  # of SQLite's integers
_CHECKED: set[type] = set()


class _Mismatch(Exception):
    """A value is not of the type asked for."""


class _Type(NamedTuple):
    name: str  # for a message: "a whole number"
    take: Callable[[Any], Any]  # gives the value to pass on, or raises `_Mismatch`


def checked(cls: Class) -> Class:
    """Make a class's constructor and public methods raise `BadOption` for a wrong type.

    The same goes for the parts that it hands out as cached properties, such as `duplicates`.
    NumPy's numbers are passed on as Python's, which SQLite can bind, and iterables as lists.
    """
    if cls in _CHECKED:
        return cls
    _CHECKED.add(cls)
    for name, member in list(vars(cls).items()):
        if name == "__init__" or not name.startswith("_"):
            if isinstance(member, staticmethod):
                setattr(cls, name, staticmethod(_checking(member.__func__)))
            elif inspect.isfunction(member):
                setattr(cls, name, _checking(member))
            elif isinstance(member, functools.cached_property):
                member.func = _handing_out(member.func)
    return cls


def _handing_out(make: Callable[[Any], object]) -> Callable[[Any], object]:
    def make_checked(owner: object) -> object:
        part = make(owner)
        if type(part).__module__.startswith("cbir."):
            checked(type(part))
        return part

    return make_checked


def _checking(function: Callable[..., Any]) -> Callable[..., Any]:
    title = function.__qualname__.removesuffix(".__init__")
    parameters = inspect.signature(function).parameters
    by_position = [name for name, p in parameters.items() if p.kind <= p.POSITIONAL_OR_KEYWORD]
    rest = {p.kind: name for name, p in parameters.items()}  # the names of *args and **kwargs
    more_positions = rest.get(inspect.Parameter.VAR_POSITIONAL, "")

    @functools.cache
    def type_of(name: str) -> _Type:
        return _type(parameters[name].annotation if name in parameters else Any)

    def take(name: str, value: Any) -> Any:
        try:
            return type_of(name).take(value)
        except _Mismatch:
            subject = f"each of {name}" if name == more_positions else name
            given = printable(reprlib.repr(value))
            message = f"In {title}(), {subject} must be {type_of(name).name}, not {given}."
            raise BadOption(message) from None

    @functools.wraps(function)
    def call(*arguments: Any, **keywords: Any) -> Any:
        names = by_position + [more_positions] * (len(arguments) - len(by_position))
        return function(
            *map(take, names, arguments),
            **{name: take(name, value) for name, value in keywords.items()},
        )

    return call


def _type(annotation: Any) -> _Type:
    origin, parts = typing.get_origin(annotation) or annotation, typing.get_args(annotation)
    if origin in (typing.Union, types.UnionType):
        return _one_of(parts)
    if origin is typing.Literal:
        return _where(" or ".join(map(repr, parts)), parts.__contains__)
    if origin in (abc.Iterable, abc.Sequence, abc.Collection, list):
        return _list_of(_type(parts[0] if parts else Any))
    if origin is tuple:  # whoever takes it checks its length
        items = _list_of(_type(parts[0] if len(set(parts) - {...}) == 1 else Any))
        return _Type(items.name, lambda value: tuple(items.take(value)))
    if origin in _PLAIN:
        return _PLAIN[origin]
    if isinstance(origin, type) and origin not in (Any, inspect.Parameter.empty):
        article = "an" if origin.__name__[0] in "AEIOU" else "a"
        return _where(f"{article} {origin.__name__}", lambda value: isinstance(value, origin))
    return _Type("anything", lambda value: value)


def _where(
    name: str, fits: Callable[[Any], bool], convert: Callable[[Any], Any] = lambda value: value
) -> _Type:
    def take(value: Any) -> Any:
        if not fits(value):
            raise _Mismatch
        return convert(value)

    return _Type(name, take)


def _one_of(annotations: tuple[Any, ...]) -> _Type:
    if any(typing.get_origin(annotation) is PathLike for annotation in annotations):
        annotations = tuple(other for other in annotations if other is not str)  # it is a path
    # A switch takes 0 and 1, so it must come after whole numbers.
    choices = [_type(part) for part in sorted(annotations, key=lambda part: part is bool)]
    optional = types.NoneType in annotations

    def take(value: Any) -> Any:
        if value is None and optional:
            return None
        for choice in choices:
            try:
                return choice.take(value)
            except _Mismatch:
                continue
        raise _Mismatch

    return _Type(" or ".join(choice.name for choice in choices if choice.name != "None"), take)


def _list_of(item: _Type) -> _Type:
    return _where(
        f"a list, each item {item.name}",
        lambda value: np.iterable(value) and not isinstance(value, str | bytes),
        lambda values: [item.take(value) for value in values],
    )


def _is_text(value: Any) -> bool:
    """No path, name or query holds a NUL, and the system refuses one with a `ValueError`."""
    return isinstance(value, str) and "\0" not in value


def _is_path(value: Any) -> bool:
    try:
        os.fsencode(value)
    except (TypeError, UnicodeError):
        return False
    return _is_text(os.fspath(value))


def _within_sqlite(number: Integral) -> int:
    """No id or count is that large, so the answer stays the same."""
    return max(-_LARGEST, min(int(number), _LARGEST))


def _is_number(value: Any, kind: type) -> bool:
    return isinstance(value, kind) and not isinstance(value, bool)


_PLAIN = {
    types.NoneType: _where("None", lambda value: value is None),
    bool: _where(
        "True or False",
        lambda value: value is None or (isinstance(value, Integral | np.bool_) and value in (0, 1)),
        bool,
    ),
    int: _where("a whole number", lambda value: _is_number(value, Integral), _within_sqlite),
    float: _where("a number", lambda value: _is_number(value, Real)),
    str: _where("text", _is_text),
    bytes: _where("bytes", lambda value: isinstance(value, bytes)),
    PathLike: _where("a path", _is_path),
}
