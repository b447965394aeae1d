"""The boxes that HEIF and JPEG XL files are made of (ISO/IEC 14496-12)."""

from collections.abc import Iterator


def boxes(data: bytes) -> Iterator[tuple[bytes, int, int]]:
    """Each outer box's type, and where its content starts and claims to end."""
    at = 0
    while at + 8 <= len(data):
        size, start = int.from_bytes(data[at : at + 4]), at + 8
        if size == 1:
            size, start = int.from_bytes(data[start : start + 8]), start + 8
        end = max(at + size, start) if size else len(data)
        yield data[at + 4 : at + 8], start, end
        at = end
