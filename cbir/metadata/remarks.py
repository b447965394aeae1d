"""What metadata says beyond the named facts. It is never shown, only compared between two files.

A remark is any hashable value. EXIF and XMP give the same one for the same property and value.
"""

import re
from collections.abc import Hashable, Iterable, Iterator
from contextlib import suppress

Remarks = Iterable[Hashable]

# The properties that tell how, when and by what a file was saved. Every copy has its own.
_OF_THE_FILE = re.compile(
    r"(?:Exif)?Image(?:Width|Length|Height)|Pixel[XY]Dimension|Orientation"
    r"|(?:FocalPlane)?(?:[XY]Resolution|ResolutionUnit)|(?:New)?SubfileType|PageNumber|SubIFDs"
    r"|BitsPerSample|SamplesPerPixel|SampleFormat|ExtraSamples|S?M(?:in|ax)SampleValue|FillOrder"
    r"|Compression|CompressedBitsPerPixel|Predictor|JPEGTables|JpegIF\w+|(?:Planar|Components)\w+"
    r"|RowsPerStrip|Strip(?:Offsets|ByteCounts)|Tile\w+|YCbCr\w+|ReferenceBlackWhite"
    r"|PhotometricInterpretation|Color(?:Space|Mode|Map)|(?:InterColor|ICC)Profile|Gamma"
    r"|WhitePoint|PrimaryChromaticities|TransferFunction|InkSet|Interoperability\w+"
    r"|Exif\w*Offset|GPSInfo|XMLPacket|IPTCNAA|Padding|OffsetSchema"
    r"|(?:Exif|Flash[Pp]ix|GPS)Version(?:ID)?|(?:Processing)?Software|HostComputer|CreatorTool"
    r"|DateTime|SubsecTime|OffsetTime|ModifyDate|MetadataDate"
    r"|about|format|\w*Digest|(?:Original)?DocumentID|InstanceID|DerivedFrom|HasExtendedXMP"
)
_NUMBER = re.compile(r"([-+]?\d+(?:\.\d+)?)(?:/(\d+))?")
_DIGITS = 5  # of a fraction. Programs round 1/3 in many ways.


def is_of_the_photo(name: str) -> bool:
    """Whether a property, without its namespace, says more than how the file was saved."""
    return not _OF_THE_FILE.fullmatch(name)


def of_values(name: str, values: Iterable[object]) -> Iterator[Hashable]:
    """A remark for each value of a property, but for blank ones."""
    return ((name, plain) for value in values if (plain := spelled(value)))


def spelled(value: object) -> str:
    """A text without its padding, or a number in one spelling: "28/10" and "2.80" are "2.8"."""
    text = (value.decode("latin-1") if isinstance(value, bytes) else str(value)).strip("\0 \t\r\n")
    if (number := _NUMBER.fullmatch(text)) and not text.isdigit():
        with suppress(ArithmeticError):
            return f"{float(number[1]) / float(number[2] or 1):.{_DIGITS}g}"
    return text
