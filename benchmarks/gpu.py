"""Every GPU path: checked against the CPU, then timed beside the plain script. Exits with 1 if one disagrees.

    PYTHONPATH=src python benchmarks/gpu.py

It downloads nothing, and needs no Hydra, MLflow or gensim: the text is synthetic, and the BERT is random.
Beside torch, Lightning, transformers, pandas, SciPy and scikit-learn, install pydantic, anyascii and webencodings.
"""

import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import plain_transformers
import torch
import transformers

from senseshift.cache import Cache
from senseshift.change.models.contextual import Contextual
from senseshift.data.inventory import Inventory, Sense
from senseshift.data.types import Usage, WsdDataset
from senseshift.encoder.device import CPU, Hardware
from senseshift.index.period import SampledPeriod
from senseshift.terminal import print_table
from senseshift.workspace import Workspace
from senseshift.wsd.model import WsdModel
from senseshift.wsd.models.gloss.model import Gloss
from senseshift.wsd.models.linear import Hybrid
from senseshift.wsd.models.neural import Frozen, Joint, Multitask, Simple
from senseshift.wsd.pipeline import WsdJob
from senseshift.wsd.saved import SavedModel
from senseshift.wsd.splits import GivenSplit

WORDS = [f"w{number}" for number in range(200)]
#: Without dropout, and with SGD, which does not magnify rounding, two devices differ by float32's rounding alone.
TOLERANCE = 1e-3


def write_bert(folder: Path, **config: Any) -> str:
    """Of BERT base's size, unless `config` says otherwise."""
    vocabulary = {token: number for number, token in enumerate(["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *WORDS])}
    transformers.logging.disable_progress_bar()
    transformers.BertTokenizer(vocab=vocabulary).save_pretrained(folder)
    torch.manual_seed(0)
    transformers.BertModel(transformers.BertConfig(**config)).save_pretrained(folder)
    return str(folder)


def usages(words: int, each: int, longest: int) -> tuple[Usage, ...]:
    """Each word has two senses, which draw their neighbours from different halves of the vocabulary."""
    rng, found = np.random.default_rng(0), []
    for lemma in WORDS[:words]:
        for number in range(each):
            sense, split = rng.integers(2), ("train", "train", "train", "dev", "test")[number % 5]
            left, right = (" ".join(rng.choice(WORDS[sense::2], rng.integers(2, longest // 2))) for _ in range(2))
            text, span = f"{left} {lemma} {right}", (len(left) + 1, len(left) + 1 + len(lemma))
            found.append(Usage(f"{lemma}:{number}", lemma, text, *span, (str(sense),), f"d{number % 3}", None, split))
    return tuple(found)


def models(encoder: str) -> dict[str, Any]:
    reading = {"encoder": encoder, "max_length": 128, "long_sentences": "window", "fold_unknown": False}
    neural = reading | {"optimizer": "sgd", "schedule": "linear", "epochs": 2, "learning_rates": [0.001]}
    neural |= {"weight_decay": 0.01, "batch_size": 8, "standardise": True}
    tuned = neural | {"trainable_layers": "all", "head_rate_factor": 3}
    return {
        "hybrid": Hybrid(**reading, c=1, train_on_dev=False, layer="auto", encoder_share=0.6, document_share=0.1),
        "bert_frozen": Frozen(**neural, layer=[-1]),
        "bert_simple": Simple(**tuned),
        "bert_multitask": Multitask(**tuned | {"trainable_layers": 2}, document_weight=1),
        "bert_joint": Joint(**tuned | {"standardise": False}, document_weight=0.5),
        # AdamW magnifies rounding, so the rate is low.
        "gloss": Gloss(*reading.values(), "auto", encoder, "auto", [], 2, 1e-6, 100, 0.01, 0, 8),
    }


def through_wsd(model: WsdModel, hardware: Hardware, workspace: Workspace) -> np.ndarray:
    """The probabilities of one sense: held out after a fit, and after a refit that was saved and loaded."""
    data = usages(2, 20, 16)
    glosses = Inventory(Sense(word, str(n), gloss=" ".join(WORDS[n:20:2])) for word in WORDS[:2] for n in (0, 1))
    job = WsdJob(WsdDataset("synthetic", data, inventory=glosses), model, GivenSplit(), True, hardware)
    job.check(workspace)
    result = job.execute(workspace)
    assert result.save
    with tempfile.TemporaryDirectory() as folder:
        result.save(Path(folder))
        tagged = SavedModel(Path(folder), hardware=hardware, threads=workspace.threads).tag(data)
    guesses = [*result.predictions[["predicted", "probability"]].to_numpy(), *(guess[:2] for guess in tagged if guess)]
    return np.array([probability if sense == "1" else 1 - probability for sense, probability in guesses])


def through_contextual(encoder: str, hardware: Hardware, workspace: Workspace) -> np.ndarray:
    data = usages(2, 20, 16)
    periods = SampledPeriod("old", data[::2]), SampledPeriod("new", data[1::2])
    model = Contextual(encoder, "auto", False, 200, 128, False, None)
    spaces = model.represent(periods, WORDS[:2], workspace, trainer=hardware)
    return np.concatenate([uses for space in spaces for uses in space.vectors])


def differences(hardware: Hardware, workspace: Workspace, folder: Path, **sizes: Any) -> dict[str, float]:
    """The largest on each path. The devices share a cache, from which neither may take the other's answers."""
    encoder = write_bert(folder / "steady", hidden_dropout_prob=0, attention_probs_dropout_prob=0, **sizes)
    hardware = hardware.in_float32()
    paths = [(name, through_wsd, model) for name, model in models(encoder).items()]
    return {
        name: float(np.abs(through(model, hardware, workspace) - through(model, CPU, workspace)).max())
        for name, through, model in [*paths, ("contextual", through_contextual, encoder)]
    }


def timings(hardware: Hardware, workspace: Workspace, folder: Path, each: int, **sizes: Any) -> list[list[Any]]:
    """Seconds and accuracy for each model, and for the plain script, which makes the fits of `bert_simple`."""
    encoder, data, rows = write_bert(folder / "bert", **sizes), usages(3, each, 64), []
    training = {"optimizer": "adamw", "epochs": 3, "learning_rates": [3e-5], "standardise": False}
    timed = {
        name: one if name in ("hybrid", "gloss") else replace(one, **training) for name, one in models(encoder).items()
    }
    job = vars(timed["bert_simple"]) | {"rate": 3e-5, "device": hardware.kind()}
    start, right = time.perf_counter(), 0
    for lemma in WORDS[:3]:
        sides = ([vars(use) for use in data if (use.lemma, use.split) == (lemma, side)] for side in ("train", "test"))
        right += plain_transformers.fit(*sides, job)
    rows.append(["plain transformers", "32-true", time.perf_counter() - start, right / (len(data) // 5)])
    data = tuple(use for use in data if use.split != "dev")
    for precision in ("32-true", "bf16-mixed", "16-mixed")[: 3 if hardware.kind() == "cuda" else 1]:
        for name, model in timed.items():
            run = WsdJob(
                WsdDataset("synthetic", data), model, GivenSplit(), False, replace(hardware, precision=precision)
            )
            start = time.perf_counter()
            accuracy = run.execute(replace(workspace, cache=Cache(folder / name))).metrics["accuracy_micro"]
            rows.append([name, precision, time.perf_counter() - start, accuracy])
    return rows


def main() -> int:
    hardware = Hardware()
    if hardware.kind() == "cpu":
        print("There is no GPU here, so none was checked.")
        return 0
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        workspace = Workspace(Cache(folder / "cache"), 1, torch.get_num_threads())
        found = differences(hardware, workspace, folder)
        print_table(f"{hardware.name(0)} against the CPU", ["path", "largest difference"], found.items())
        rows = timings(hardware, workspace, folder, 200)
    print_table("Three synthetic words, three epochs", ["model", "precision", "seconds", "accuracy"], rows)
    return int(not all(difference < TOLERANCE for difference in found.values()))


if __name__ == "__main__":
    sys.exit(main())
