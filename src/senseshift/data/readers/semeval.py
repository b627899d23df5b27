"""SemEval-2020 Task 1: two tokenised corpora, targets and gold in one folder."""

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
    return with_settings(asked.dataset(name or folder.resolve().name, tuple(corpora), files), spelling)


def _if_present(file: Path) -> Path | None:
    return file if file.exists() else None
