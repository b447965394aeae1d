"""Bytes in, upright sRGB picture out. This is the only place where a picture is opened."""

from cbir.images.decoding import decode, decode_at, from_pillow
from cbir.images.encoding import open_thumbnail, thumbnail, to_jpeg
from cbir.images.files import digest, file_digest, is_placeholder, read
from cbir.images.formats import EXTENSIONS, is_picture_name
from cbir.images.picture import SIDE, Picture
from cbir.images.versions import VERSION, reader_version, reads_differently

__all__ = [
    "EXTENSIONS",
    "SIDE",
    "VERSION",
    "Picture",
    "decode",
    "decode_at",
    "digest",
    "file_digest",
    "from_pillow",
    "is_picture_name",
    "is_placeholder",
    "open_thumbnail",
    "read",
    "reader_version",
    "reads_differently",
    "thumbnail",
    "to_jpeg",
]
