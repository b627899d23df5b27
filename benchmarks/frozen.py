"""`bert_frozen` once its vectors are cached: python benchmarks/frozen.py [OVERRIDE ...], with absolute paths."""

import sys
import tempfile
from pathlib import Path

from timing import time_command

from senseshift.terminal import print_table


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        # The first leaves the vectors in the cache, and none of the second's fits.
        first = time_command(Path(folder), "wsd", *sys.argv[1:], "model.epochs=1")
        second = time_command(Path(folder), "wsd", *sys.argv[1:])
    rows = [["encoding, and one epoch", first], ["five-fold cross-validation on cached vectors", second]]
    print_table("bert_frozen", ["", "seconds"], rows)


if __name__ == "__main__":
    main()
