"""Every GPU path: checked against the CPU, then timed beside the plain script. Exits with 1 if one disagrees.

    PYTHONPATH=src python benchmarks/gpu.py

It downloads nothing, and needs no Hydra, MLflow or gensim: the text is synthetic, and the encoders are random.
Beside torch, Lightning, transformers, pandas, SciPy and scikit-learn, install pydantic, anyascii and webencodings.
"""

import sys
import tempfile
import time
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import plain_transformers
import torch
import transformers

from senseshift.cache import Cache
from senseshift.change.models.contextual import Contextual
from senseshift.data.inventory import Inventory, Sense
from senseshift.data.types import Usage, UsageSample, WsdDataset
from senseshift.encoder.device import CPU, Hardware
from senseshift.encoder.pretrained import Encoder
from senseshift.terminal import print_table
from senseshift.workspace import Workspace
from senseshift.wsd.held_out import HeldOutResults
from senseshift.wsd.model import Study, WsdModel
from senseshift.wsd.models.gloss.model import Gloss
from senseshift.wsd.models.linear import Hybrid
from senseshift.wsd.models.neural import Frozen, Joint, Multitask, Simple
from senseshift.wsd.pipeline import WsdJob
from senseshift.wsd.saved import SavedModel, save_model
from senseshift.wsd.splits import GivenSplit

WORDS = [f"w{number}" for number in range(200)]
#: The largest difference from the CPU's float32 that passes, as a share of how much the answers vary among the uses.
#: Without dropout, and with SGD, which does not magnify rounding, two devices differ by their rounding alone.
#: At these sizes, imitating bfloat16 on a CPU gave at most 0.03.
TOLERANCES = {"32-true": 0.005, "bf16-mixed": 0.1}
#: The encoders that are compared have the full width, and so meet the same kernels. Few layers spare the CPU.
#: With larger weights than usual, attention is far from even, so that a fault in it shows.
COMPARED_SIZES = {"num_hidden_layers": 3, "vocab_size": 256, "initializer_range": 0.05}


class Comparison(NamedTuple):
    """How far one path's answers on the GPU are from those on the CPU in float32."""

    encoder: str
    precision: str
    path: str
    difference: float

    @property
    def agrees(self) -> bool:
        """Tell whether rounding explains the difference. One that is not a number never agrees."""
        return self.difference < TOLERANCES[self.precision]


def write_bert(folder: Path, **config: Any) -> str:
    """Save a random BERT and its tokenizer. It has the size of BERT base, unless `config` says otherwise."""
    vocabulary = {token: number for number, token in enumerate(["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *WORDS])}
    tokenizer = transformers.BertTokenizer(vocab=vocabulary)
    return write_encoder(folder, tokenizer, transformers.BertConfig(**config))


def write_xlm_roberta(folder: Path, **config: Any) -> str:
    """Save a random XLM-R and its tokenizer. Unlike BERT, it pads with 1, and counts positions from there."""
    pieces = ["<s>", "<pad>", "</s>", "<unk>", "<mask>", *(f"▁{word}" for word in WORDS)]
    tokenizer = transformers.XLMRobertaTokenizer(vocab=[(piece, -1.0) for piece in pieces])
    published = {"max_position_embeddings": 514, "type_vocab_size": 1, "layer_norm_eps": 1e-5}
    return write_encoder(folder, tokenizer, transformers.XLMRobertaConfig(**published | config))


def write_encoder(folder: Path, tokenizer: Any, config: Any) -> str:
    """Save a tokenizer and seeded random weights, and return the encoder's name."""
    transformers.logging.disable_progress_bar()
    tokenizer.save_pretrained(folder)
    torch.manual_seed(0)
    transformers.AutoModel.from_config(config).save_pretrained(folder)
    return str(folder)


def usages(words: int, each: int, longest: int) -> tuple[Usage, ...]:
    """Return synthetic uses of words with two senses, which draw their neighbours from two halves of the vocabulary."""
    rng, found = np.random.default_rng(0), []
    for lemma in WORDS[:words]:
        for number in range(each):
            sense, split = rng.integers(2), ("train", "train", "train", "dev", "test")[number % 5]
            left, right = (" ".join(rng.choice(WORDS[sense::2], rng.integers(2, longest // 2))) for _ in range(2))
            text, span = f"{left} {lemma} {right}", (len(left) + 1, len(left) + 1 + len(lemma))
            found.append(Usage(f"{lemma}:{number}", lemma, text, *span, (str(sense),), f"d{number % 3}", None, split))
    return tuple(found)


def models(encoder: str) -> dict[str, Any]:
    """Return each WSD model that has an encoder, by its option's name, with settings for a short fit."""
    reading = {"encoder": encoder, "max_length": 128, "fold_unknown": False}
    neural = reading | {"optimizer": "sgd", "epochs": 2, "learning_rates": [0.001]}
    neural["batch_size"] = 8
    tuned = neural | {"head_rate_factor": 3}
    return {
        "hybrid": Hybrid(**reading, c=1),
        "bert_frozen": Frozen(**neural),
        "bert_simple": Simple(**tuned),
        "bert_multitask": Multitask(**tuned | {"trainable_layers": 2}, document_weight=1),
        "bert_joint": Joint(**tuned | {"standardise": False}, document_weight=0.5),
        # AdamW magnifies rounding, so the rate is low.
        "gloss": Gloss(
            **reading, gloss_encoder=encoder, epochs=2, learning_rate=1e-6, head_rate_factor=100, batch_size=8
        ),
    }


def through_wsd(model: WsdModel, hardware: Hardware, workspace: Workspace) -> np.ndarray:
    """Return the probabilities of one sense: held out after a fit, and after a refit that was saved and loaded.

    They are not calibrated. Calibration would find that a random encoder knows nothing, and make them all alike.
    """
    data = usages(2, 20, 16)
    glosses = Inventory(Sense(word, str(n), gloss=" ".join(WORDS[n:20:2])) for word in WORDS[:2] for n in (0, 1))
    splits = GivenSplit().splits(data, workspace.seed)
    study = Study(data, splits, workspace, hardware.suited_to(model.pretrained), inventory=glosses)
    outcome = model.predict(study)
    with tempfile.TemporaryDirectory() as folder:
        save_model(model, study, HeldOutResults(outcome, [], None, None), Path(folder))
        tagged = SavedModel(Path(folder), hardware=hardware, threads=workspace.threads).tag(data)
    guesses = [guess[:2] for guess in [*outcome.guesses.values(), *tagged] if guess]
    return np.array([probability if sense == "1" else 1 - probability for sense, probability in guesses])


def through_contextual(encoder: str, hardware: Hardware, workspace: Workspace) -> np.ndarray:
    """Return the vectors that `model=contextual` gives the uses of two synthetic periods."""
    data = usages(2, 20, 16)
    periods = UsageSample("old", data[::2]), UsageSample("new", data[1::2])
    model = Contextual(encoder=encoder, standardise=False, max_length=128, fold_unknown=False)
    spaces = model.represent(periods, WORDS[:2], workspace, trainer=hardware)
    return np.concatenate([uses for space in spaces for uses in space.vectors])


def compare(hardware: Hardware, workspace: Workspace, folder: Path, **sizes: Any) -> Iterator[Comparison]:
    """Take each path with BERT and XLM-R, in float32 and under the default precision, and set it against the CPU.

    The devices share a cache, from which neither may take the other's answers.
    """
    for name, write in (("BERT", write_bert), ("XLM-R", write_xlm_roberta)):
        encoder = write(folder / name, hidden_dropout_prob=0, attention_probs_dropout_prob=0, **sizes)
        settings = {one.suited_to(Encoder(encoder)).precision_name: one for one in (hardware.in_float32(), hardware)}
        paths = [(path, through_wsd, model) for path, model in models(encoder).items()]
        for path, through, model in [*paths, ("contextual", through_contextual, encoder)]:
            expected = through(model, CPU, workspace)
            for precision, setting in settings.items():
                yield Comparison(name, precision, path, difference(through(model, setting, workspace), expected))


def difference(found: np.ndarray, expected: np.ndarray) -> float:
    """Return the size of the error, as a share of the answers' spread. The same answer for every use would give 1."""
    return float(np.linalg.norm(found - expected) / np.linalg.norm(expected - expected.mean(axis=0)))


def timings(hardware: Hardware, workspace: Workspace, folder: Path, each: int, **sizes: Any) -> list[list[Any]]:
    """Return seconds and accuracy for each model, and for the plain script, which makes the fits of `bert_simple`."""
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
    """Print the comparisons and the timings, and return the exit status."""
    hardware = Hardware()
    if hardware.kind() == "cpu":
        print("There is no GPU here, so none was checked.")
        return 0
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        workspace = Workspace(Cache(folder / "cache"), 1, torch.get_num_threads())
        found = list(compare(hardware, workspace, folder, **COMPARED_SIZES))
        verdicts = [[*one, "agrees" if one.agrees else "DISAGREES"] for one in found]
        print_table(f"{hardware.name(0)} against the CPU in float32", [*Comparison._fields, "verdict"], verdicts)
        rows = timings(hardware, workspace, folder, 200)
    print_table("Three synthetic words, three epochs", ["model", "precision", "seconds", "accuracy"], rows)
    return int(not all(one.agrees for one in found))


if __name__ == "__main__":
    sys.exit(main())
