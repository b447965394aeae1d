"""A wrong type at the public face is a `BadOption`, and what worked before still does."""

import inspect
import os
from functools import cached_property

import numpy as np
import pytest

from cbir import Library
from cbir.errors import BadOption

pytestmark = pytest.mark.usefixtures("_no_workers")


def public_methods(library):
    """Of the library, and of the objects that it hands out."""
    handed_out = [n for n, m in vars(Library).items() if isinstance(m, property | cached_property)]
    handed_out += [name for name in vars(library) if name[0] != "_" and name != "path"]
    for face in (library, *(getattr(library, name) for name in handed_out)):
        for name, method in inspect.getmembers(face, inspect.isroutine):
            if not name.startswith("_"):
                yield method


def test_every_argument_of_every_public_method_is_checked(library):
    wrong, tried = object(), 0
    for method in public_methods(library):
        for name, parameter in inspect.signature(method).parameters.items():
            if parameter.kind is not parameter.VAR_KEYWORD:
                repeated = parameter.kind is parameter.VAR_POSITIONAL
                with pytest.raises(BadOption, match=f"{name} must be"):
                    method(wrong, wrong) if repeated else method(**{name: wrong})
                tried += 1
    assert tried > 40


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda lib: lib.index(["a"]), r"index\(\), each of folders must be a path, not \['a'\]"),
        (lambda lib: lib.photo("a.jpg"), "id must be a whole number, not 'a.jpg'"),
        (lambda lib: lib.photo(True), "id must be a whole number"),
        (lambda lib: lib.photos(3), "ids must be a list"),
        (lambda lib: lib.photos([1, "2"]), "each item a whole number"),
        (lambda lib: lib.search(1, like="a.jpg"), "like must be a list"),
        (lambda lib: lib.forget(offline="no"), "offline must be True or False"),
        (lambda lib: lib.add_folder("a\0b"), "must be a path"),
        (lambda lib: lib.add_folder("\ud800" if os.name == "posix" else 1), "must be a path"),
        (lambda lib: Library(7), r"In Library\(\), path must be a path, not 7"),
    ],
)
def test_the_message_names_the_argument_and_what_it_takes(library, call, message):
    with pytest.raises(BadOption, match=message):
        call(library)


def test_numpy_values_and_any_iterable_serve(indexed):
    assert indexed.photo(np.int64(1)).id == 1
    for ids in (np.array([2, 1]), (id for id in (2, 1)), range(2, 0, -1), {2: "", 1: ""}):
        assert [photo.id for photo in indexed.photos(ids)] == [2, 1]
    found = indexed.search(np.int32(1), k=np.int64(3), like=np.array([2]), region=[0, 0, 1, 0.5])
    assert len(found.matches) == 3
    assert indexed.forget(missing=1) == 0
    assert indexed.skipped(limit=2**70) == indexed.photos([2**70]) == []
