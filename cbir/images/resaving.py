"""How a JPEG was saved, and what saving another picture in just that way gives."""

from io import BytesIO
from typing import NamedTuple, Self

from PIL import Image
from PIL.JpegImagePlugin import JpegImageFile, get_sampling

from cbir.images import formats, jpeg


class JpegSettings(NamedTuple):
    tables: list[list[int]]  # 64 quantization steps each, row by row; the first is for brightness
    subsampling: int

    @classmethod
    def of(cls, data: bytes) -> Self | None:
        """None for a file that is no JPEG."""
        if formats.identify(data) != "JPEG":
            return None
        image, _ = jpeg.open_header(data)
        tables = [list(steps) for _, steps in sorted(image.quantization.items())]
        return cls(tables, get_sampling(image)) if tables else None

    def resaved(self, image: Image.Image) -> Image.Image:
        file = BytesIO()
        image.save(file, "JPEG", qtables=self.tables, subsampling=self.subsampling)
        file.seek(0)
        return JpegImageFile(file)
