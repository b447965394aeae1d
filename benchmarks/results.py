"""What the page of results folds away: weak matches, and copies.

    python -m benchmarks.results FOLDER

Photos in one subfolder are the right answers for one another, and none may be a copy of another.
"""

import argparse
import tempfile
from pathlib import Path
from statistics import median

from PIL import Image, ImageOps

from cbir import Library
from cbir.methods import in_order
from cbir.web.views.search import PAGE

SCALES = (0.8, 0.5, 0.33)


def weak_matches(library, photos, queries):
    folders = {photo.id: Path(photo.path).parent for photo in photos}
    print(
        "| Method | Shown, at the median | Right answers of the first page shown |\n|---|--:|--:|"
    )
    for method in (each for each in in_order() if not (each.model or each.confirms)):
        shown, right = [], []
        for query in queries:
            result = library.search(query.id, by=method.name, k=PAGE)
            shown.append(result.strong)
            ranks = (r for r, match in enumerate(result) if folders[match.id] == folders[query.id])
            right += [rank < result.strong for rank in ranks]
        print(f"| `{method.name}` | {median(shown):.0f} | {sum(right) / len(right):.1%} |")


def copies(library, photos, queries, folder):
    for together in library.fold([photo.id for photo in photos]):
        if len(together) > 1:
            print("Folded, but given as different:", *(photo.path for photo in together))
    folder.mkdir()
    for query in queries:
        image = ImageOps.exif_transpose(Image.open(query.path)).convert("RGB")
        for scale in SCALES:
            ImageOps.scale(image, scale).save(folder / f"{query.id}-{scale}.jpg", quality=75)
    library.index(folder)
    made = {photo.name: photo.id for photo in library.browse(folder, limit=1000).photos}
    for scale in SCALES:
        pairs = ([query.id, made[f"{query.id}-{scale}.jpg"]] for query in queries)
        folded = sum(len(library.fold(pair)) == 1 for pair in pairs)
        print(f"Copies at {scale:.0%} of the size: {folded} of {len(queries)} folded")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch, Library(Path(scratch, "photos.db")) as library:
        library.index(arguments.folder)
        photos = library.browse(order="name", limit=1000).photos
        weak_matches(library, photos, photos[:: max(len(photos) // 200, 1)])
        copies(library, photos, photos[:: max(len(photos) // 100, 1)], Path(scratch, "copies"))


if __name__ == "__main__":
    main()
