"""JPEG XL. Its plugin decodes on opening, so the size is read from the header here first."""

from dataclasses import replace
from io import BytesIO

from pillow_jxl import Decoder, JpegXLImagePlugin

from cbir.images import exif, jpeg, limits
from cbir.images.boxes import boxes
from cbir.images.picture import Decoded

_PIXEL_BYTES = 20
_SIGNATURE = b"\xff\x0a"
_RATIOS = ((1, 1), (12, 10), (4, 3), (3, 2), (16, 9), (5, 4), (2, 1))


def decode(data: bytes, side: int) -> Decoded:
    header = _Header(data)
    width, height = header.size()
    limits.admit_pixels((width, height), len(data) + _PIXEL_BYTES * width * height)
    if limits.in_worker():
        JpegXLImagePlugin.DECODE_THREADS = 0
    if not data.startswith(_SIGNATURE) and any(kind == b"jbrd" for kind, _, _ in boxes(data)):
        # A repacked JPEG unpacks to its very bytes, which decode faster at reduced scale.
        _, _, original, *_ = Decoder(num_threads=JpegXLImagePlugin.DECODE_THREADS)(data)
        return replace(jpeg.decode(bytes(original), side), format="JXL")
    image = JpegXLImagePlugin.JXLImageFile(BytesIO(data))
    image.load()
    tags = replace(exif.tags_of(image), orientation=1)  # libjxl has turned it
    return Decoded(image, image.size, "JXL", tags, compound=header.is_animated())


class _Header:
    """Reads the fields at the start of the codestream, in order (ISO/IEC 18181-1, annex D)."""

    def __init__(self, data: bytes) -> None:
        start = 0
        if not data.startswith(_SIGNATURE):
            start = next(at for kind, at, _ in boxes(data) if kind in (b"jxlc", b"jxlp"))
        start = data.index(_SIGNATURE, start) + len(_SIGNATURE)
        self._bits = int.from_bytes(data[start : start + 32], "little")

    def size(self) -> tuple[int, int]:
        small = self._take(1)
        height = self._length(small)
        if ratio := self._take(3):
            across, down = _RATIOS[ratio - 1]
            return height * across // down, height
        return self._length(small), height

    def is_animated(self) -> bool:
        all_default, extra_fields = self._take(1), self._take(1)
        if all_default or not extra_fields:
            return False
        self._take(3)  # orientation
        if self._take(1):
            self.size()  # for display
        has_preview = self._take(1)  # hardly ever written, so we do not read past one
        return not has_preview and bool(self._take(1))

    def _length(self, small: int) -> int:
        if small:
            return 8 * (self._take(5) + 1)
        return self._take((9, 13, 18, 30)[self._take(2)]) + 1

    def _take(self, count: int) -> int:
        self._bits, value = divmod(self._bits, 1 << count)
        return value
