"""Tracked experiments on word meaning over time.

`senseshift.Corpus` gives a corpus's documents and uses as data frames, and `senseshift.api` runs experiments.
"""

import os
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from senseshift.corpus.corpus import Corpus

__all__ = ["Corpus"]

# The libraries read these when first imported, so they are set before anything else can import them.
os.environ.setdefault("MLFLOW_DISABLE_TELEMETRY", "true")
os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")
# Otherwise transformers asks a public service to convert the weights of a model that has no safetensors file.
os.environ.setdefault("DISABLE_SAFETENSORS_CONVERSION", "1")
# torch and oneDNN each keep kernels for 1,024 shapes, and nearly every batch has new ones: hundreds of megabytes.
os.environ.setdefault("LRU_CACHE_CAPACITY", "64")
os.environ.setdefault("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "64")


def __getattr__(name: str) -> "type[Corpus]":
    """Import `Corpus` when it is first asked for, since pandas would slow down every `senseshift --help`."""
    if name != "Corpus":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from senseshift.corpus.corpus import Corpus

    return Corpus
