"""The change model that trains skip-gram with negative sampling (SGNS) on each period."""

import json
import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field, PositiveFloat, PositiveInt

from senseshift.change.model import Embedding
from senseshift.change.models.sgns.objective import Engine, LossProbe, Objective
from senseshift.change.space import Space, frequent_words, own_words
from senseshift.corpus.index import Index
from senseshift.corpus.period import Period
from senseshift.defaults import FROM_YAML, defaults_from
from senseshift.errors import InputError
from senseshift.terminal import progress
from senseshift.threads import stop_if_cancelled
from senseshift.workspace import Workspace

#: An epoch goes to the engine in chunks of about so many tokens, so that periods take turns and a job stops promptly.
_CHUNK_TOKENS = 200_000
#: The fewest turns that each period takes in an epoch, if several are trained together.
_MIN_TURNS = 20
#: The last learning rate as a share of the first. word2vec's schedule ends at 0.0001 when it starts at 0.025.
_LAST_RATE_SHARE = 0.004


@dataclass(frozen=True, kw_only=True)
@defaults_from("change/model/sgns")
class Sgns(Embedding):
    """Trains word vectors for each period by skip-gram with negative sampling (Mikolov et al. 2013).

    Args:
        dim: The number of dimensions of a vector.
        window: The most words on each side of a word that count as its context.
        epochs: How often training passes through a period's text.
        min_count: A word with fewer uses in a period gets no vector there.
        negative: How many random words are drawn as negative samples for each real context word.
        negative_exponent: Negative samples are drawn in proportion to their counts raised to this power.
        sample: Words that make up more than about this share of the text are skipped at random. 0 skips none.
        learning_rate: The rate at the start. It falls linearly to nearly 0.
        workers: The threads that train each period. With more than one, a seed no longer repeats exactly.
        engine: "gensim" trains with gensim, and "fast" with senseshift's own kernel for the same objective.
        repeats: The scores of this many seeds are averaged.

    Example:
        >>> model = Sgns(dim=100)
        >>> model.dim
        100
        >>> model.window == Sgns().window
        True
    """

    dim: PositiveInt = FROM_YAML
    window: PositiveInt = FROM_YAML
    epochs: PositiveInt = FROM_YAML
    min_count: PositiveInt = FROM_YAML
    negative: PositiveInt = FROM_YAML
    negative_exponent: float = FROM_YAML
    sample: Annotated[float, Field(ge=0, lt=1)] = FROM_YAML
    learning_rate: PositiveFloat = FROM_YAML
    workers: PositiveInt = FROM_YAML
    engine: Literal["gensim", "fast"] = FROM_YAML
    repeats: PositiveInt = FROM_YAML

    def least_uses(self) -> int:
        """Return `min_count`, the uses that a word needs in each period to be scored."""
        return self.min_count

    def trainings(self) -> int:
        """Return `repeats`, the number of seeds whose scores are averaged."""
        return self.repeats

    def threads(self) -> int:
        """Return `workers`, the number of threads that train one period."""
        return self.workers

    def check(
        self, periods: Sequence[Period], targets: Sequence[str], workspace: Workspace, **groups: Any
    ) -> list[str]:
        """Raise an `InputError` if the alignment cannot work with `dim` dimensions. There are no notes."""
        groups["alignment"].check(self.dim)
        return []

    def embed(self, index: Index, workspace: Workspace) -> Space:
        """Train on one period's text from random vectors, and return its word vectors. They are cached."""
        return self._cached([index], None, workspace)[0]

    def embed_after(self, index: Index, earlier: Space, workspace: Workspace) -> Space:
        """Train on one period's text, starting from the vectors of `earlier`, and return its word vectors."""
        return self._cached([index], earlier, workspace)[0]

    def embed_jointly(self, indexes: Sequence[Index], workspace: Workspace) -> list[Space]:
        """Give each word a vector per period, all trained against one set of context vectors."""
        return self._cached(indexes, None, workspace)

    def _cached(self, indexes: Sequence[Index], earlier: Space | None, workspace: Workspace) -> list[Space]:
        """Return the periods' spaces from the cache, training them first if need be, and log their loss curves."""

        def build(folder: Path) -> None:
            spaces, losses = self._train(indexes, earlier, workspace.seed)
            for number, space in enumerate(spaces):
                space.save(folder / str(number))
            (folder / "losses.json").write_text(json.dumps(losses))

        key = (replace(self, repeats=1), list(indexes), earlier, workspace.seed)
        folder = workspace.cache.entry("embeddings", key, build)
        for index, curve in zip(indexes, json.loads((folder / "losses.json").read_text()), strict=True):
            workspace.on_curve(f"loss/{index.name}", curve)
        return [Space.load(folder / str(number)) for number in range(len(indexes))]

    def _train(
        self, indexes: Sequence[Index], earlier: Space | None, seed: int
    ) -> tuple[list[Space], list[list[float]]]:
        """Train the periods against one set of context vectors, and return their spaces and their loss by epoch.

        Words that `earlier` has start from its vectors, and the others at random.
        """
        counts = frequent_words(indexes, self.min_count)
        words = counts.index.tolist()
        objective = Objective(words, counts.to_numpy(), self.window, self.negative, self.negative_exponent, self.sample)
        engine = self._engine(objective, seed)
        rng = np.random.default_rng(seed)
        start = (rng.random((len(words), self.dim), dtype=np.float32) * 2 - 1) / self.dim
        contexts = np.zeros_like(start)
        if earlier is not None and earlier.contexts is not None:
            rows = earlier.vocabulary.get_indexer(words)
            is_known = rows >= 0
            start[is_known] = earlier.vectors[rows[is_known]]
            contexts[is_known] = earlier.contexts[rows[is_known]]
        contexts = engine.lay_out(contexts)
        periods = [_PeriodInTraining(index, objective, engine.lay_out(start), seed) for index in indexes]
        longest = max(len(index.tokens) for index in indexes)
        turns = max(math.ceil(longest / _CHUNK_TOKENS), _MIN_TURNS if len(indexes) > 1 else 1)
        rates = self.learning_rate * np.linspace(1, _LAST_RATE_SHARE, self.epochs * turns + 1)
        names = " and ".join(index.name for index in indexes)
        with progress(f"Training {self.dim} dimensions on {names}", self.epochs * turns) as advance:
            for epoch in range(self.epochs):
                # In date order, a corpus's last years would weigh most.
                chunks = [np.array_split(rng.permutation(index.sentence_count), turns) for index in indexes]
                for step, turn in enumerate(zip(*chunks, strict=True), start=epoch * turns):
                    for period, sentences in zip(periods, turn, strict=True):
                        stop_if_cancelled()
                        tokens, bounds = period.read(sentences)
                        if len(tokens):
                            engine.train(tokens, bounds, period.vectors, contexts, (rates[step], rates[step + 1]))
                    advance(1)
                for period in periods:
                    period.losses.append(period.probe.loss(period.vectors, contexts))
        spaces = []
        for period in periods:
            if not np.isfinite(period.vectors).all():
                raise InputError(f"Training on {period.index.name} diverged. Lower model.learning_rate.")
            own = own_words(period.index, counts.index, self.min_count)
            spaces.append(Space(counts.index[own].tolist(), period.vectors[own], contexts[own]))
        return spaces, [period.losses for period in periods]

    def _engine(self, objective: Objective, seed: int) -> Engine:
        """Make the engine that the setting `engine` names. Only that one's library is imported."""
        if self.engine == "fast":
            from senseshift.change.models.sgns.fast_engine import FastEngine

            return FastEngine(objective, self.dim, self.workers, seed)
        from senseshift.change.models.sgns.gensim_engine import GensimEngine

        return GensimEngine(objective, self.dim, self.workers, seed)


class _PeriodInTraining:
    """One period's text, word vectors and loss curve while it is trained."""

    def __init__(self, index: Index, objective: Objective, vectors: np.ndarray, seed: int) -> None:
        self.index = index
        self.vectors = vectors
        self.losses: list[float] = []
        self._rows = index.rows(objective.words)
        spread = np.unique(np.linspace(0, index.sentence_count - 1, 1000).astype(int))
        self.probe = LossProbe(objective, *self.read(spread), seed)

    def read(self, sentences: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return some sentences' tokens as rows of the vocabulary, less the rare words, and the sentences' bounds."""
        tokens, bounds = self.index.gather(sentences)
        rows = self._rows[tokens]
        kept_before = np.concatenate([[0], np.cumsum(rows >= 0)])
        return rows[rows >= 0], kept_before[bounds]
