"""Run in a process of its own: the memory that searching a library takes, in MB."""

import sys
from pathlib import Path


def peak(process="self"):
    """The most memory that a process has held. Linux only; `getrusage` counts its parent's."""
    lines = Path(f"/proc/{process}/status").read_text().splitlines()
    status = dict(line.split(":", 1) for line in lines)
    return int(status["VmHWM"].split()[0]) * 1024 / 1e6


if __name__ == "__main__":
    from cbir import Library, methods

    with Library(sys.argv[1]) as library:
        for id in range(1, 21):
            library.search(id)
        print(peak())
        for id in (1, 2):
            for method in methods.built_in():
                for measure in method.measures:
                    library.search(id, by=method.name, measure=measure.name)
            print(peak())
