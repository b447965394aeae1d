"""The small picture that every decoder ends in."""

from dataclasses import dataclass, fields

from PIL import Image

from cbir.images import color
from cbir.images.exif import Tags, tags_of
from cbir.images.spaces import Profile

SIDE = 320

Box = tuple[float, float, float, float]

UPRIGHT = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}


@dataclass(frozen=True, kw_only=True)
class Storage:
    """How a file holds its picture, and what it holds beside it."""

    format: str
    bits: int = 8  # for each channel; a camera's sensor data counts as 16
    lossless: bool = False
    damaged: bool = False  # only a part could be read
    compound: bool = False  # it has more frames, pages, layers, a second view or a video
    gain_map: bool = False  # for HDR displays
    depth_map: bool = False


@dataclass(frozen=True)
class Picture(Storage):
    image: Image.Image  # upright, sRGB, mode "RGB", reduced
    width: int  # upright, at full size
    height: int
    orientation: int = 1  # the turn that made it upright, in EXIF's numbers
    space: tuple[str, Profile] | None = None  # the mode and profile, unless sRGB holds its colors
    alpha: Image.Image | None = None  # mode "L", to go with `image`; None if that is opaque

    @property
    def wide_gamut(self) -> bool:
        return self.space is not None


@dataclass(frozen=True)
class Decoded(Storage):
    """What a decoder found: pixels in any mode, perhaps reduced already."""

    image: Image.Image
    size: tuple[int, int]  # of the whole picture, lying as `image` does
    tags: Tags
    profile: Profile = None
    box: Box | None = None  # the part of `image` that holds the picture
    turned: bool = False  # the decoder has applied the orientation in `tags`

    def normalized(self, side: int) -> Picture:
        """Shrink first, so that the color conversion and the turn have few pixels to move."""
        image = color.resizable(self.image)
        left, top, right, bottom = box = self.box or (0, 0, *image.size)
        size = fitted((right - left, bottom - top), side)
        image = image.resize(size, Image.Resampling.HAMMING, box, reducing_gap=2)
        width, height = self.size
        orientation = self.tags.orientation if self.tags.orientation in UPRIGHT else 1
        if orientation != 1 and not self.turned:
            image = image.transpose(UPRIGHT[orientation])
            if orientation >= 5:
                width, height = height, width
        mode, profile = image.mode.removesuffix("a"), self.profile or self.tags.space
        conversion = color.conversion(profile, image.mode)
        fits_srgb = mode == "L" or (mode == "RGB" and not conversion)
        image, alpha = color.to_srgb(image, conversion)
        image.info = {}
        return Picture(
            image=image,
            width=width,
            height=height,
            orientation=orientation,
            space=None if fits_srgb else (mode, profile),
            alpha=alpha,
            **{field.name: getattr(self, field.name) for field in fields(Storage)},
        )


def of_image(image: Image.Image, format: str) -> Decoded:
    """A loaded image, with the tags and the profile that Pillow found in its file."""
    return Decoded(image, image.size, tags_of(image), image.info.get("icc_profile"), format=format)


def fitted(size: tuple[float, float], side: int) -> tuple[int, int]:
    """A size scaled down, never up, until its longer side is at most `side`."""
    scale = min(1, side / max(size))
    return max(1, round(size[0] * scale)), max(1, round(size[1] * scale))
