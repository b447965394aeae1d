"""`python app.py [FOLDER...]` is `cbir serve [FOLDER...]`."""

import sys

from cbir.cli import main

if __name__ == "__main__":
    sys.exit(main(["serve", *sys.argv[1:]]))
