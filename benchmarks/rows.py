"""Writing made-up photos straight to the store, for libraries larger than the photos at hand."""

import io

from PIL import Image

from cbir import images
from cbir.indexing.facts import ReadFacts
from cbir.indexing.rereading import ReadPictures
from cbir.measures.histograms import entropy
from cbir.paths import folder_key
from cbir.store import backlog, files, folders, vectors, window
from cbir.store.facts import StoredFacts

PER_FOLDER = 100


def write(database, root, vector_sets, rows):
    """A row is a content number (equal for identical files), a thumbnail, and vectors by name."""
    with database.writing() as db:
        folders.add_root(db, folder_key(root))
        for task in (ReadPictures, ReadFacts):  # or a scan would look for all these rows' files
            backlog.queue_all(db, task.name, task.version)
        for row, (number, thumbnail, described) in enumerate(rows):
            album = row // PER_FOLDER
            key = folder_key(root / f"{2005 + album % 20}" / f"album {album}")
            width, height = Image.open(io.BytesIO(thumbnail)).size if thumbnail else (320, 240)
            content = files.Content(
                digest=images.digest(b"%d" % number),
                width=width * 12,
                height=height * 12,
                format="JPEG",
                damaged=False,
                compound=False,
                entropy=float(entropy(described["color"])) if "color" in described else 5,
                facts=_facts(row, album),
            )
            name = b"IMG_%07d.jpg" % row
            place = files.Place(folders.ensure(db, key, None), name, 10**9 + number, 0, 0)
            id = files.add(db, place, content, thumbnail)
            vectors.put(db, id, {one.id: described[one.name].tobytes() for one in vector_sets})
            if row % 5000 == 0:
                window.trim_log(db)
                db.commit()
                db.execute("BEGIN IMMEDIATE")


def _facts(row, album):
    return StoredFacts(
        taken=int((35 + album % 20 + row % 997 / 997) * 365.25 * 86_400),
        date_source="exif",
        camera="A camera",
        place=f"Town {album % 500}, Region {album % 50}, Country {album % 10}",
        keywords=f"{'beach' if row % 2 else 'garden'}\nfamily",
    )
