"""A WSD job: split, encode, fit, evaluate."""

import itertools
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pandas as pd
from rich.filesize import decimal

from senseshift.data.types import WsdDataset
from senseshift.encoder.device import CPU, Hardware
from senseshift.errors import InputError, first_few
from senseshift.fingerprint import fingerprint
from senseshift.task import Checks, ModelJob
from senseshift.workspace import Workspace
from senseshift.wsd.evaluation import describe_words, metrics_of, predictions_of, tables_of
from senseshift.wsd.model import Study, WsdModel
from senseshift.wsd.result import WsdResult
from senseshift.wsd.saved import save_model
from senseshift.wsd.splits import Split, SplitProtocol, sentence_of, without_leaks


@dataclass(frozen=True)
class _Prepared:
    study: Study
    dropped: dict[str, int]
    rates: dict[str, float]
    notes: list[str]
    folds: str


@dataclass(frozen=True)
class WsdJob(ModelJob):
    """Trains a model on each split of labelled examples, and tests it."""

    dataset: WsdDataset
    model: WsdModel
    protocol: SplitProtocol
    save_model: bool
    trainer: Hardware | None = None

    def check(self, workspace: Workspace) -> Checks:
        try:
            ready = self._prepare(workspace)
        except InputError as error:  # the data may show why
            return replace(_check_data(Study(self.dataset.usages, [], workspace, CPU), {}, {}, 0, []), fault=str(error))
        fits = self.model.check(ready.study)
        if self.save_model:
            ready.notes.append(
                f"The saved model will take about {decimal(self.model.kept_bytes(ready.study))} of disk."
            )
        return _check_data(ready.study, ready.dropped, ready.rates, fits, ready.notes)

    def execute(self, workspace: Workspace) -> WsdResult:
        ready = self._prepare(workspace)
        study = ready.study
        outcome = self.model.predict(study)
        predictions, columns = predictions_of(outcome, study, self.protocol)
        metrics = metrics_of(predictions, columns, self.protocol.trials, workspace.seed) | ready.rates
        metrics |= {"examples": float(len(study.usages)), "dropped": float(sum(ready.dropped.values()))}
        tables = tables_of(predictions, columns, study) | outcome.tables()
        if ready.rates:
            tables["tokens"] = pd.DataFrame([ready.rates])
        usages = {usage.id: usage for usage in study.usages}
        save = partial(save_model, self.model, study, outcome) if self.save_model else None
        return WsdResult(self.dataset.name, usages, predictions, tables, metrics=metrics, folds=ready.folds, save=save)

    def _prepare(self, workspace: Workspace) -> _Prepared:
        usages, dropped, notes = self.dataset.usages, dict(self.dataset.dropped), list(self.dataset.notes)
        # Split before the model drops anything, so that all models meet the same folds.
        drawn = self.protocol.splits(usages, workspace.seed)
        sentences = pd.factorize(np.array([sentence_of(usage) for usage in usages], dtype=object))[0]
        splits = [without_leaks(split, sentences) for split in drawn]
        if leaks := sum(
            len(a.train) + len(a.dev) - len(b.train) - len(b.dev) for a, b in zip(drawn, splits, strict=True)
        ):
            notes.append(f"{leaks} training or dev examples are set aside, because their sentence is also held out.")
        folds = fingerprint([[sorted(usages[row].id for row in rows) for rows in _sides(split)] for split in splits])
        tokenised = self.model.tokenise(usages, workspace)
        notes += tokenised.notes if tokenised else []
        if tokenised and None in tokenised.inputs:
            kept = np.array([use is not None for use in tokenised.inputs])
            dropped["the target lies past model.max_length"] = int((~kept).sum())
            usages, renumbered = tuple(itertools.compress(usages, kept)), np.cumsum(kept) - 1
            splits = [Split(*(renumbered[rows[kept[rows]]] for rows in _sides(split))) for split in splits]
        study = Study(usages, splits, workspace, self.trainer or CPU)
        if next(study.parts(), None) is None:
            raise InputError("No word has both training and test examples under this protocol. Check the data's split.")
        return _Prepared(study, dropped, tokenised.rates if tokenised else {}, notes, folds)


def _sides(split: Split) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    return split.train, split.dev, split.test


def _check_data(
    study: Study, dropped: Mapping[str, int], rates: Mapping[str, float], fits: int, notes: Sequence[str]
) -> Checks:
    usages, words = study.usages, describe_words(study.usages)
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
    if dropped:
        tables["Dropped"] = pd.DataFrame(dropped.items(), columns=["reason", "examples"])
    if rates:
        tables["Tokens"] = pd.DataFrame([rates])
    found = list(notes)
    for column, remark in (("senses", "one sense, so every model is right"), ("documents", "one document")):
        if single := words["lemma"][words[column] == 1].tolist():
            found.append(f"Words with {remark}: {first_few(single, 10)}.")
    tested = sum(len(split.test) for split in study.splits)
    if untrained := tested - sum(len(part.test) for part in study.parts()):
        found.append(f"{untrained} test examples have no training example of their word, and count as wrong.")
    if rates.get("subword_rate", 0) > 0.9:
        found.append("subword_rate says little here: this tokenizer starts a word only after a space.")
    return Checks(tables, tuple(found))
