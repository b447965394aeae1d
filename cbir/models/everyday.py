"""Captions of everyday photos, made up from parts, to learn which photos fit almost any words."""

import random

_COUNT = 300  # more made no difference

# A caption takes one choice from each of its parts.
_PEOPLE = (
    "a man|a woman|a boy|a girl|a small child|two people|two children|a group of people|a crowd"
    "|a baby|an old man|a young woman|a man and a woman",
    "||in a blue shirt|in a red jacket|wearing a hat|dressed in black|in a white dress"
    "|with sunglasses",
    "standing|sitting|walking|running|playing|jumping|smiling|posing for a photo|riding a bike"
    "|eating|talking|swimming|climbing|playing a ball game|dancing",
)
_ANIMALS = (
    "a dog|two dogs|a black dog|a brown dog|a white dog|a cat|a horse|a bird",
    "standing|running|playing|jumping|lying|with a toy",
)
_THINGS = ("a car|a boat|a house|a church|flowers|a tree|food|a sunset",)
_KINDS = 7 * [_PEOPLE] + 2 * [_ANIMALS] + [_THINGS]
_PLACES = (
    "outside|in a park|on the beach|in the snow|in the water|on a street|on the grass|in a room"
    "|in the mountains|in the woods|at night|at a party|in front of a building|in a field|"
)


def captions() -> list[str]:
    """Always the same ones."""
    choose = random.Random(0).choice
    kinds = (_KINDS[number % len(_KINDS)] for number in range(_COUNT))
    return [" ".join(choose(part.split("|")) for part in (*kind, _PLACES)) for kind in kinds]
