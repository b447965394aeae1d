"""Where a file's picture ends. Decoders pass over a missing end and an appendix in silence."""

from cbir.images import formats, jpeg

_PNG_END = b"IEND\xaeB`\x82"
_PADDING = b"\0\xff \r\n"


def appendix(data: bytes) -> bytes | None:
    """What follows the picture, padding aside; None if the file stops short of the picture's end.

    It is empty for the formats that mark no end.
    """
    match formats.identify(data):
        case "JPEG":
            end = _after(formats.JPEG_END, data, jpeg.open_header(data)[1])
        case "PNG":
            end = _after(_PNG_END, data, 0)
        case "WEBP":
            end = 8 + int.from_bytes(data[4:8], "little")
        case _:
            return b""
    return None if end is None or end > len(data) else data[end:].strip(_PADDING)


def continues(data: bytes, other: bytes) -> bool:
    """Whether a file of any format is another file with more than padding after it."""
    return data.startswith(other) and bool(data[len(other) :].strip(_PADDING))


def coded_pixels(data: bytes) -> bytes:
    """A JPEG's compressed pixels, which tagging leaves alone. Empty for any other file."""
    if formats.identify(data) != "JPEG":
        return b""
    start = jpeg.open_header(data)[1]
    return data[start : _after(formats.JPEG_END, data, start) or start]


def _after(marker: bytes, data: bytes, start: int) -> int | None:
    at = data.find(marker, start)
    return at + len(marker) if at >= 0 else None
