"""Color spaces that a file names, where it could have carried an ICC profile."""

import struct
from functools import lru_cache
from typing import Literal, NamedTuple

# Red, green and blue in XYZ under D50, as in an ICC profile.
Primaries = tuple[tuple[float, float, float], ...]
Curve = Literal["sRGB", "PQ", "HLG"] | float  # a number is a gamma


class ColorSpace(NamedTuple):
    primaries: Primaries
    curve: Curve

    @property
    def is_hdr(self) -> bool:
        return self.curve in ("PQ", "HLG")


Profile = bytes | ColorSpace | None  # an ICC profile, a named space, or no word on the matter

SRGB = ColorSpace(
    ((0.4361, 0.2225, 0.0139), (0.3851, 0.7169, 0.0971), (0.1431, 0.0606, 0.7141)), "sRGB"
)
ADOBE_RGB = ColorSpace(
    ((0.6097, 0.3111, 0.0195), (0.2053, 0.6257, 0.0609), (0.1492, 0.0632, 0.7446)), 563 / 256
)

# By their codes in ITU-T H.273. The other codes in use are so near sRGB that viewers show them so.
_PRIMARIES: dict[int, Primaries] = {  # BT.2020, DCI-P3 and Display P3
    9: ((0.6735, 0.2790, -0.0019), (0.1657, 0.6753, 0.0300), (0.1250, 0.0456, 0.7969)),
    11: ((0.4862, 0.2267, -0.0008), (0.3239, 0.7103, 0.0432), (0.1542, 0.0630, 0.7825)),
    12: ((0.5151, 0.2412, -0.0011), (0.2920, 0.6922, 0.0419), (0.1571, 0.0666, 0.7841)),
}
_CURVES: dict[int, Curve] = {8: 1.0, 16: "PQ", 17: 2.6, 18: "HLG"}

_TAG_TABLE = 128  # where it begins in an ICC profile
_TAG_BYTES = 12


def named(primaries: int, transfer: int) -> ColorSpace:
    """The space with these codes of ITU-T H.273, which HEIF, AVIF, PNG and ICC all use."""
    return ColorSpace(_PRIMARIES.get(primaries, SRGB.primaries), _CURVES.get(transfer, "sRGB"))


def hdr_space(profile: Profile) -> ColorSpace | None:
    """The space, if it is PQ or HLG. An ICC profile can only name these, in its `cicp` tag."""
    if isinstance(profile, bytes):
        at = _tag_content(profile, b"cicp")
        codes = profile[at : at + 2] if at else b""
        profile = named(*codes) if len(codes) == 2 else None
    return profile if profile and profile.is_hdr else None


def srgb_profile() -> bytes:
    from PIL import ImageCms

    return ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()


@lru_cache
def icc_profile(space: ColorSpace) -> bytes:
    """The sRGB profile with other primaries, and perhaps with a gamma for its curve."""
    profile = bytearray(srgb_profile())

    def put(tag: bytes, numbers: tuple[float, ...], skip: int = 0) -> None:
        fixed_point = [round(number * 65536) for number in numbers]
        at = _tag_content(bytes(profile), tag) + skip
        struct.pack_into(f">{len(numbers)}i", profile, at, *fixed_point)

    for tag, xyz in zip((b"rXYZ", b"gXYZ", b"bXYZ"), space.primaries, strict=True):
        put(tag, xyz)
    if not isinstance(space.curve, str):
        put(b"rTRC", (space.curve, 1, 0, 0, 0), skip=4)  # the three channels share this curve
    return bytes(profile)


def _tag_content(profile: bytes, tag: bytes) -> int:
    """Where a tag's content begins, after its type; 0 if there is no such tag."""
    count = int.from_bytes(profile[_TAG_TABLE : _TAG_TABLE + 4])
    at = profile.find(tag, _TAG_TABLE, _TAG_TABLE + 4 + _TAG_BYTES * count)
    return int.from_bytes(profile[at + 4 : at + 8]) + 8 if at > 0 else 0
