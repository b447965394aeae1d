"""Words and subject, beside the published model as it is usually run.

    python -m benchmarks.subject speed FOLDER [--photos 200000]
    python -m benchmarks.subject captions FOLDER FILE

Both need the extras `benchmark` and `oracle`, and download the model if it is not here.
`cbir evaluate FOLDER --by subject` gives the mAP of `subject`.
"""

import argparse
from pathlib import Path

from benchmarks.subject import captions, speed
from benchmarks.subject.plain import PlainModel


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parts = parser.add_subparsers(dest="part", required=True)
    timing = parts.add_parser("speed", help="describing, searching and memory")
    timing.add_argument("folder", type=Path)
    timing.add_argument("--photos", type=int, default=200_000, help="in the library searched")
    quality = parts.add_parser("captions", help="recall, and the cut for strong matches")
    quality.add_argument("folder", type=Path)
    quality.add_argument("file", type=Path)
    arguments = parser.parse_args()
    folder = arguments.folder.resolve()
    if arguments.part == "speed":
        speed.run(PlainModel(), folder, arguments.photos)
    else:
        captions.run(PlainModel(), folder, arguments.file)


if __name__ == "__main__":
    main()
