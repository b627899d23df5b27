"""One Lightning fit, from pretrained weights to guesses. It leaves no weights behind."""

import logging
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
import pytorch_lightning as pl
import torch
from pytorch_lightning.plugins.environments import LightningEnvironment
from pytorch_lightning.utilities.exceptions import SIGTERMException
from torch.utils.data import DataLoader

from senseshift.wsd.batches import Features, Labels
from senseshift.wsd.classifier import Optimisation, SenseClassifier
from senseshift.wsd.model import Guess, Part, Study
from senseshift.wsd.scaling import centre_and_scale


def fit(
    study: Study,
    part: Part,
    features: Features,
    how: Optimisation,
    *,
    epochs: int,
    batch_size: int,
    standardise: bool,
    on_step: Callable[[float], None],
) -> dict[str, Any]:
    """The chosen `epoch`, its `dev_score`, the `history`, and the test examples' `guesses` (None if it diverged)."""
    torch.set_num_threads(study.workspace.threads)
    torch.manual_seed(study.seed_for(part))
    labels = Labels(study.at(part.train))
    train, dev, test = (
        [row for row in rows.tolist() if study.usages[row].lemma in labels.words]
        for rows in (part.train, part.dev, part.test)
    )

    def loader(rows: list[int], *, labelled: bool = True, shuffle: bool = False) -> DataLoader:
        def collate(batch: list[int]) -> dict[str, Any]:
            usages = [study.usages[row] for row in batch]
            words = torch.tensor([labels.words[usage.lemma] for usage in usages])
            return {"inputs": features.inputs(batch), "word": words, **(labels.of(usages) if labelled else {})}

        order = torch.Generator().manual_seed(study.seed_for(part))
        size = batch_size if shuffle else 2 * batch_size
        return DataLoader(rows, size, shuffle=shuffle, collate_fn=collate, generator=order)  # type: ignore[arg-type]

    centre, scale = torch.zeros(len(labels.words), features.width), None
    if standardise:
        means, spread = centre_and_scale(
            features.vectors[train], [labels.words[study.usages[row].lemma] for row in train]
        )
        centre, scale = torch.tensor(means), torch.tensor(spread, dtype=torch.float32).repeat(len(means), 1)
    encoder = features.fresh_encoder(np.concatenate([part.train, part.dev, part.test]))
    module = SenseClassifier(encoder, labels.senses_of(), len(labels.documents), centre, scale, how)
    batches = loader(train, shuffle=True)
    with _trainer(study, epochs, bool(dev), lambda: on_step(1 / (epochs * len(batches)))) as trainer:
        trainer.fit(module, batches, loader(dev) if dev else None)
        outputs = trainer.predict(module, loader(test, labelled=False)) if test else []
    guesses = _guesses(outputs or [], labels)
    # The module and its trainer refer to each other, so the weights would wait for a full garbage collection.
    module.to("meta")
    trainer.optimizers.clear()
    trainer.strategy.lr_scheduler_configs = []
    by_row = None if guesses is None else dict(zip(test, guesses, strict=True))
    return {
        "epoch": module.best_epoch,
        "dev_score": module.best_score,
        "history": module.history,
        "guesses": None if by_row is None else [by_row.get(row) for row in part.test.tolist()],
    }


def _guesses(outputs: list[Any], labels: Labels) -> list[Guess] | None:
    senses, documents = list(labels.senses), list(labels.documents)
    guesses = []
    for probabilities, chosen_documents in outputs:
        if not probabilities.isfinite().all():
            return None
        for i, row in enumerate(probabilities):
            document = None if chosen_documents is None else documents[chosen_documents[i]]
            guesses.append(Guess(senses[row.argmax()][1], row.max().item(), document))
    return guesses


@contextmanager
def _trainer(study: Study, epochs: int, has_dev: bool, on_step: Callable[[], None]) -> Iterator[pl.Trainer]:
    device = study.hardware.device(study.workspace.slot)
    for name in ("pytorch_lightning", "lightning_fabric", "lightning_utilities"):
        logging.getLogger(name).setLevel(logging.ERROR)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", module="pytorch_lightning|lightning_fabric")
        try:
            yield pl.Trainer(
                accelerator=device.type,
                devices=1 if device.index is None else [device.index],
                precision=study.hardware.lightning_precision,
                max_epochs=epochs,
                limit_val_batches=None if has_dev else 0,
                num_sanity_val_steps=0,
                logger=False,
                enable_checkpointing=False,
                enable_progress_bar=False,
                enable_model_summary=False,
                callbacks=[pl.callbacks.LambdaCallback(on_train_batch_end=lambda *_: on_step())],
                # Otherwise Lightning takes a SLURM allocation for a request to train on many processes.
                plugins=[LightningEnvironment()],
            )
        except SIGTERMException:
            raise SystemExit(143) from None  # Lightning's own exit status for this is 0
