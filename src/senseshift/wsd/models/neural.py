"""Models that Lightning trains. torch is imported late, so that a job whose fits are all cached need not wait."""

import functools
import itertools
import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated, Any, ClassVar, Literal

import numpy as np
from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveFloat, PositiveInt

from senseshift.encoder.checks import check_encoder, check_layers
from senseshift.encoder.training import ARGUMENTS, PROFILE, WATCHING, cut_short_by
from senseshift.errors import InputError
from senseshift.terminal import progress
from senseshift.wsd.model import Guess, Outcome, Part, Study, weights_file
from senseshift.wsd.models.encoded import Encoded
from senseshift.wsd.splits import with_dev
from senseshift.wsd.training.fit import Fit, choose, curve_rows, report_curves, usual_choice
from senseshift.wsd.training.optimisation import Optimisation

Advance = Callable[[float], None]
Train = Callable[[list[Part], Optimisation, Advance], list[Fit]]
# Bounds the memory of one fit of many heads.
_EXAMPLES_AT_ONCE = 50_000
# Under any other argument of the trainer, and under callbacks, each frozen head gets a Lightning fit of its own.
_SIDE_BY_SIDE = WATCHING | {
    "gradient_clip_val",
    "gradient_clip_algorithm",
    "accumulate_grad_batches",
    "deterministic",
    "benchmark",
}


@dataclass(frozen=True)
class Neural(Encoded):
    """A linear head on the target's vector, trained by Lightning."""

    optimizer: Literal["adamw", "sgd"]
    schedule: Literal["linear", "constant"]
    epochs: PositiveInt
    #: Each is fitted once, and the dev part picks the rate and the epoch.
    learning_rates: Annotated[list[PositiveFloat], Field(min_length=1)]
    weight_decay: NonNegativeFloat
    batch_size: PositiveInt
    standardise: bool

    joint: ClassVar[bool] = False
    uses: ClassVar[tuple[str, ...]] = ("trainer", "callbacks")  # type: ignore[assignment]
    trainer_arguments = ARGUMENTS

    def check(self, study: Study) -> int:
        check_encoder(self.pretrained, study.workspace.cache, self._tuning()[0])
        parts, arguments = self._parts(study), study.training.arguments
        if study.training.callbacks:
            from senseshift.wsd.training.callbacks import check_callbacks

            has_dev = any(len(part.dev) for part in parts) and arguments.get("limit_val_batches") != 0
            check_callbacks(study.training.callbacks, has_dev)
        elif idle := sorted(arguments.keys() & {"min_epochs", "min_steps"}):
            raise InputError(
                f"trainer.{idle[0]} only delays a stop. Add callbacks=early_stopping, or set model.epochs."
            )
        return len(parts) * len(self.learning_rates)

    def predict(self, study: Study) -> Outcome:
        outcome, parts = Outcome(), self._parts(study)
        count = len(parts) * len(self.learning_rates)
        with progress(f"Training: {count:,} {'fit' if count == 1 else 'fits'}", count) as advance:
            for part, by_rate in zip(parts, self._fits(study, parts, advance), strict=True):
                choose(by_rate, part, outcome)
                outcome.rows["curves"] += [row for rate, fit in by_rate.items() for row in curve_rows(part, rate, fit)]
        report_curves(outcome.rows["curves"], study.workspace)
        return outcome

    def kept_bytes(self, study: Study) -> int:
        if keys := cut_short_by(study.training.arguments):
            raise InputError(f"{keys[0]} makes this run a trial, whose model is not kept. Leave out save_model.")
        width, (top_layers, _) = self.pretrained.config().hidden_size, self._tuning()
        tokenised, weights = self.tokenise(study.usages, study.workspace), 0
        for part in study.refit_parts(self.joint):
            senses = {(usage.lemma, usage.senses[0]) for usage in study.at(part.train)}
            weights += width * (len(senses) + 2 * len({word for word, _ in senses}))
            weights += 12 * width**2 * (tokenised.depth if top_layers is None else top_layers)
            if top_layers is None:
                inputs = filter(None, (tokenised.inputs[row] for row in part.train))
                weights += width * (512 + len({token for use in inputs for token in use.ids}))
        return 4 * weights

    def keep(self, study: Study, outcome: Outcome, folder: Path) -> None:
        from senseshift.wsd.training.fitting import fit_and_save

        features, parts = self._features(study), study.refit_parts(self.joint)
        with progress("Refitting on all labelled data", len(parts)) as advance:
            for part in parts:
                rate, epoch = usual_choice(outcome, part.word)
                fit_and_save(
                    study, part, features, self._optimisation(rate), advance, epoch, weights_file(folder, part.word)
                )

    def tag(self, study: Study, folder: Path) -> dict[int, Guess | None]:
        from senseshift.wsd.training.fitting import guess_with_saved

        features, optimisation = self._features(study), self._optimisation(self.learning_rates[0])
        guesses: dict[int, Guess | None] = {}
        for part in study.refit_parts(self.joint):
            found = guess_with_saved(study, part.train, features, optimisation, weights_file(folder, part.word))
            guesses |= dict(zip(part.train.tolist(), found, strict=True))
        return guesses

    def _parts(self, study: Study) -> list[Part]:
        if len(self.learning_rates) > 1:
            study = replace(
                study, splits=[with_dev(split, study.usages, study.workspace.seed) for split in study.splits]
            )
        return list(study.parts(self.joint))

    def _tuning(self) -> tuple[int | None, list[int]]:
        """How many top layers train (None for all), and the layers whose frozen vectors are averaged."""
        raise NotImplementedError

    def _features(self, study: Study) -> Any:
        from senseshift.wsd.training.batches import Features

        return Features(self.encoding(study), *self._tuning(), study.workspace)

    def _optimisation(self, rate: float) -> Optimisation:
        training = self.optimizer, self.schedule, self.epochs, self.batch_size, self.standardise
        return Optimisation(*training, rate, self.weight_decay)

    def _fits(self, study: Study, parts: Sequence[Part], advance: Advance) -> Iterator[dict[float, Fit]]:
        """Each part's fits, by rate."""
        features = functools.cache(lambda: self._features(study))

        def train(group: list[Part], optimisation: Optimisation, on_step: Advance) -> list[Fit]:
            from senseshift.wsd.training.fitting import fit

            return [fit(study, group[0], features(), optimisation, on_step)]

        for part in parts:
            yield {rate: self._cached(study, [part], rate, train, advance)[0] for rate in self.learning_rates}

    def _cached(self, study: Study, parts: list[Part], rate: float, train: Train, advance: Advance) -> list[Fit]:
        left = float(len(parts))

        def on_step(share: float) -> None:
            nonlocal left
            left -= share * len(parts)
            advance(share * len(parts))

        def trained() -> list[dict[str, Any]]:
            return list(map(vars, train(parts, self._optimisation(rate), on_step)))

        key = replace(self, learning_rates=[rate]), self.pretrained, study.training
        fits = trained() if _is_watched(study) else study.cached_fit(key, parts, trained)
        advance(left)
        return [Fit(**fit) for fit in fits]


def _is_watched(study: Study) -> bool:
    """Whether the user wants to see the next fit happen, even if its result is cached. One profile is enough."""
    arguments, folder = study.training.arguments, study.workspace.folder
    lacks_profile = "profiler" in arguments and folder is not None and not (folder / PROFILE).exists()
    return lacks_profile or "detect_anomaly" in arguments


@dataclass(frozen=True)
class Frozen(Neural):
    """Only the head trains."""

    #: The layers whose vectors are averaged.
    layer: list[int]

    def check(self, study: Study) -> int:
        check_layers(self.layer, self.tokenise(study.usages, study.workspace).depth)
        return super().check(study)

    def _tuning(self) -> tuple[int | None, list[int]]:
        return 0, self.layer

    def _fits(self, study: Study, parts: Sequence[Part], advance: Advance) -> Iterator[dict[float, Fit]]:
        if study.training.callbacks or study.training.arguments.keys() - _SIDE_BY_SIDE:
            return super()._fits(study, parts, advance)
        vectors = functools.cache(lambda: self.encoding(study).target_vectors(self.layer, study.workspace))

        def train(group: list[Part], optimisation: Optimisation, on_step: Advance) -> list[Fit]:
            from senseshift.wsd.training.heads import fit_heads

            return fit_heads(study, group, vectors(), optimisation, on_step)

        fits: list[dict[float, Fit]] = [{} for _ in parts]
        steps = np.array([math.ceil(len(part.train) / self.batch_size) for part in parts])
        for count in np.unique(steps):
            alike = np.flatnonzero(steps == count)
            groups = min(math.ceil(len(alike) * count * self.batch_size / _EXAMPLES_AT_ONCE), len(alike))
            for group, rate in itertools.product(np.array_split(alike, groups), self.learning_rates):
                trained = self._cached(study, [parts[number] for number in group], rate, train, advance)
                for number, fit in zip(group, trained, strict=True):
                    fits[number][rate] = fit
        return iter(fits)


@dataclass(frozen=True)
class Simple(Neural):
    """The encoder trains too, once for each word (Komiya et al. 2022)."""

    #: "all" includes the embeddings.
    trainable_layers: NonNegativeInt | Literal["all"]
    #: The heads start from nothing, and may learn this many times faster than the encoder.
    head_rate_factor: PositiveFloat

    def check(self, study: Study) -> int:
        depth = self.tokenise(study.usages, study.workspace).depth
        if self.trainable_layers != "all" and self.trainable_layers > depth:
            raise InputError(f"model.trainable_layers={self.trainable_layers}, but the encoder has {depth}. Lower it.")
        return super().check(study)

    def _tuning(self) -> tuple[int | None, list[int]]:
        return None if self.trainable_layers == "all" else self.trainable_layers, [-1]

    def _optimisation(self, rate: float) -> Optimisation:
        return replace(super()._optimisation(rate), head_rate_factor=self.head_rate_factor)


@dataclass(frozen=True)
class Multitask(Simple):
    """A second head names the document (Komiya et al. 2022)."""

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

    def _optimisation(self, rate: float) -> Optimisation:
        return replace(super()._optimisation(rate), document_weight=self.document_weight)


@dataclass(frozen=True)
class Joint(Multitask):
    """One encoder for all words, each limited to its own senses."""

    joint = True
