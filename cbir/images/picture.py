"""The small picture that every decoder ends in."""

from dataclasses import dataclass
from datetime import datetime

from PIL import Image

from cbir.images import color
from cbir.images.exif import Tags

SIDE = 320

Box = tuple[float, float, float, float]

_UPRIGHT = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}


@dataclass(frozen=True)
class Picture:
    image: Image.Image  # upright, sRGB, mode "RGB", reduced
    width: int  # upright, at full size
    height: int
    format: str
    taken: datetime | None  # by the camera's clock
    camera: str | None
    damaged: bool  # only a part could be read
    compound: bool  # the file holds more: frames, pages, layers, a second view or a video
    alpha: Image.Image | None = None  # mode "L", to go with `image`; None if that is opaque


@dataclass(frozen=True)
class Decoded:
    """What a decoder found: pixels in any mode, perhaps reduced already, and not yet turned."""

    image: Image.Image
    size: tuple[int, int]  # of the whole picture, before turning
    format: str
    tags: Tags
    box: Box | None = None  # the part of `image` that holds the picture
    damaged: bool = False
    compound: bool = False

    def normalized(self, side: int) -> Picture:
        """Shrink first, so that the color conversion and the turn have few pixels to move."""
        image = color.resizable(self.image)
        left, top, right, bottom = box = self.box or (0, 0, *image.size)
        size = fitted((right - left, bottom - top), side)
        image = image.resize(size, Image.Resampling.HAMMING, box, reducing_gap=2)
        width, height = self.size
        if self.tags.orientation in _UPRIGHT:
            image = image.transpose(_UPRIGHT[self.tags.orientation])
            if self.tags.orientation >= 5:
                width, height = height, width
        image, alpha = color.to_srgb(image, self.image.info.get("icc_profile"))
        image.info = {}
        return Picture(
            image=image,
            width=width,
            height=height,
            format=self.format,
            taken=self.tags.taken,
            camera=self.tags.camera,
            damaged=self.damaged,
            compound=self.compound,
            alpha=alpha,
        )


def fitted(size: tuple[float, float], side: int) -> tuple[int, int]:
    """A size scaled down, never up, until its longer side is at most `side`."""
    scale = min(1, side / max(size))
    return max(1, round(size[0] * scale)), max(1, round(size[1] * scale))
