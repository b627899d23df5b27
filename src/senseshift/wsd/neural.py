"""Models that Lightning trains: heads on a frozen encoder, and the three fine-tuned ones."""

import functools
import itertools
from dataclasses import dataclass, replace
from typing import Annotated, Any, ClassVar, Literal

import pandas as pd
from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveFloat, PositiveInt

from senseshift.encoder.pretrained import Encoder
from senseshift.encoder.vectors import check_layers
from senseshift.errors import InputError
from senseshift.terminal import progress
from senseshift.wsd.encoded import Encoded
from senseshift.wsd.model import Outcome, Part, Study
from senseshift.wsd.splits import with_dev


@dataclass(frozen=True)
class Neural(Encoded):
    optimizer: Literal["adamw", "sgd"]
    schedule: Literal["linear", "constant"]
    epochs: PositiveInt
    #: Each is fitted once, and the dev part picks the rate and the epoch.
    learning_rates: Annotated[list[PositiveFloat], Field(min_length=1)]
    weight_decay: NonNegativeFloat
    batch_size: PositiveInt
    standardise: bool

    joint: ClassVar[bool] = False

    def check(self, study: Study) -> int:
        return len(self._parts(study)) * len(self.learning_rates)

    def predict(self, study: Study) -> Outcome:
        outcome, parts = Outcome(), self._parts(study)
        features = functools.cache(lambda: self._features(study))
        fits = len(parts) * len(self.learning_rates)
        with progress(f"Training: {fits:,} {'fit' if fits == 1 else 'fits'}", fits) as advance:
            for word, own_parts in itertools.groupby(parts, key=lambda part: part.word):
                curves = []
                for part in own_parts:
                    by_rate = {rate: self._fit(study, part, rate, features, advance) for rate in self.learning_rates}
                    _choose(by_rate, part, outcome)
                    curves += [row for rate, fit in by_rate.items() for row in _curve_rows(part, rate, fit)]
                outcome.rows["curves"] += curves
                if word:
                    _report_curves(curves, f"/{word}", study)
        _report_curves(outcome.rows["curves"], "", study)
        return outcome

    def _parts(self, study: Study) -> list[Part]:
        if len(self.learning_rates) > 1:
            study = replace(
                study, splits=[with_dev(split, study.usages, study.workspace.seed) for split in study.splits]
            )
        return list(study.parts(self.joint))

    def _features(self, study: Study) -> Any:
        raise NotImplementedError

    def _fit(self, study: Study, part: Part, rate: float, features: Any, advance: Any) -> dict[str, Any]:
        left = 1.0

        def on_step(share: float) -> None:
            nonlocal left
            left -= share
            advance(share)

        def train() -> dict[str, Any]:
            # Imported here, since a job whose fits are all cached should not wait for torch.
            from senseshift.wsd.classifier import Optimisation
            from senseshift.wsd.fitting import fit

            head_factor, document_weight = getattr(self, "head_rate_factor", 1), getattr(self, "document_weight", 0)
            how = Optimisation(self.optimizer, self.schedule, rate, head_factor, self.weight_decay, document_weight)
            sizes = {"epochs": self.epochs, "batch_size": self.batch_size}
            return fit(study, part, features(), how, **sizes, standardise=self.standardise, on_step=on_step)

        result = study.cached_fit((replace(self, learning_rates=[rate]), Encoder(self.encoder)), part, train)
        advance(left)
        return result


@dataclass(frozen=True)
class Frozen(Neural):
    #: The layers whose vectors are averaged.
    layer: list[int]

    def check(self, study: Study) -> int:
        check_layers(self.layer, self.tokenise(study.usages, study.workspace).depth)
        return super().check(study)

    def _features(self, study: Study) -> Any:
        from senseshift.wsd.batches import Features

        return Features(self.encoding(study), 0, self.layer, study.workspace)


@dataclass(frozen=True)
class Simple(Neural):
    #: "all" includes the embeddings.
    trainable_layers: NonNegativeInt | Literal["all"]
    #: The heads start from nothing, and may learn this many times faster than the encoder.
    head_rate_factor: PositiveFloat

    def check(self, study: Study) -> int:
        depth = self.tokenise(study.usages, study.workspace).depth
        if self.trainable_layers != "all" and self.trainable_layers > depth:
            raise InputError(f"model.trainable_layers={self.trainable_layers}, but the encoder has {depth}. Lower it.")
        return super().check(study)

    def _features(self, study: Study) -> Any:
        from senseshift.wsd.batches import Features

        top_layers = None if self.trainable_layers == "all" else self.trainable_layers
        return Features(self.encoding(study), top_layers, [-1], study.workspace)


@dataclass(frozen=True)
class Multitask(Simple):
    #: The weight of the document head's loss. 0 leaves the head out.
    document_weight: NonNegativeFloat

    def check(self, study: Study) -> int:
        if self.document_weight and self.trainable_layers == 0:
            raise InputError(
                "On a frozen encoder the two heads share no trained weight, so the document head would change nothing. "
                "Set model.trainable_layers to 1 or more."
            )
        documents = {usage.document for usage in study.usages}
        if self.document_weight and (None in documents or len(documents) < 2):
            cause = "an example has none" if None in documents else "there is only one"
            raise InputError(
                f"The document head needs the examples' documents, and {cause}. "
                "Name the column with dataset.columns.document, or use model=bert_simple."
            )
        return super().check(study)


@dataclass(frozen=True)
class Joint(Multitask):
    """One encoder for all words, each limited to its own senses."""

    joint = True


def _choose(by_rate: dict[float, dict[str, Any]], part: Part, outcome: Outcome) -> None:
    finite = {rate: fit for rate, fit in by_rate.items() if fit["guesses"] is not None}
    if not finite:
        raise InputError(f"Training diverged on {part.word or 'all words'} at every rate. Lower model.learning_rates.")
    rate = max(finite, key=lambda rate: finite[rate]["dev_score"])
    outcome.add(part, finite[rate]["guesses"])
    dev_accuracy = finite[rate]["dev_score"][0] if len(part.dev) else None
    choice = {"learning_rate": rate, "epoch": finite[rate]["epoch"], "dev_accuracy": dev_accuracy}
    outcome.rows["choices"].append({"lemma": part.word, "fold": part.fold, **choice})


def _curve_rows(part: Part, rate: float, fit: dict[str, Any]) -> list[dict[str, Any]]:
    epochs = enumerate(pd.DataFrame(fit["history"]).to_dict("records"), start=1)
    return [
        {"lemma": part.word, "fold": part.fold, "learning_rate": rate, "epoch": n, **values} for n, values in epochs
    ]


def _report_curves(rows: list[dict[str, Any]], suffix: str, study: Study) -> None:
    """Means over fits. The fits' own curves would be thousands, so they go in a table."""
    curves = pd.DataFrame(rows).drop(columns=["lemma", "fold"]).groupby(["learning_rate", "epoch"]).mean()
    rates = curves.index.unique("learning_rate")
    for rate, name in itertools.product(rates, curves):
        label = f"{name}/rate {rate:g}" if len(rates) > 1 else name
        study.workspace.on_curve(label + suffix, curves.loc[rate, name].tolist())
