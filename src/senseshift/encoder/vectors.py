"""Computes and caches the outputs of a frozen encoder."""

import itertools
import json
import shutil
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from senseshift.encoder.device import Hardware
from senseshift.encoder.inputs import Input
from senseshift.encoder.out_of_memory import FOR_LOADING, FOR_ONE_SENTENCE, is_out_of_memory, lack_of_memory
from senseshift.encoder.pretrained import Encoder
from senseshift.errors import InputError
from senseshift.fingerprint import fingerprint
from senseshift.terminal import progress, say
from senseshift.workspace import Workspace

if TYPE_CHECKING:
    from senseshift.encoder.frozen import FrozenEncoder

#: Layers that were computed but not asked for are cached too, if all of them fit in so many bytes.
_SPARE_BYTES = 1 << 29
_CONTENTS = "contents.json"
_STATES = "states"
#: What a batch adds to each file of a cache entry, by the file's name.
_Arrays = dict[str, np.ndarray]


def load_frozen(encoder: Encoder, hardware: Hardware, workspace: Workspace) -> "FrozenEncoder":
    """Load an encoder onto the job's device, ready to encode."""
    from senseshift.encoder.frozen import FrozenEncoder

    device = hardware.claim(workspace)
    try:
        return FrozenEncoder(encoder.model(), hardware.suited_to(encoder), device)
    except Exception as error:
        if is_out_of_memory(error):
            raise lack_of_memory(f"Loading {encoder.name}", device, FOR_LOADING) from error
        raise


class _Layout(NamedTuple):
    """The distinct sentences laid end to end, longest first, which is the order in which they are encoded."""

    sentences: list[tuple[int, ...]]
    #: Where each use's sentence starts.
    starts: np.ndarray
    #: Where each use's target starts and ends, in order of position.
    spans: np.ndarray
    #: Each use's row of `spans`.
    rows: np.ndarray


@dataclass(frozen=True)
class Encoding:
    """Gives a frozen encoder's vectors for some uses, through the cache. Layer 0 is the embeddings, and -1 the last."""

    encoder: Encoder
    inputs: Sequence[Input]
    hardware: Hardware
    #: A function that returns the loaded encoder, where several encodings share one. By default each loads its own.
    load: "Callable[[], FrozenEncoder] | None" = None
    #: What the sentences are of, for the progress bar.
    subject: str = ""

    def target_vectors(self, layers: Sequence[int], workspace: Workspace) -> np.ndarray:
        """Return each use's vector, as the mean over its target's subwords and over these layers."""
        return self.layer_vectors(layers, workspace).mean(axis=0)

    def layer_vectors(self, layers: Sequence[int], workspace: Workspace) -> np.ndarray:
        """Return the mean over each target's subwords at these layers, as layers × uses × dimensions.

        The first request stops at its highest layer. One for others encodes all, so a sweep encodes at most twice.
        """
        folder = workspace.cache.entry("vectors", self._key, lambda folder: self._write(folder, layers, workspace))
        contents = json.loads((folder / _CONTENTS).read_text())
        every = range(contents["depth"] + 1)
        wanted = [every[layer] for layer in layers]
        if not set(wanted) <= set(contents["layers"]):
            kept = self._with_spares(wanted, contents["depth"], contents["width"])
            folder = workspace.cache.entry("vectors", (self._key, kept), lambda new: self._write(new, kept, workspace))
        vectors = np.empty((len(wanted), len(self.inputs), contents["width"]), np.float32)
        for own, layer in zip(vectors, wanted, strict=True):
            own[:] = np.fromfile(folder / str(layer), np.float32).reshape(own.shape)[self._layout.rows]
        return vectors

    def token_states(
        self, layer: int, workspace: Workspace, vector_layers: Sequence[int] = ()
    ) -> Callable[[int], np.ndarray]:
        """Cache one layer's output at all tokens, and return a function that reads it for a use's position.

        That function gives tokens × dimensions, which are the input of the layers above. The same pass caches the
        targets' vectors at `vector_layers`.
        """

        def build(folder: Path) -> None:
            self._write(folder, vector_layers, workspace, layer)
            vectors = [file for file in folder.iterdir() if file.name.isdigit()]
            if vectors:
                files = [*vectors, folder / _CONTENTS]
                workspace.cache.entry("vectors", self._key, lambda other: _copy(files, other))
            for file in vectors:
                file.unlink()

        folder = workspace.cache.entry("states", (self._key, layer), build)
        width = json.loads((folder / _CONTENTS).read_text())["width"]
        stored = self._state_type
        file = str(folder / _STATES)
        offsets = (self._layout.starts * width * stored.itemsize).tolist()

        def read(row: int) -> np.ndarray:
            # A map that stayed open would keep Windows from removing the file.
            states = np.fromfile(file, stored, len(self.inputs[row].ids) * width, offset=offsets[row])
            return states.astype(np.float32, copy=False).reshape(-1, width)

        return read

    @cached_property
    def _key(self) -> str:
        """Return the digest of the encoder, the hardware and the inputs, which identifies the cache's entries."""
        ids = np.fromiter(itertools.chain.from_iterable(use.ids for use in self.inputs), np.int32)
        spans = np.array([(len(use.ids), use.first, use.last) for use in self.inputs])
        return fingerprint(Encoding, self.encoder, self.hardware.suited_to(self.encoder), ids, spans)

    @cached_property
    def _state_type(self) -> np.dtype:
        """Return the type in which token states are stored: 16 bits, unless they were computed in 32."""
        is_exact = self.hardware.suited_to(self.encoder).precision_name == "32-true"
        return np.dtype(np.float32 if is_exact else np.float16)

    @cached_property
    def _layout(self) -> _Layout:
        """Return where each use lies among the distinct sentences, when those are laid end to end."""
        sentences = sorted(dict.fromkeys(use.ids for use in self.inputs), key=len, reverse=True)
        start_of = dict(zip(sentences, itertools.accumulate(map(len, sentences), initial=0), strict=False))
        starts = np.array([start_of[use.ids] for use in self.inputs], np.int64)
        spans = starts[:, None] + np.array([(use.first, use.last) for use in self.inputs], np.int64).reshape(-1, 2)
        order = spans[:, 0].argsort(kind="stable")
        return _Layout(sentences, starts, spans[order], order.argsort())

    def _with_spares(self, layers: Sequence[int], top: int, width: int) -> list[int]:
        """Return the layers to cache: all up to `top` if they are small enough, and else only those asked for."""
        all_fit = (top + 1) * len(self.inputs) * width * 4 <= _SPARE_BYTES
        return list(range(top + 1)) if all_fit else sorted(set(layers))

    def _write(self, folder: Path, layers: Sequence[int], workspace: Workspace, state_layer: int | None = None) -> None:
        """Encode the uses into a folder: a file of vectors for each layer, and token states for `state_layer`."""
        model = self.load() if self.load else load_frozen(self.encoder, self.hardware, workspace)
        every = range(model.depth + 1)
        wanted = [every[layer] for layer in layers]
        kept = self._with_spares(wanted, max(wanted), model.width) if wanted else []
        top = max([*kept, every[state_layer or 0]])

        def encode(batch: list[tuple[int, ...]], spans: np.ndarray) -> _Arrays:
            hidden = list(model.states(batch, top, spans if state_layer is None else None))
            arrays: _Arrays = {}
            if kept:
                arrays.update(zip(map(str, kept), model.means([hidden[one] for one in kept], spans), strict=True))
            if state_layer is not None:
                states = hidden[every[state_layer]]
                arrays[_STATES] = (states.half() if self._state_type == np.float16 else states).cpu().numpy()
            return arrays

        for arrays in self._in_batches(model, encode):
            for name, array in arrays.items():
                _append(folder / name, array)
        (folder / _CONTENTS).write_text(json.dumps({"depth": model.depth, "width": model.width, "layers": kept}))

    def _in_batches(
        self, model: "FrozenEncoder", encode: Callable[[list[tuple[int, ...]], np.ndarray], _Arrays]
    ) -> Iterator[_Arrays]:
        """Call `encode` with each batch of sentences, and with where the targets lie among their tokens.

        A batch that does not fit in memory is halved, and so are all later ones.
        """
        sentences = self._layout.sentences
        spans = self._layout.spans
        firsts = spans[:, 0].copy()
        title = f"Encoding {len(sentences):,} sentences" + (f" of {self.subject}" if self.subject else "")
        done = start = 0
        with progress(title, sum(map(len, sentences))) as advance:
            while done < len(sentences):
                longest = len(sentences[done])
                batch = sentences[done : done + max(model.tokens_per_batch // longest, 1)]
                end = start + sum(map(len, batch))
                try:
                    arrays = encode(batch, spans[slice(*firsts.searchsorted([start, end]))] - start)
                except Exception as error:
                    if not is_out_of_memory(error):
                        raise
                    if len(batch) == 1:
                        work = f"Encoding one sentence of {longest} tokens"
                        raise lack_of_memory(work, model.device, FOR_ONE_SENTENCE) from error
                    model.tokens_per_batch = len(batch) // 2 * longest
                    size = f"{model.tokens_per_batch:,} tokens"
                    say(f"Memory ran out on {model.device}. Going on with batches of {size}.")
                    continue
                yield arrays
                advance(end - start)
                done += len(batch)
                start = end


def _append(file: Path, array: np.ndarray) -> None:
    """Add an array's bytes to the end of a file, and refuse values that are not finite."""
    if not np.isfinite(array).all():
        raise InputError("The encoder gave values that are not finite. Try trainer.precision=32-true.")
    with file.open("ab") as stream:
        stream.write(array.data)


def _copy(files: Sequence[Path], folder: Path) -> None:
    for file in files:
        shutil.copy(file, folder)
