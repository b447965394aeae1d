"""Which formats are read. Names choose the files to look at; content chooses the decoder."""

import re


def _extensions(*families: str) -> frozenset[str]:
    return frozenset(f".{extension}" for family in families for extension in family.split())


RAW_EXTENSIONS = _extensions(
    "3fr arw cr2 cr3 crw dcr dng erf fff iiq k25 kdc mef mos mrw nef nrw orf pef raf raw",
    "rw2 rwl sr2 srf srw",
)
EXTENSIONS = RAW_EXTENSIONS | _extensions(
    "jpg jpeg jpe jfif jfi jif pjpeg pjp mpo jps insp 36p",
    "png apng webp gif tif tiff bmp dib avif avifs heic heics heif hif jxl",
)

_SIGNATURES = {
    "JPEG": rb"\xff\xd8\xff",
    "PNG": rb"\x89PNG",
    "WEBP": rb"RIFF....WEBP",
    "GIF": rb"GIF8[79]a",
    "TIFF": rb"II[*+]\0|MM\0[*+]",  # and most RAW files
    "BMP": rb"BM",
    "JXL": rb"\xff\x0a|\0\0\0\x0cJXL ",
    "RAW": rb"II\x1a\0\0\0HEAP|IIR[OS]|MMOR|IIU\0|IIII|FUJIFILM|\0MRM|....ftypcrx ",
    "AVIF": rb"....ftyp(?:avi[fs]|m[is]f1(?:....){1,8}avi[fs])",
    "HEIF": rb"....ftyp(?:he[iv][cxms]|m[is]f1)",
}
_SIGNATURE = re.compile(
    b"|".join(b"(?P<%b>%b)" % (name.encode(), start) for name, start in _SIGNATURES.items()),
    re.DOTALL,
)
JPEG_END = b"\xff\xd9"
_VIDEO = re.compile(rb"ftyp(?:mp4|iso|qt  )")


def is_picture_name(name: str) -> bool:
    dot = name.rfind(".")  # os.path.splitext would slow a rescan by a fifth
    return dot > 0 and name[dot:].lower() in EXTENSIONS


def identify(data: bytes) -> str | None:
    match = _SIGNATURE.match(data)
    return match.lastgroup if match else None


def holds_video(data: bytes) -> bool:
    """Whether this is a motion photo. Every maker appends a whole MP4 file to the picture."""
    return _VIDEO.search(data, 12) is not None
