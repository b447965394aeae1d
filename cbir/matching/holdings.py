"""What a file holds besides the pixels that we compare: by its format, at its end, in its tags."""

from dataclasses import fields

from cbir.images import Picture, endings
from cbir.matching.versions import NONE, Advantage
from cbir.metadata import Facts

COMPARED_BITS = 8

_NAMED_FACTS = {
    "camera": Advantage.CAMERA,
    "captured": Advantage.DATE,
    "dates": Advantage.DATE,
    "latitude": Advantage.POSITION,
    "longitude": Advantage.POSITION,
    "keywords": Advantage.KEYWORDS,
    "caption": Advantage.CAPTION,
    "rating": Advantage.RATING,
}


def in_format(picture: Picture, other: Picture) -> Advantage:
    advantages = {
        Advantage.UNDAMAGED: other.damaged and not picture.damaged,
        Advantage.PIXELS: picture.width * picture.height > other.width * other.height,
        Advantage.BITS: picture.bits > max(other.bits, COMPARED_BITS),
        Advantage.GAIN_MAP: picture.gain_map and not other.gain_map,
        Advantage.DEPTH_MAP: picture.depth_map and not other.depth_map,
        Advantage.GAMUT: picture.space not in (None, other.space),
        Advantage.LOSSLESS: picture.lossless and not other.lossless,
    }
    return Advantage(sum(advantage for advantage, holds in advantages.items() if holds))


def at_the_end(data: bytes, other: bytes) -> Advantage:
    own, theirs = endings.appendix(data), endings.appendix(other)
    if theirs is None and own is not None:
        return Advantage.UNDAMAGED | (Advantage.APPENDIX if own else NONE)
    holds_more = (own and own not in (theirs or b"")) or endings.continues(data, other)
    return Advantage.APPENDIX if holds_more else NONE


def in_facts(sources: list[Facts], others: list[Facts]) -> Advantage:
    """Every fact that the reader knows is compared, so that a new one is safe from the start."""
    advantages = NONE
    for field in fields(Facts):
        own, theirs = (
            {value for facts in side for value in _values(facts, field.name)}
            for side in (sources, others)
        )
        if not own <= theirs:
            advantages |= _NAMED_FACTS.get(field.name, Advantage.TAGS)
    return advantages


def _values(facts: Facts, name: str) -> set[object]:
    if name == "dates":  # every copy has a time at which it was saved
        return {date.time for date in facts.dates if date.source != "saved"}
    value = getattr(facts, name)
    if name == "captured" and value:  # a time with a fraction also holds its whole second
        return {value, value.replace(microsecond=0)}
    if name == "rating":  # 0 means that none was given
        return {value} - {None, 0}
    return set(value) if isinstance(value, tuple) else {value} - {None}
