"""What follows a JPEG's own pixels: a second view, a video, a gain map or a depth map."""

from dataclasses import replace
from io import BytesIO
from typing import Any

from PIL.MpoImagePlugin import MpoImageFile

from cbir.images import formats
from cbir.images.formats import JPEG_END
from cbir.images.picture import Decoded

_JPEG_START = b"\xff\xd8\xff"
_MP_ENTRIES = 0xB002
# What makers call their maps, in XMP or in a trailer: Adobe and Google, ISO, and Apple.
_GAIN_MAPS = (b"/hdr-gain-map/", b"urn:iso:std:iso:ts:21496", b"aux:hdrgainmap", b"/HDRGainMap/")
_DEPTH_MAPS = (b"/dd/1.0/depthmap", b"/depthData/", b"DepthMap")  # Google, Apple, Samsung
_DEPTH_INSIDE_XMP = b"GDepth:Data"
_INDEXES = (b"MPF\0", b"/container")  # of the attachments: MPO's, and Google's in XMP
_MOST_PADDING = 1 << 12  # zeros after the end marker, which some cameras write


def noted(decoded: Decoded, data: bytes) -> Decoded:
    """A decoded JPEG, with what else its file holds."""
    metadata = b"".join(content for _, content in getattr(decoded.image, "applist", []))
    frames = getattr(decoded.image, "mpinfo", {}).get(_MP_ENTRIES, [])
    ends_as_jpeg = data[-_MOST_PADDING:].rstrip(b"\0").endswith(JPEG_END)
    start = len(metadata)  # past the start of any thumbnail in it
    # A search through all the pixels takes a tenth of the time of decoding them.
    if ends_as_jpeg and frames:
        start = max(start, len(data) - _MOST_PADDING - sum(frame["Size"] for frame in frames[1:]))
    elif ends_as_jpeg and not any(index in metadata for index in _INDEXES):
        start = len(data)
    # An editor may keep the metadata that tells of a map, and drop the map.
    attached = data.find(_JPEG_START, start)
    said = metadata + data[attached:] if attached > 0 else b""
    second_view = _has_second_view(decoded, frames, data)
    return replace(
        decoded,
        format="MPO" if second_view else "JPEG",
        compound=second_view or (not ends_as_jpeg and formats.holds_video(data)),
        gain_map=any(name in said for name in _GAIN_MAPS),
        depth_map=any(name in said for name in _DEPTH_MAPS) or _DEPTH_INSIDE_XMP in metadata,
    )


def _has_second_view(decoded: Decoded, frames: list[dict[str, Any]], data: bytes) -> bool:
    """Whether an MPO holds another photo, and not only a preview, depth map or gain map."""
    if len(frames) < 2 or (kind := frames[1]["Attribute"]["MPType"]).startswith("Large Thumb"):
        return False
    if kind.startswith("Multi-Frame"):
        return True
    # Maps have no type, nor have the frames that Pillow writes; but a map is smaller or gray.
    try:
        second = MpoImageFile(BytesIO(data))
        second.seek(1)
    except Exception:  # an editor kept the index and dropped the frames
        return False
    return (second.size, second.mode) == (decoded.size, decoded.image.mode)
