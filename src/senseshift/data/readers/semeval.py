"""SemEval-2020 Task 1: two tokenised corpora, targets and gold in one folder."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Literal

from senseshift.cache import Cache
from senseshift.data.corpus.choice import with_settings
from senseshift.data.corpus.documents import FileCorpus
from senseshift.data.corpus.sentences import Layer, Layout
from senseshift.data.io.downloads import dataset_folder
from senseshift.data.io.files import find_files
from senseshift.data.labels.gold import Targets, read_targets_and_gold
from senseshift.data.types import ChangeDataset
from senseshift.errors import InputError

ADDRESSES = {
    "english": "https://www2.ims.uni-stuttgart.de/data/sem-eval-ulscd/semeval2020_ulscd_eng.zip",
    "german": "https://www2.ims.uni-stuttgart.de/data/sem-eval-ulscd/semeval2020_ulscd_ger.zip",
    "latin": "https://zenodo.org/record/3734089/files/semeval2020_ulscd_lat.zip",
    "swedish": "https://zenodo.org/record/3730550/files/semeval2020_ulscd_swe.zip",
}
#: For each language, how its first corpus's published file begins, and the codes that may end a folder's name.
_SIGNS = {
    "english": ("ccoha1", {"eng", "en"}),
    "german": ("dta.", {"ger", "de"}),
    "latin": ("LatinISE1", {"lat", "la"}),
    "swedish": ("kubhist2a", {"swe", "sv"}),
}


def read_semeval(
    path: Path | None = None,
    name: Literal["english", "german", "latin", "swedish"] | None = None,
    layer: Layer = "lemma",
    targets: Targets = None,
    gold_binary: Path | None = None,
    gold_graded: Path | None = None,
    encoding: str = "utf-8",
    cache: Cache | None = None,
    spelling: Path | None = None,
) -> ChangeDataset:
    """Read a SemEval-2020 set from a folder, or download it by `name`. Its own targets and gold are the default."""
    folder = dataset_folder(path, name, ADDRESSES, cache)
    corpora = []
    for period in ("corpus1", "corpus2"):
        if not (folder / period / layer).is_dir():
            raise InputError(
                f"{folder} has no folder {period}/{layer}. Give the folder that holds corpus1 and corpus2, "
                "and a dataset.layer that both have."
            )
        corpora.append(FileCorpus(period, find_files(folder / period / layer), Layout("tokenised", encoding)))
    asked = read_targets_and_gold(
        targets or _if_present(folder / "targets.txt"),
        gold_binary or _if_present(folder / "truth" / "binary.txt"),
        gold_graded or _if_present(folder / "truth" / "graded.txt"),
        encoding,
    )
    files = [file for corpus in corpora for file in corpus.files.values()]
    dataset = asked.dataset(name or folder.resolve().name, tuple(corpora), files)
    return with_settings(replace(dataset, language=_language_of(dataset.name, files)), spelling)


def _language_of(name: str, files: Sequence[Path]) -> str:
    """Return the task's language that a set's name or else its files show, or "" if none does."""
    words = re.split(r"[\W_]", name.lower())
    by_name = (language for language, (_, codes) in _SIGNS.items() if language in words or words[-1] in codes)
    by_file = (language for language, (start, _) in _SIGNS.items() if files[0].name.startswith(start))
    return next(by_name, "") or next(by_file, "")


def _if_present(file: Path) -> Path | None:
    return file if file.exists() else None
