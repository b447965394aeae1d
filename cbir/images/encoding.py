"""JPEGs for the browser and the library file."""

from io import BytesIO

from PIL import Image
from PIL.JpegImagePlugin import JpegImageFile

THUMBNAIL_BYTES = 14_000
_LOWEST_QUALITY = 5


def to_jpeg(image: Image.Image, quality: int = 85) -> bytes:
    buffer = BytesIO()
    image.save(buffer, "JPEG", quality=quality)
    return buffer.getvalue()


def thumbnail(image: Image.Image) -> bytes:
    """A JPEG of at most `THUMBNAIL_BYTES`."""
    quality = 75
    while len(jpeg := to_jpeg(image, quality)) > THUMBNAIL_BYTES:
        if quality == _LOWEST_QUALITY:  # only noise comes this far
            image = image.reduce(2)
        # Size falls about in step with quality, so the second try nearly always fits.
        quality = max(_LOWEST_QUALITY, int(0.9 * quality * THUMBNAIL_BYTES / len(jpeg)))
    return jpeg


def open_thumbnail(jpeg: bytes) -> Image.Image:
    return JpegImageFile(BytesIO(jpeg)).convert("RGB")
