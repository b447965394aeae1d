"""A folder of sample photos, for trying cbir before giving it one's own."""

import random
import re
from collections.abc import Callable, Iterator
from datetime import datetime, timedelta
from importlib.util import find_spec
from io import BytesIO
from itertools import cycle
from pathlib import Path

from PIL import ExifTags, Image, ImageOps

from cbir import images
from cbir.errors import Unavailable
from cbir.sample.canvas import Canvas
from cbir.sample.scenes import SCENES

_PER_SCENE = 7
_SIZES = ((640, 427), (640, 360), (400, 560), (640, 427), (600, 450), (480, 480), (640, 427))
# The parts of scikit-learn's two photos that are cut out: left, top, right, bottom.
_PHOTOS = {
    "china": ("summer-palace", [(40, 0, 360, 427), (200, 120, 640, 400)]),
    "flower": ("dahlia", [(130, 40, 490, 400), (160, 0, 480, 427)]),
}
_EDITS: list[tuple[str, str, Callable[[Image.Image], Image.Image]]] = [
    ("Garden/summer-palace.jpg", "small", lambda image: image.reduce(2)),
    ("Mountains/lake-1.jpg", "small", lambda image: image.reduce(2)),
    ("Garden/dahlia.jpg", "mirrored", ImageOps.mirror),
    ("Garden/summer-palace.jpg", "gray", ImageOps.grayscale),
]
_CREDITS = """\
The pictures named summer-palace and dahlia are made from the two sample photos in scikit-learn.
Some are cropped, mirrored, reduced or turned gray. All other pictures were drawn by cbir.

Both photos are released under a Creative Commons license,
https://creativecommons.org/licenses/by/2.0/
Attribution: Some rights reserved by danielbuechele. Retrieved 21st August, 2011 by Robert Layton.

summer-palace (china.jpg): https://www.flickr.com/photos/danielbuechele/
  from https://www.flickr.com/photos/danielbuechele/6061409035/sizes/z/in/photostream/
dahlia (flower.jpg): https://www.flickr.com/photos/vultilion/
  from https://www.flickr.com/photos/vultilion/6056698931/sizes/z/in/photostream/
"""


def create(folder: Path) -> None:
    """Write the sample photos, the same every time. Files that are there already are kept."""
    for name, data in _files():
        path = folder / name
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            # A scan passes over hidden files, so it never sees half a picture.
            draft = path.with_name(f".{path.name}")
            draft.write_bytes(data)
            draft.replace(path)


def _files() -> Iterator[tuple[str, bytes]]:
    files = {name: _jpeg(image, _date(name)) for name, image in (*_drawings(), *_photos())}
    yield from files.items()
    for name in ("Seaside/sunset-1.jpg", "Night/aurora-2.jpg", "Garden/dahlia.jpg"):
        yield f"Backup/{Path(name).name}", files[name]
    for name, edit, change in _EDITS:
        edited = change(images.decode(files[name], side=640).image)
        yield f"Shared/{Path(name).stem}-{edit}.jpg", _jpeg(edited, _date(name))
    yield "CREDITS.txt", _CREDITS.encode()


def _drawings() -> Iterator[tuple[str, Image.Image]]:
    sizes = cycle(_SIZES)
    for name, paint in SCENES.items():
        for number in range(1, _PER_SCENE + 1):
            canvas = Canvas(next(sizes), seed=f"{name} {number}")
            paint(canvas, number)
            yield f"{name}-{number}.jpg", canvas.image


def _photos() -> Iterator[tuple[str, Image.Image]]:
    spec = find_spec("sklearn")  # importing it would take a second
    if not spec or not spec.origin:
        raise Unavailable("The sample photos come with scikit-learn. Install it and try again.")
    source = Path(spec.origin).parent / "datasets" / "images"
    for file, (name, crops) in _PHOTOS.items():
        photo = images.decode(images.read(source / f"{file}.jpg"), side=640).image
        yield f"Garden/{name}.jpg", photo
        for number, crop in enumerate(crops, 1):
            yield f"Garden/{name}-detail-{number}.jpg", photo.crop(crop)


def _date(name: str) -> datetime:
    """Some time in three years, so that browsing by date mixes the scenes."""
    shot = re.sub(r"-detail-\d", "", name)  # a crop keeps the time of its photo
    return datetime(2022, 1, 1) + timedelta(minutes=random.Random(shot).randrange(3 * 365 * 1440))


def _jpeg(image: Image.Image, taken: datetime) -> bytes:
    exif = Image.Exif()
    exif[ExifTags.IFD.Exif] = {ExifTags.Base.DateTimeOriginal: f"{taken:%Y:%m:%d %H:%M:%S}"}
    buffer = BytesIO()
    image.save(buffer, "JPEG", quality=92, exif=exif)
    return buffer.getvalue()
