"""Turns the rows of one fit into batches of tensors."""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Any

import numpy as np
import pytorch_lightning as pl
import torch
from torch import Tensor, nn
from torch.utils.data import DataLoader

from senseshift.data.types import Usage
from senseshift.encoder.tunable import TunableEncoder
from senseshift.encoder.vectors import Encoding
from senseshift.workspace import Workspace
from senseshift.wsd.model import Part, Study


class Labels:
    """Numbers the words, the senses and the documents of a training part. A sense is a pair of word and name."""

    def __init__(self, senses: Iterable[tuple[str, str]], documents: Iterable[str]) -> None:
        self.senses = _numbered(senses)
        self.documents = _numbered(documents)
        self.words = _numbered(word for word, _ in self.senses)

    @classmethod
    def learned_from(cls, train: Sequence[Usage]) -> "Labels":
        """Number the labels of some training examples. Of several right senses, an example teaches the first."""
        return cls(((usage.lemma, usage.senses[0]) for usage in train), (usage.document or "" for usage in train))

    def first_bias(self, train: Sequence[Usage], standardised: bool) -> Tensor:
        """Return the bias that a new sense head starts with: the senses' log shares if `standardised`, else 0.

        Centred vectors cannot express a preference for the most frequent sense, and a rare word has too few steps to
        learn it.
        """
        words = Counter(use.lemma for use in train)
        senses = Counter((use.lemma, use.senses[0]) for use in train)
        shares = [senses[word, sense] / words[word] if standardised else 1.0 for word, sense in self.senses]
        return torch.tensor(shares).log()

    def senses_of(self) -> Tensor:
        """Return a mask of words × senses, which is true where the word has the sense."""
        return torch.arange(len(self.words))[:, None] == torch.tensor([self.words[word] for word, _ in self.senses])

    def of(self, usages: Sequence[Usage]) -> dict[str, Tensor]:
        """Return the numbers of each use's `word`, `sense` and `document`, and a mask of the senses `accepted`.

        A label that training never saw is -1, and is accepted nowhere.
        """
        accepted = np.zeros((len(usages), len(self.senses)), dtype=bool)
        for row, usage in enumerate(usages):
            answers = [(usage.lemma, sense) for sense in usage.senses]
            accepted[row, [self.senses[answer] for answer in answers if answer in self.senses]] = True
        numbers = {
            "word": [self.words[usage.lemma] for usage in usages],
            "sense": [self.senses.get((usage.lemma, "".join(usage.senses[:1])), -1) for usage in usages],
            "document": [self.documents.get(usage.document or "", -1) for usage in usages],
        }
        return {name: torch.tensor(values) for name, values in numbers.items()} | {"accepted": torch.tensor(accepted)}


class Features:
    """Gives a job's fits their encoders and inputs. What is frozen is computed once, and the model is loaded once.

    Args:
        encoding: The frozen encoder's view of all uses.
        top_layers: How many layers train: 0 for none, and None for all with the embeddings.
        layers: The layers that are averaged into a target's frozen vector.
        workspace: The job's cache and share of the machine.
    """

    def __init__(self, encoding: Encoding, top_layers: int | None, layers: Sequence[int], workspace: Workspace) -> None:
        self._encoding = encoding
        self._layers = layers
        self._workspace = workspace
        self._states = encoding.token_states(-top_layers - 1, workspace, layers) if top_layers else None
        self._pretrained = None if top_layers == 0 else TunableEncoder(encoding.encoder.model(), top_layers)

    @cached_property
    def vectors(self) -> np.ndarray:
        """Return the targets' vectors before any training."""
        return self._encoding.target_vectors(self._layers, self._workspace)

    @property
    def width(self) -> int:
        """Return the number of dimensions of a target's vector."""
        return self._pretrained.model.config.hidden_size if self._pretrained else self.vectors.shape[1]

    def fresh_encoder(self, rows: np.ndarray) -> "TunableEncoder | _AlreadyEncoded":
        """Return an untrained copy of the encoder's trainable part, which can read the uses at these rows."""
        if self._pretrained is None:
            return _AlreadyEncoded()
        return self._pretrained.fresh_copy(self._encoding.inputs[row] for row in rows)

    def inputs(self, rows: Sequence[int]) -> dict[str, Tensor]:
        """Return the tensors that such an encoder takes for the uses at these rows."""
        if self._pretrained is None:
            return {"vectors": torch.from_numpy(self.vectors[rows])}
        states = list(map(self._states, rows)) if self._states else None
        return self._pretrained.collate([self._encoding.inputs[row] for row in rows], states)


class SenseData(pl.LightningDataModule):
    """One part's examples in batches, without those of words that training never saw."""

    def __init__(self, study: Study, part: Part, labels: Labels, features: Features, batch_size: int) -> None:
        super().__init__()
        self.study = study
        self.part = part
        self.labels = labels
        self.features = features
        self.batch_size = batch_size

    def train_dataloader(self) -> DataLoader:
        """Return the training batches, shuffled by the part's own seed."""
        order = torch.Generator().manual_seed(self.study.seed_for(self.part))
        return self._loader(self.part.train, self.batch_size, order, shuffle=True)

    def val_dataloader(self) -> DataLoader | list[DataLoader]:
        """Return the dev batches, or an empty list if there are none."""
        return self._in_order(self.part.dev) if self.known(self.part.dev) else []

    def predict_dataloader(self) -> DataLoader:
        """Return the test batches."""
        return self._in_order(self.part.test)

    def known(self, rows: np.ndarray) -> Any:
        """Return those of the rows whose word training saw."""
        return [row for row in rows.tolist() if self.study.usages[row].lemma in self.labels.words]

    def _in_order(self, rows: np.ndarray) -> DataLoader:
        """Return unshuffled batches, of twice the size since they need no gradients."""
        # With a generator of its own, even an unshuffled loader leaves dropout's random numbers alone.
        return self._loader(rows, 2 * self.batch_size, torch.Generator(), shuffle=False)

    def _loader(self, rows: np.ndarray, size: int, order: torch.Generator, shuffle: bool) -> DataLoader:
        # A copy from pinned memory does not wait for the GPU to finish the step before.
        pin = self.study.hardware.kind() == "cuda"
        return DataLoader(
            self.known(rows),
            batch_size=size,
            shuffle=shuffle,
            collate_fn=self._collate,
            generator=order,
            pin_memory=pin,
        )

    def _collate(self, rows: Sequence[int]) -> dict[str, Any]:
        return {"inputs": self.features.inputs(rows), **self.labels.of([self.study.usages[row] for row in rows])}


class _AlreadyEncoded(nn.Module):
    """Stands in for an encoder of which nothing trains. It passes the cached vectors on."""

    def forward(self, vectors: Tensor) -> Tensor:
        """Return the vectors as they are."""
        return vectors

    def completed(self, trained: dict[str, Tensor]) -> dict[str, Tensor]:
        """Return no weights, since it has none."""
        return {}


def _numbered(labels: Iterable[Any]) -> dict[Any, int]:
    """Number the distinct labels from 0, in sorted order."""
    return {label: number for number, label in enumerate(sorted(set(labels)))}
