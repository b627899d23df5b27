"""What makes two jobs the same, and two runs comparable."""

from dataclasses import astuple
from typing import Any

from senseshift.cache import library_versions
from senseshift.data.types import ChangeDataset
from senseshift.encoder.pretrained import Encoder
from senseshift.fingerprint import fingerprint, path_digest
from senseshift.runs.settings import Settings


def job_identity(settings: Settings, job: Any) -> str:
    """The settings, the content of all that they name, and the code."""
    name = getattr(getattr(job, "model", None), "encoder", None)
    encoder = Encoder(name) if isinstance(name, str) else None
    return fingerprint(settings.key, settings.source(), job, encoder, library_versions())


def data_digest(dataset: Any) -> str:
    """The content alone, whatever the files are called and whichever code read them."""
    if not isinstance(dataset, ChangeDataset):
        return fingerprint([astuple(usage) for usage in dataset.usages])
    periods = [period.name for period in dataset.periods]
    return fingerprint(
        [path_digest(file) for file in dataset.files], periods, sorted(dataset.targets), vars(dataset.gold)
    )
