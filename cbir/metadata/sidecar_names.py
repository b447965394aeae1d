"""Which XMP and Takeout files belong to which photo, by their names alone."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from unicodedata import normalize

from cbir.images import is_picture_name

_TAKEOUT_ENDING = "supplemental-metadata"
_TAKEOUT_CUT = 46  # characters: Takeout cuts a JSON file's name here, before ".json"
_NUMBERED = re.compile(r"(.*)(\(\d+\))", re.DOTALL)
# What Google Photos adds to the name of an edited copy, in the account's language.
_EDITED = re.compile(
    r"-(?:edited|effects|smile|mix|bearbeitet|modifié|editado|ha editado|editat|modificato|bewerkt"
    r"|edytowane|redigerad|redigeret|redigert|muokattu|upraveno|szerkesztve|düzenlendi|изменено"
    r"|измененный|編集済み|已修改|已編輯|수정됨|edite?|edi?)$"
)


def is_sidecar_name(name: str) -> bool:
    return name[-5:].lower().endswith((".xmp", ".json"))


def find_sidecars(names: Iterable[str]) -> dict[str, list[str]]:
    """The sidecars of each photo that has any, best first, given all the names in a folder."""
    names = list(names)
    by_subject = defaultdict(list)
    for name in sorted(filter(is_sidecar_name, names)):
        by_subject[_subject(name)].append(name)
    if not by_subject:
        return {}
    found = {}
    for name in filter(is_picture_name, names):
        folded = _folded(name)
        xmp = [("xmp", folded, ""), ("xmp", folded.rpartition(".")[0], "")]
        takeout = next((key for key in _takeout_subjects(folded) if key in by_subject), None)
        keys = [*xmp, takeout] if takeout else xmp
        if sidecars := [sidecar for key in keys for sidecar in by_subject.get(key, ())]:
            found[name] = sidecars
    return found


def _folded(name: str) -> str:
    return normalize("NFC", name).lower()


def _subject(sidecar: str) -> tuple[str, str, str]:
    """A sidecar's kind, the name that it describes, and the "(1)" that Takeout moved behind it."""
    stem, _, kind = _folded(sidecar).rpartition(".")
    if kind == "xmp":
        return kind, stem, ""
    stem, number = _without_number(stem)
    return kind, _without_ending(stem), number


def _takeout_subjects(photo: str) -> Iterator[tuple[str, str, str]]:
    """What the photo's JSON file may be named after, the likeliest first."""
    stem, _, extension = photo.rpartition(".")
    yield "json", photo, ""
    plain, number = _without_number(stem)
    # An edited copy has no JSON file of its own. Its number stands before or after the word.
    original, earlier_number = _without_number(_EDITED.sub("", plain))
    for base, suffix in ((stem, ""), (plain, number), (original, number or earlier_number)):
        yield "json", f"{base}.{extension}", suffix
        yield "json", _without_ending(f"{base}.{extension}"[:_TAKEOUT_CUT]), suffix
        yield "json", base, suffix
    if original != plain:  # the edit of a HEIC file is a JPEG
        yield "json", f"{original}.heic", number or earlier_number


def _without_number(stem: str) -> tuple[str, str]:
    match = _NUMBERED.fullmatch(stem) if stem.endswith(")") else None
    return (match[1], match[2]) if match else (stem, "")


def _without_ending(stem: str) -> str:
    """Drop as much of ".supplemental-metadata" as the cut has left."""
    name, dot, ending = stem.rpartition(".")
    return name if dot and _TAKEOUT_ENDING.startswith(ending) else stem
