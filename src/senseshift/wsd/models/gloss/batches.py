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
from senseshift.wsd.models.gloss.scorer import Candidates

#: The most sentences in a round. A longer epoch is cut into rounds, each of which Lightning takes for an epoch.
ROUND = 2500
#: Some sentences, each given as the rows of its uses.
Sentences = list[list[int]]


class SentenceData(pl.LightningDataModule):
    """A part's examples in batches of whole sentences. Uses whose word has no senses are left out."""

    def __init__(
        self,
        study: Study,
        part: Part,
        candidates: Candidates,
        encoder: TunableEncoder,
        inputs: Sequence[Input],
        states: Callable[[int], np.ndarray],
        batch_size: int,
    ) -> None:
        super().__init__()
        self.study = study
        self.candidates = candidates
        self.encoder = encoder
        self.inputs = inputs
        self.states = states
        self.batch_size = batch_size
        self.seed = study.seed_for(part)
        self.train = self._sentences(part.train)
        self.dev = self._sentences(part.dev)
        self.test = self._sentences(part.test)
        self.rounds_per_epoch = math.ceil(len(self.train) / ROUND)
        #: Saving takes seconds, so very short rounds share a checkpoint.
        self.rounds_per_checkpoint = max(ROUND // len(self.train), 1)
        self.steps_per_round = math.ceil(len(self.train) // self.rounds_per_epoch / batch_size)

    def train_dataloader(self) -> DataLoader:
        """Return the training batches of the round that the trainer has reached."""
        return self._loader(_Rounds(self), training=True)

    def val_dataloader(self) -> DataLoader | list[DataLoader]:
        """Return the dev batches, or an empty list if there are none."""
        return self._loader(self.in_order(self.dev)) if self.dev else []

    def predict_dataloader(self) -> DataLoader:
        """Return the test batches."""
        return self._loader(self.in_order(self.test))

    def in_order(self, sentences: Sentences) -> list[Sentences]:
        """Cut sentences into batches without shuffling them."""
        return [sentences[at : at + self.batch_size] for at in range(0, len(sentences), self.batch_size)]

    def of_round(self, number: int) -> Iterator[Sentences]:
        """Yield a round's batches, and seed torch, so that order and dropout follow from its number alone."""
        torch.manual_seed(self.seed + number)
        epoch, place = divmod(number, self.rounds_per_epoch)
        order = np.random.default_rng([self.seed, epoch]).permutation(len(self.train))
        for batch in np.array_split(np.array_split(order, self.rounds_per_epoch)[place], self.steps_per_round):
            yield [self.train[at] for at in batch]

    def collate(self, sentences: Sentences, training: bool = False) -> dict[str, Any]:
        """Turn sentences into the encoder's `inputs` and the scorer's `choices`."""
        rows = list(chain(*sentences))
        return {
            "inputs": self.encoder.collate([self.inputs[row] for row in rows], [self.states(s[0]) for s in sentences]),
            "choices": self.candidates.choices([self.study.usages[row] for row in rows], training),
        }

    def _loader(self, batches: Any, training: bool = False) -> DataLoader:
        # With a generator of its own, a loader leaves dropout's random numbers alone.
        return DataLoader(
            batches, None, collate_fn=lambda sentences: self.collate(sentences, training), generator=torch.Generator()
        )

    def _sentences(self, rows: np.ndarray) -> Sentences:
        """Group rows by their sentence, in an order that does not depend on that of the data's file."""
        found = defaultdict(list)
        for row, usage in zip(rows.tolist(), self.study.at(rows), strict=True):
            if self.candidates.senses.candidates(usage.lemma):
                found[self.inputs[row].ids].append(row)
        return [sorted(found[ids], key=lambda row: self.inputs[row].first) for ids in sorted(found)]


class _Rounds(torch.utils.data.IterableDataset):
    """The training batches of whichever round the trainer is in."""

    def __init__(self, data: SentenceData) -> None:
        self._data = data

    def __len__(self) -> int:
        return self._data.steps_per_round

    def __iter__(self) -> Iterator[Sentences]:
        assert self._data.trainer is not None
        yield from self._data.of_round(self._data.trainer.current_epoch)
