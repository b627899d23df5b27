"""Encoding uses with XLM-R base on one CPU core, beside a plain transformers script with sorted batches.

python benchmarks/encoding.py [FOLDER] samples the uses of a WUG data set, in place of synthetic ones.
Both sides read the same token ids and give the same layers. The clock starts when the weights are loaded.
It then runs again as on a CPU that has only AVX2.
"""

import os
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from timing import AVX2
from torch.nn.utils.rnn import pad_sequence

from senseshift.cache import Cache
from senseshift.data.readers.wug import read_wug
from senseshift.data.types import Usage
from senseshift.encoder.device import Hardware
from senseshift.encoder.inputs import Input, Tokenising
from senseshift.encoder.pretrained import Encoder
from senseshift.encoder.uses import Scale
from senseshift.encoder.vectors import Encoding, load_frozen
from senseshift.terminal import print_table
from senseshift.workspace import Workspace

ENCODER, USES = Encoder("FacebookAI/xlm-roberta-base"), 160
#: The defaults of `model=contextual`.
WINDOW, LAYERS = 44, [11, 12]


def usages() -> list[Usage]:
    rng = random.Random(0)
    if sys.argv[1:]:
        periods: Any = read_wug(Path(sys.argv[1])).periods
        return rng.sample([use for period in periods for use in period.usages], USES)
    words = ["the", "a", "old", "new", "river", "money", "city", "ship", "of", "in", "by", "and", "was", "took", "saw"]
    sides = [[" ".join(rng.choices(words, k=rng.randint(3, 30))) for _ in range(2)] for _ in range(USES)]
    return [Usage("", "bank", f"{left} bank {right}", len(left) + 1, len(left) + 5) for left, right in sides]


def plain(inputs: Sequence[Input]) -> tuple[float, np.ndarray]:
    model = ENCODER.model()
    start, order = time.process_time(), sorted(range(len(inputs)), key=lambda row: len(inputs[row].ids))
    vectors, padding = np.empty((len(LAYERS), len(inputs), ENCODER.width()), np.float32), model.config.pad_token_id
    for first in range(0, len(order), 32):
        rows = order[first : first + 32]
        ids = pad_sequence([torch.tensor(inputs[row].ids) for row in rows], True, padding)
        with torch.inference_mode():
            hidden = model(input_ids=ids, attention_mask=ids != padding, output_hidden_states=True).hidden_states
        for row, own in zip(rows, torch.stack([hidden[layer] for layer in LAYERS], dim=1), strict=True):
            vectors[:, row] = own[:, inputs[row].first : inputs[row].last].mean(dim=1).numpy()
    return time.process_time() - start, vectors


def ours(inputs: Sequence[Input], hardware: Hardware, workspace: Workspace) -> tuple[float, np.ndarray]:
    """Through an empty cache."""
    model, start = load_frozen(ENCODER, hardware, workspace), time.process_time()
    vectors = Encoding(ENCODER, inputs, hardware, lambda: model).layer_vectors(LAYERS, workspace)
    return time.process_time() - start, vectors


def cosines(one: np.ndarray, other: np.ndarray) -> list[float]:
    """The mean and the least, after standardising."""
    found = torch.cosine_similarity(*(torch.tensor(Scale.of(layers)(layers)) for layers in (one, other)))
    return [found.mean().item(), found.min().item()]


def compare(cpu: str) -> None:
    """Time the plain script and each precision, and print a table."""
    torch.set_num_threads(1)
    with tempfile.TemporaryDirectory() as folder:
        workspace = Workspace(Cache(Path(folder)), 1, 1)
        inputs = list(filter(None, Tokenising(ENCODER, WINDOW, True).apply(usages(), workspace.cache).inputs))
        baseline, expected = plain(inputs)
        rows = [["plain transformers, float32", baseline, 1.0, 1.0, 1.0]]
        settled = Hardware("cpu").suited_to(ENCODER)
        for hardware in dict.fromkeys([settled, settled.in_float32(), Hardware("cpu", precision="int8")]):
            took, found = ours(inputs, hardware, workspace)
            name = f"senseshift, {hardware.precision}" + (" (auto)" if hardware == settled else "")
            rows.append([name, took, baseline / took, *cosines(found, expected)])
    source = f"uses of {Path(sys.argv[1]).name}" if sys.argv[1:] else "synthetic uses"
    header = ["", "CPU seconds", "ratio", "mean cosine", "least cosine"]
    print_table(f"Encoding {USES} {source}, {cpu}", header, rows)


def main() -> None:
    """Compare on this CPU, and then with only AVX2, which takes a new process since torch asks once."""
    if AVX2.items() <= os.environ.items():
        compare("with only AVX2")
    else:
        compare("on this CPU")
        sys.stdout.flush()
        subprocess.run([sys.executable, *sys.argv], env=os.environ | AVX2, check=True)


if __name__ == "__main__":
    main()
