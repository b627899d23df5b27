"""Batches of whole sentences, in rounds that a fit can resume from."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import chain
from typing import Any

import numpy as np
import pytorch_lightning as pl
import torch
from torch.utils.data import DataLoader

from senseshift.encoder.inputs import Input
from senseshift.encoder.tunable import TunableEncoder
from senseshift.wsd.model import Part, Study
from senseshift.wsd.models.gloss.scorer import Chooser

#: A longer epoch is cut into rounds, and Lightning takes each for an epoch: it ends with a dev score and a checkpoint.
ROUND = 2500
Sentences = list[list[int]]


class SentenceData(pl.LightningDataModule):
    """A sentence is the rows of its uses. Those whose word has no senses are left out."""

    def __init__(
        self,
        study: Study,
        part: Part,
        chooser: Chooser,
        encoder: TunableEncoder,
        inputs: Sequence[Input],
        states: Callable[[int], np.ndarray],
        batch_size: int,
    ) -> None:
        super().__init__()
        self.study, self.chooser, self.encoder, self.inputs, self.states = study, chooser, encoder, inputs, states
        self.batch_size, self.seed = batch_size, study.seed_for(part)
        self.train, self.dev, self.test = map(self._sentences, (part.train, part.dev, part.test))
        self.rounds_per_epoch = math.ceil(len(self.train) / ROUND)
        self.steps_per_round = math.ceil(len(self.train) // self.rounds_per_epoch / batch_size)

    def train_dataloader(self) -> DataLoader:
        return self._loader(_Rounds(self), training=True)

    def val_dataloader(self) -> DataLoader | list[DataLoader]:
        return self._loader(self.in_order(self.dev)) if self.dev else []

    def predict_dataloader(self) -> DataLoader:
        return self._loader(self.in_order(self.test))

    def in_order(self, sentences: Sentences) -> list[Sentences]:
        return [sentences[at : at + self.batch_size] for at in range(0, len(sentences), self.batch_size)]

    def of_round(self, number: int) -> Iterator[Sentences]:
        """Its order and its dropout follow from its number alone."""
        torch.manual_seed(self.seed + number)
        epoch, place = divmod(number, self.rounds_per_epoch)
        order = np.random.default_rng([self.seed, epoch]).permutation(len(self.train))
        for batch in np.array_split(np.array_split(order, self.rounds_per_epoch)[place], self.steps_per_round):
            yield [self.train[at] for at in batch]

    def collate(self, sentences: Sentences, training: bool = False) -> dict[str, Any]:
        rows = list(chain(*sentences))
        return {
            "inputs": self.encoder.collate([self.inputs[row] for row in rows], [self.states(s[0]) for s in sentences]),
            "choices": self.chooser.choices([self.study.usages[row] for row in rows], training),
        }

    def _loader(self, batches: Any, training: bool = False) -> DataLoader:
        # With a generator of its own, a loader leaves dropout's random numbers alone.
        return DataLoader(
            batches, None, collate_fn=lambda sentences: self.collate(sentences, training), generator=torch.Generator()
        )

    def _sentences(self, rows: np.ndarray) -> Sentences:
        """Sorted, so that the order of a file's rows does not matter."""
        found = defaultdict(list)
        for row, usage in zip(rows.tolist(), self.study.at(rows), strict=True):
            if self.chooser.senses.candidates(usage.lemma):
                found[self.inputs[row].ids].append(row)
        return [sorted(found[ids], key=lambda row: self.inputs[row].first) for ids in sorted(found)]


class _Rounds(torch.utils.data.IterableDataset):
    def __init__(self, data: SentenceData) -> None:
        self._data = data

    def __len__(self) -> int:
        return self._data.steps_per_round

    def __iter__(self) -> Iterator[Sentences]:
        assert self._data.trainer is not None
        yield from self._data.of_round(self._data.trainer.current_epoch)
