"""Cached outputs of the frozen encoder."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from senseshift.encoder.device import Hardware
from senseshift.encoder.inputs import Input
from senseshift.encoder.pretrained import Encoder
from senseshift.terminal import progress
from senseshift.workspace import Workspace

_TOKENS_PER_BATCH = 1024


@dataclass(frozen=True)
class Encoding:
    """The frozen encoder's view of some uses. Layer 0 is the embeddings, and layer -1 the last."""

    encoder: Encoder
    inputs: Sequence[Input]
    hardware: Hardware
    #: Gives the encoder's model, where several encodings share one that is loaded once.
    load: Callable[[], Any] | None = None
    #: What the sentences are of, for the progress bar.
    subject: str = ""

    def target_vectors(self, layers: Sequence[int], workspace: Workspace) -> np.ndarray:
        """Uses × dimensions: the mean over the target's subwords and over the layers."""
        return self.layer_vectors(layers, workspace).mean(axis=0)

    def layer_vectors(self, layers: Sequence[int], workspace: Workspace) -> np.ndarray:
        """Layers × uses × dimensions: the mean over the target's subwords."""
        return np.asarray(np.load(self._targets_entry(workspace) / "targets.npy", mmap_mode="r")[list(layers)])

    def token_states(self, layer: int, workspace: Workspace) -> Callable[[int], np.ndarray]:
        """Reads a use's tokens × dimensions at one layer, which are the input of the layers above, from disk."""
        starts: dict[tuple[int, ...], int] = {}
        total = 0
        for ids in dict.fromkeys(use.ids for use in self.inputs):
            starts[ids], total = total, total + len(ids)

        def build(folder: Path) -> None:
            targets, states = [], None
            for ids, hidden in self._hidden_states(workspace):
                if states is None:
                    states = _create(folder / "states.npy", (total, hidden.shape[-1]))
                states[starts[ids] : starts[ids] + len(ids)] = hidden[layer]
                targets += self._pool(ids, hidden)
            # This pass has all that the other would compute.
            self._targets_entry(workspace, iter(targets))

        file = workspace.cache.entry("states", (self._key(), layer), build) / "states.npy"

        def read(row: int) -> np.ndarray:
            # A map that stayed open would keep Windows from removing the file.
            ids = self.inputs[row].ids
            return np.array(np.load(file, mmap_mode="r")[starts[ids] : starts[ids] + len(ids)])

        return read

    def _key(self) -> object:
        return Encoding, self.encoder, self.hardware, [(use.ids, use.first, use.last) for use in self.inputs]

    def _targets_entry(self, workspace: Workspace, known: Iterator[tuple[int, np.ndarray]] | None = None) -> Path:
        """Every layer is kept, so that a sweep over layers encodes once."""

        def build(folder: Path) -> None:
            computed = (pair for ids, hidden in self._hidden_states(workspace) for pair in self._pool(ids, hidden))
            vectors = None
            for row, layers in known or computed:
                if vectors is None:
                    vectors = _create(folder / "targets.npy", (len(layers), len(self.inputs), layers.shape[1]))
                vectors[:, row] = layers

        return workspace.cache.entry("vectors", self._key(), build)

    def _pool(self, ids: tuple[int, ...], hidden: np.ndarray) -> list[tuple[int, np.ndarray]]:
        uses = ((row, self.inputs[row]) for row in self._rows[ids])
        return [(row, hidden[:, use.first : use.last].mean(axis=1)) for row, use in uses]

    @cached_property
    def _rows(self) -> dict[tuple[int, ...], list[int]]:
        rows = defaultdict(list)
        for row, use in enumerate(self.inputs):
            rows[use.ids].append(row)
        return rows

    def _hidden_states(self, workspace: Workspace) -> Iterator[tuple[tuple[int, ...], np.ndarray]]:
        """Layers × tokens × dimensions of each distinct sentence, batched by length to spare padding."""
        import torch
        from torch.nn.utils.rnn import pad_sequence

        device = self.hardware.claim(workspace)
        model = (self.load or self.encoder.model)().to(device)
        waiting = sorted(self._rows, key=len)
        title = f"Encoding {len(waiting):,} sentences" + (f" of {self.subject}" if self.subject else "")
        with progress(title, sum(map(len, waiting))) as advance:
            while waiting:
                batch = [waiting.pop() for _ in range(min(max(_TOKENS_PER_BATCH // len(waiting[-1]), 1), len(waiting)))]
                ids = pad_sequence([torch.tensor(ids) for ids in batch], True, model.config.pad_token_id or 0)
                mask = torch.arange(ids.shape[1]) < torch.tensor([len(ids) for ids in batch])[:, None]
                with torch.inference_mode(), self.hardware.autocast(device):
                    output = model(input_ids=ids.to(device), attention_mask=mask.to(device), output_hidden_states=True)
                hidden = torch.stack(output.hidden_states, dim=1).float().cpu().numpy()
                for sentence, states in zip(batch, hidden, strict=True):
                    yield sentence, states[:, : len(sentence)]
                advance(sum(map(len, batch)))


def _create(path: Path, shape: tuple[int, ...]) -> np.ndarray:
    array = np.lib.format.open_memmap(path, "w+", np.float32, shape)
    # Claim the space now: on a full disk, a write through the map would kill the process with SIGBUS.
    with path.open("r+b") as file:
        file.seek(array.offset)
        for start in range(0, array.nbytes, 1 << 24):
            file.write(bytes(min(1 << 24, array.nbytes - start)))
    return array
