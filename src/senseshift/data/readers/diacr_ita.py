"""DIACR-Ita: two vertical files of the newspaper L'Unità, which its licence keeps from being downloaded."""

from dataclasses import replace
from pathlib import Path

from senseshift.data.corpus.choice import with_settings
from senseshift.data.corpus.documents import FileCorpus
from senseshift.data.corpus.sentences import Layer, Layout
from senseshift.data.io.files import COMPRESSED, find_files, require_folder
from senseshift.data.labels.gold import Targets, read_targets_and_gold
from senseshift.data.types import ChangeDataset
from senseshift.errors import InputError


def read_diacr_ita(
    path: Path,
    layer: Layer = "lemma",
    lowercase: bool = False,
    targets: Targets = None,
    gold_binary: Path | None = None,
    encoding: str = "utf-8",
    spelling: Path | None = None,
) -> ChangeDataset:
    """Read DIACR-Ita's two periods from a folder, with the targets.txt and gold.txt there unless others are given."""
    files = find_files(require_folder(path))
    layout = Layout("vertical", encoding, layer, lowercase)
    corpora = []
    for period in "01":
        file = _find(files, f"T{period}.txt", f"corpus_{period}.txt")
        if file is None:
            raise InputError(
                f"{path} holds neither T{period}.txt nor corpus_{period}.txt, plain or compressed. The corpus comes "
                "from the task's organisers; for files with other names, use dataset=corpora."
            )
        corpora.append(FileCorpus(f"T{period}", {file.name: file}, layout))
    asked = read_targets_and_gold(
        targets or _find(files, "targets.txt"), gold_binary or _find(files, "gold.txt"), None, encoding, layout.spell
    )
    read = [file for corpus in corpora for file in corpus.files.values()]
    dataset = asked.dataset(path.resolve().name, tuple(corpora), read)
    return with_settings(replace(dataset, language="italian"), spelling)


def _find(files: dict[str, Path], *names: str) -> Path | None:
    """Return the one file that has any of these names, in any case and compressed or not."""
    wanted = {name.lower() + suffix for name in names for suffix in ("", *COMPRESSED)}
    found = [file for file in files.values() if file.name.lower() in wanted]
    if len(found) > 1:
        raise InputError(f"Either {found[0]} or {found[1]} could be meant. Move one out of the folder.")
    return found[0] if found else None
