"""A run's labels and scores in the files that SemEval-2020 Task 1 and DIACR-Ita take."""

import re
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from senseshift.corpus.words.found import FoundWords
from senseshift.data.labels.targets import name_of
from senseshift.data.types import ChangeDataset
from senseshift.errors import first_few
from senseshift.terminal import say

_LONGEST_NAME = 60


@dataclass(frozen=True)
class SharedTaskAnswers:
    """The targets' labels and scores, as a shared task's scorer looks them up."""

    #: The name of the files, without their ending: the shared task's language, or else the dataset's name.
    stem: str
    #: Each target's `changed` and `score`, in the order and the spelling of the list. An unscored one has neither.
    targets: pd.DataFrame

    @classmethod
    def of(cls, dataset: ChangeDataset, found: FoundWords, scores: pd.DataFrame) -> "SharedTaskAnswers | None":
        """Take the targets' rows from the table of `scores.tsv`, or return None if the dataset has no targets."""
        if not dataset.targets:
            return None
        spellings = defaultdict(list)
        for listed, typed in dataset.as_listed.items():
            spellings[typed].append(listed)
        names = {}
        for typed, target in found.typed.items():
            for listed in spellings.get(typed, [typed]):
                # A list of forms, such as Zug|Züge, answers under its first one.
                names[listed if target.name == typed else name_of(listed)] = target.name
        targets = scores.set_index("word").reindex(list(names.values()))[["changed", "score"]]
        safe_name = re.sub(r"[^\w-]+", "_", dataset.name)[:_LONGEST_NAME].strip("_")
        return cls(dataset.language or safe_name or "targets", targets.set_axis(list(names)))

    def write(self, folder: Path) -> None:
        """Write the labels to `answer/task1/` and the scores to `answer/task2/`, below a run's folder.

        The scorers need a line for every target. One without a score is called unchanged, and gets the others' median
        score, which claims least about its rank.
        """
        scores = self.targets["score"].astype(float)
        if unscored := list(scores.index[scores.isna()]):
            say(f"Note: answer/ gives the label 0 and the median score to the unscored targets: {first_few(unscored)}.")
        columns = {
            "task1": self.targets["changed"].fillna(0).astype(int),
            "task2": scores.fillna(scores.dropna().median()).fillna(0.0),
        }
        for task, column in columns.items():
            file = folder / "answer" / task / f"{self.stem}.txt"
            file.parent.mkdir(parents=True, exist_ok=True)
            lines = (f"{word}\t{value}\n" for word, value in column.items())
            file.write_text("".join(lines), encoding="utf-8", newline="\n")
