"""A WSD job, which splits the examples, trains a model on them and evaluates it."""

import itertools
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pandas as pd
from rich.filesize import decimal

from senseshift.data.labels.annotations import is_picked
from senseshift.data.labels.selection import UNLABELLED
from senseshift.data.types import WsdDataset
from senseshift.encoder.device import CPU, Hardware
from senseshift.errors import InputError, first_few
from senseshift.fingerprint import fingerprint
from senseshift.task import SHOWN_ROWS, Checks, ModelJob
from senseshift.training.settings import Callbacks, Training, cut_short_by
from senseshift.workspace import Workspace
from senseshift.wsd.all_words import f1_scores
from senseshift.wsd.evaluation import accuracy_by_group, describe_words, metrics_of, predictions_of, tables_of
from senseshift.wsd.held_out import calibration_splits, predict_held_out
from senseshift.wsd.model import Study, WsdModel
from senseshift.wsd.result import HELD_OUT, UNCHECKED_LABELS, WsdResult
from senseshift.wsd.saved import save_model
from senseshift.wsd.splits import (
    GivenSplit,
    Split,
    SplitProtocol,
    UnseenDocuments,
    draw_splits,
    sampled,
    sentence_of,
    without_leaks,
)
from senseshift.wsd.units import CountedUnits, counted_units


@dataclass(frozen=True)
class _Prepared:
    """A job's study, with what was learned about the data while making it."""

    study: Study
    #: How many examples were left out, by the reason.
    dropped: dict[str, int]
    #: The tokenizer's rates of unknown tokens and of subwords. Empty for a model without an encoder.
    rates: dict[str, float]
    #: Sentences for the user.
    notes: list[str]
    #: A digest of the splits.
    folds: str
    units: CountedUnits


@dataclass(frozen=True)
class WsdJob(ModelJob):
    """Trains a model on each split of labelled examples, and tests it."""

    dataset: WsdDataset
    model: WsdModel
    protocol: SplitProtocol
    save_model: bool
    trainer: Hardware | None = None
    callbacks: Callbacks | None = None

    def check(self, workspace: Workspace) -> Checks:
        """Describe the data and count the fits ahead, and refuse what the model could not train on or save."""
        try:
            ready = self._prepare(workspace)
        except InputError as error:  # the data may show why
            return replace(_check_data(Study(self.dataset.usages, [], workspace, CPU), {}, {}, 0, []), fault=str(error))
        fits = self.model.check(ready.study)
        if inner := calibration_splits(self.model, ready.study):
            fits += self.model.check(replace(ready.study, splits=inner))
        if self.save_model:
            ready.notes.extend(self._check_saving(ready.study))
        return _check_data(ready.study, ready.dropped, ready.rates, fits, ready.notes)

    def execute(self, workspace: Workspace) -> WsdResult:
        """Train and test the model on every split, and return its predictions, tables and metrics."""
        ready = self._prepare(workspace)
        study = ready.study
        usages = {usage.id: usage for usage in study.usages}
        held_out = predict_held_out(self.model, study, _numbered(map(self.protocol.unit, study.usages)))
        predictions, columns = predictions_of(held_out, study, self.protocol, ready.units.names)
        metrics = metrics_of(predictions, columns, usages, self.protocol.trials) | ready.rates
        if held_out.dev_accuracy is not None:
            metrics["dev_accuracy_micro"] = held_out.dev_accuracy
        if self.model.knows_documents() and "mfs_document" in columns:
            metrics["told_document"] = 1.0
        metrics |= {"examples": float(len(study.usages)), "dropped": float(sum(ready.dropped.values()))}
        tables = tables_of(predictions, columns, study) | held_out.outcome.tables()
        if self.dataset.is_all_words:
            tables["f1"], scores = f1_scores(predictions, study)
            metrics |= scores
        if ready.rates:
            tables["tokens"] = pd.DataFrame([ready.rates])
        if self.dataset.by:
            tables["groups"] = accuracy_by_group(predictions, usages, self.dataset.by)
        tags = {
            HELD_OUT: ready.units.kind if isinstance(self.protocol, UnseenDocuments) else "sentence",
            UNCHECKED_LABELS: str(self.dataset.unchecked),
        }
        return WsdResult(
            self.dataset.name,
            usages,
            predictions,
            tables,
            description=self.dataset.description,
            by=self.dataset.by,
            unit=ready.units.kind,
            metrics=metrics,
            folds=ready.folds,
            tags=tags,
            save=partial(save_model, self.model, study, held_out) if self.save_model else None,
        )

    def pretrained(self) -> object:
        """Return the encoders that the model loads by name for this data."""
        return self.model.pretrained_for(self.dataset.inventory)

    def objective(self, workspace: Workspace) -> str:
        """Name the dev accuracy as the metric for a search, unless the dev part is absent or not held out."""
        splits = draw_splits(self.protocol, self.dataset.usages, workspace.seed)
        if len(splits) > 1 or not len(splits[0].dev):
            cause = "here one split tests what another trains or chooses on" if splits[1:] else "this has no dev part"
            raise InputError(
                f"A search needs one fixed train, dev and test split, and {cause}. "
                "Use protocol=given_split on data with a dev part."
            )
        if self.protocol.train_size:
            raise InputError("A search goes by the dev part, which protocol.train_size removes. Leave that out.")
        if self.model.learns_from_dev():
            raise InputError(
                "A search goes by the dev part, so the model must not train on it. Set model.train_on_dev=false, "
                "or let learns_from_dev() of your own model return False."
            )
        return "dev_accuracy_micro"

    def _prepare(self, workspace: Workspace) -> _Prepared:
        """Split the examples and drop those that the model cannot read, with a note on each thing that is left out."""
        usages = self.dataset.usages
        dropped = dict(self.dataset.dropped)
        notes = list(self.dataset.notes)
        if unlabelled := dropped.get(UNLABELLED):
            subject = "use has no sense, and is" if unlabelled == 1 else "uses have no sense, and are"
            notes.append(f"{unlabelled:,} {subject} left out.")
        # Split before the model drops anything, so that all models meet the same folds.
        splits, folds = self._splits(workspace, notes)
        tokenised = self.model.tokenise(usages, workspace)
        notes += tokenised.notes if tokenised else []
        if tokenised and None in tokenised.inputs:
            kept = np.array([use is not None for use in tokenised.inputs])
            dropped["the target lies past model.max_length"] = int((~kept).sum())
            usages = tuple(itertools.compress(usages, kept))
            renumbered = np.cumsum(kept) - 1
            splits = [Split(*(renumbered[rows[kept[rows]]] for rows in _sides(split))) for split in splits]
        training = Training.of(self.trainer, self.callbacks)
        study = Study(usages, splits, workspace, self.trainer or CPU, training, self.dataset.inventory)
        if not (answered := self.model.answerable(study)):
            raise InputError("No word has both training and test examples under this protocol. Check the data's split.")
        if untrained := sum(len(split.test) for split in splits) - answered:
            notes.append(f"{untrained} test examples have no training example of their word, and count as wrong.")
        tested = [usage for split in splits for usage in study.at(split.test)]
        units = counted_units(usages, tested, self.protocol, self.dataset.unit)
        return _Prepared(study, dropped, tokenised.rates if tokenised else {}, [*notes, *units.notes], folds, units)

    def _splits(self, workspace: Workspace, notes: list[str]) -> tuple[list[Split], str]:
        """Return splits in which no tested sentence trains, and their digest. Add what was set aside to `notes`."""
        if self.dataset.needs_given_split and not isinstance(self.protocol, GivenSplit):
            raise InputError(
                "dataset.test and dataset.dev fix the split, and this protocol would draw its own. "
                "Add protocol=given_split."
            )
        usages = self.dataset.usages
        drawn = draw_splits(self.protocol, usages, workspace.seed)
        if picked := sum(map(is_picked, usages)):
            notes.append(
                f"{picked:,} of {len(usages):,} examples were not drawn at random, and only train. The accuracy is "
                "that on the random ones, among which each period weighs by its number of labels."
            )
        sentences = _numbered(map(sentence_of, usages))
        splits = [without_leaks(split, sentences, self.dataset.is_all_words) for split in drawn]
        if leaks := _count_untested(drawn) - _count_untested(splits):
            notes.append(f"{leaks} training or dev examples are set aside, because their sentence is also held out.")
        folds = fingerprint([[sorted(usages[row].id for row in rows) for rows in _sides(split)] for split in splits])
        if shared := sum(np.isin(sentences[split.test], sentences[split.dev]).sum() for split in splits):
            if self.model.learns_from_dev():
                splits = [without_leaks(split, sentences) for split in splits]
                notes.append("The model trains on the dev part, so dev examples that are also tested are set aside.")
            else:
                notes.append(f"{shared:,} test examples are in the dev part too. f1_without_dev leaves them out.")
        # After the folds' digest, so that runs of different sizes are tested in pairs.
        if size := self.protocol.train_size:
            splits = sampled(splits, usages, size, workspace.seed)
            parts = Study(usages, splits, workspace, CPU).parts()
            if short := sorted({part.word for part in parts if len(part.train) < size}):
                notes.append(
                    f"Words with under {size} examples to train on use all that they have: {first_few(short)}."
                )
        return splits, folds

    def _check_saving(self, study: Study) -> list[str]:
        """Refuse `save_model` where no sound model could be saved, and return a note on its size if that is known."""
        if not self.model.can_be_saved:
            raise InputError("This model cannot be saved. Leave out save_model, or use ngram, hybrid or a bert_ model.")
        if keys := cut_short_by(study.training.arguments):
            raise InputError(f"{keys[0]} cuts this run short, so its model is not saved. Leave out save_model.")
        size = self.model.kept_bytes(study)
        return [f"The saved model will take about {decimal(size)} of disk."] if size else []


def _count_untested(splits: Sequence[Split]) -> int:
    """Count the training and dev examples of all splits."""
    return sum(len(split.train) + len(split.dev) for split in splits)


def _numbered(names: Iterable[str]) -> np.ndarray:
    """Replace each name by a number, with the same number for equal names."""
    return pd.factorize(np.array(list(names), dtype=object))[0]


def _sides(split: Split) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return a split's training, dev and test rows."""
    return split.train, split.dev, split.test


def _check_data(
    study: Study, dropped: Mapping[str, int], rates: Mapping[str, float], fits: int, notes: Sequence[str]
) -> Checks:
    """Describe a study's data in tables, and add remarks on anything in it that makes scores misleading."""
    usages = study.usages
    words = describe_words(study.usages)
    labels = defaultdict(list)
    for usage in usages:
        labels[usage.lemma, usage.text, usage.start].append(frozenset(usage.senses))
    summary = {
        "examples": len(usages),
        "words": len(words),
        "senses": words["senses"].sum(),
        "documents": len({usage.document for usage in usages} - {None}),
        "distinct sentences": len({sentence_of(usage) for usage in usages}),
        "duplicates of another example": len(usages) - len(labels),
        "uses labelled twice, differently": sum(len(set(senses)) > 1 for senses in labels.values()),
        "splits": len(study.splits),
        "fits ahead": fits,
    }
    tables = {"Data": pd.DataFrame(summary.items(), columns=["count of", "number"]), "Words": words}
    if len(words) > SHOWN_ROWS:
        tables["Words"] = words.sort_values("examples", ascending=False, kind="stable", ignore_index=True)
    if dropped:
        tables["Dropped"] = pd.DataFrame(dropped.items(), columns=["reason", "examples"])
    if rates:
        tables["Tokens"] = pd.DataFrame([rates])
    found = list(notes)
    for column, remark in (("senses", "one sense, so every model is right"), ("documents", "one document")):
        if not study.inventory and (single := words["lemma"][words[column] == 1].tolist()):
            found.append(f"Words with {remark}: {first_few(single, 10)}.")
    if rates.get("subword_rate", 0) > 0.9:
        found.append("subword_rate says little here: this tokenizer starts a word only after a space.")
    return Checks(tables, tuple(found))
