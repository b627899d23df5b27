"""People's judgments of how related a word's meaning is in two uses."""

from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path
from statistics import median

from senseshift.data.labels.gold_file import parse_graded
from senseshift.data.tabular.rows import Columns, read_rows

_NAMES = ("identifier1", "identifier2", "judgment")
_COLUMNS = Columns({name: [name] for name in _NAMES}, _NAMES)


def read_judgments(files: Mapping[str, Path], encoding: str) -> dict[tuple[str, str], float]:
    """Return the median judgment of each pair of uses, by their two ids in sorted order.

    `files` has each word's table of judgments. A 0 means undecided, and does not count.
    """
    judged = defaultdict(list)
    for word, file in files.items():
        for row in read_rows(file, _COLUMNS, encoding, quoted=False):
            one, other = sorted(f"{word}:{row[name]}" for name in _NAMES[:2])
            if (judgment := parse_graded(row["judgment"])) and one != other:
                judged[one, other].append(judgment)
    return {pair: median(judgments) for pair, judgments in judged.items()}
