"""Turns a model's guesses into a WSD job's predictions, metrics and tables."""

from collections.abc import Mapping, Sequence

import pandas as pd

from senseshift.data.types import Usage
from senseshift.stats.intervals import accuracy_interval
from senseshift.stats.paired import chi_square_p, paired_p
from senseshift.wsd.calibration import calibration_error
from senseshift.wsd.held_out import HeldOutResults
from senseshift.wsd.model import Guess, Study
from senseshift.wsd.models.counting import MostFrequentSense, first_senses, most_frequent_document
from senseshift.wsd.splits import SplitProtocol, UnseenDocuments

#: The baselines' names. Each is the stem of that baseline's metrics, and its column among the predictions.
BASELINES = ("mfs", "mfs_document", "first_sense")
_NO_GUESS = Guess("")
# A sense with fewer examples than this is absent from the training part of some folds, or nearly so.
_RARE = 5


def predictions_of(
    tested: HeldOutResults, study: Study, protocol: SplitProtocol, units: Sequence[str]
) -> tuple[pd.DataFrame, dict[str, str]]:
    """Return a table with a row for each test, which holds the answers of the model and the baselines.

    `units` has what each example counts with in the interval and the paired tests.

    The second result names the table's columns of 0 and 1 by the metric that is their mean, as in `{"accuracy":
    "correct"}`.
    """
    outcome = tested.outcome
    mfs = MostFrequentSense(per_document=False).predict(study).guesses
    mfs_by_document = MostFrequentSense(per_document=True).predict(study).guesses
    commonest_documents = {
        (part.fold, part.word): most_frequent_document(study.at(part.train)) for part in study.parts()
    }
    dictionary_senses = first_senses(study).guesses
    holds_out_documents = isinstance(protocol, UnseenDocuments)
    has_documents = not holds_out_documents and any(usage.document for usage in study.usages)
    guesses_documents = has_documents and any(guess.document for guess in outcome.guesses.values())
    rows = []
    for fold, split in enumerate(study.splits):
        for row in split.test.tolist():
            usage = study.usages[row]
            guess = outcome.guesses.get((fold, row), _NO_GUESS)
            baseline = mfs.get((fold, row), _NO_GUESS)
            cells = {
                "id": usage.id,
                "lemma": usage.lemma,
                "fold": fold,
                "gold": "|".join(usage.senses),
                "predicted": guess.sense,
                "mfs": baseline.sense,
                "document": usage.document or "",
                "correct": int(guess.sense in usage.senses),
                "mfs_correct": int(baseline.sense in usage.senses),
                "probability": guess.probability,
                "unit": units[row],
            }
            if dictionary_senses:
                listed = dictionary_senses.get((fold, row), _NO_GUESS).sense
                cells |= {"first_sense": listed, "first_sense_correct": int(listed in usage.senses)}
            if usage.pos:
                cells["pos"] = usage.pos
            if usage.subset:
                cells["subset"] = usage.subset
            if has_documents:
                in_document = mfs_by_document.get((fold, row), _NO_GUESS).sense
                cells |= {"mfs_document_correct": int(in_document in usage.senses), "mfs_document": in_document}
            if guesses_documents:
                cells["predicted_document"] = guess.document
                cells["document_correct"] = int(guess.document == usage.document)
                cells["most_frequent_document_correct"] = int(
                    commonest_documents.get((fold, usage.lemma)) == usage.document
                )
            rows.append(cells)
    columns = {"accuracy": "correct", "mfs": "mfs_correct"}
    if dictionary_senses:
        columns["first_sense"] = "first_sense_correct"
    if has_documents:
        columns["mfs_document"] = "mfs_document_correct"
    if guesses_documents:
        columns |= {"document_accuracy": "document_correct", "most_frequent_document": "most_frequent_document_correct"}
    table = pd.DataFrame(rows).astype({"probability": float})
    table["raw_probability"] = table["probability"]
    for fold, calibration in enumerate(tested.calibrations):
        in_fold = table["fold"] == fold
        table.loc[in_fold, "probability"] = calibration(table["raw_probability"][in_fold])
    return table.join(_sources([usage for split in study.splits for usage in study.at(split.test)])), columns


def _sources(usages: Sequence[Usage]) -> pd.DataFrame:
    """Return those of the columns `author`, `title`, `year` and `line` that some of the uses can fill."""
    rows = [(use.metadata.get("author"), use.metadata.get("title"), use.year, use.line) for use in usages]
    table = pd.DataFrame(rows, columns=["author", "title", "year", "line"])
    return table.astype({"year": "Int64", "line": "Int64"}).dropna(axis="columns", how="all")


def metrics_of(
    predictions: pd.DataFrame, columns: dict[str, str], usages: Mapping[str, Usage], trials: int
) -> dict[str, float]:
    """Return a job's metrics: accuracy and its interval, macro-F1, tests against the baselines, and coverage.

    `predictions` and `columns` come from `predictions_of`, and `usages` has the examples by their ids.
    """
    metrics = {}
    for name, column in columns.items():
        metrics[f"{name}_micro"] = predictions[column].mean()
        metrics[f"{name}_macro"] = predictions.groupby("lemma")[column].mean().mean()
    correct = predictions["correct"]
    baseline = predictions["mfs_correct"]
    units = predictions["unit"]
    # More trials bring no more examples, so they must not narrow the interval.
    tests_per_example = len(predictions) / predictions["id"].nunique()
    metrics |= accuracy_interval(correct, units, repeats=tests_per_example)
    for stem, column in [("", "predicted"), *((f"{name}_", name) for name in BASELINES)]:
        if column in predictions:
            scores = sense_scores(confusion_of(predictions, usages, column))
            metrics[f"{stem}f1_macro"] = scores.groupby("lemma")["f1"].mean().mean()
    strongest = predictions[columns[stronger_baseline(metrics)]]
    metrics["p_vs_baseline"] = _p_if_ahead(correct, strongest, units)
    if correct.sum() < strongest.sum():
        metrics["p_below_baseline"] = _p_if_ahead(strongest, correct, units)
    metrics["p_vs_mfs"] = _p_if_ahead(correct, baseline, units)
    with_probability = predictions.dropna(subset="probability")
    if len(with_probability):
        metrics["calibration_error"] = calibration_error(with_probability["probability"], with_probability["correct"])
    # Trials test the same examples again, so the table has the size of one of them.
    counts_per_trial = [round(count / trials) for count in (correct.sum(), baseline.sum(), len(correct))]
    metrics["chi2_p_vs_mfs"] = chi_square_p(*counts_per_trial)
    metrics["coverage"] = (predictions["predicted"] != "").mean()
    return {name: float(value) for name, value in metrics.items()}


def _p_if_ahead(correct: pd.Series, rival: pd.Series, units: pd.Series) -> float:
    """Return the two-sided paired test's p-value if the first is ahead, and else 1, so that no loss reads as a win."""
    return paired_p(correct, rival, units) if correct.sum() > rival.sum() else 1.0


def accuracy_by_group(predictions: pd.DataFrame, usages: Mapping[str, Usage], by: str) -> pd.DataFrame:
    """Return the accuracy in each group of a column of metadata, with its 95% interval and the baseline's."""
    groups = predictions["id"].map(lambda name: usages[name].metadata.get(by))
    rows = []
    for group, own in predictions.groupby(groups):
        examples = own["id"].nunique()
        interval = accuracy_interval(own["correct"], own["unit"], repeats=len(own) / examples)
        ends = interval.get("accuracy_micro_low"), interval.get("accuracy_micro_high")
        rows.append((group, examples, own["unit"].nunique(), own["correct"].mean(), *ends, own["mfs_correct"].mean()))
    table = pd.DataFrame(rows, columns=["group", "examples", "units", "accuracy", "low", "high", "mfs"])
    return table.astype({"low": float, "high": float})


def stronger_baseline(metrics: Mapping[str, float]) -> str:
    """Return the name of the most accurate baseline among a job's metrics, such as "mfs"."""
    return max(BASELINES, key=lambda stem: metrics.get(f"{stem}_micro", -1))


def confusion_of(predictions: pd.DataFrame, usages: Mapping[str, Usage], column: str = "predicted") -> pd.DataFrame:
    """Count how often each gold sense of each word got each answer in `column` of the predictions.

    Of an example's several right senses, the answered one counts as gold, and otherwise the first.
    """
    rows = []
    for usage_id, guess in zip(predictions["id"], predictions[column], strict=True):
        usage = usages[usage_id]
        gold = guess if guess in usage.senses else usage.senses[0]
        rows.append((usage.lemma, gold, guess))
    return pd.DataFrame(rows, columns=["lemma", "gold", "predicted"]).value_counts().sort_index().reset_index()


def sense_scores(confusion: pd.DataFrame) -> pd.DataFrame:
    """Return the precision, recall and F1 of each sense that was tested or predicted.

    `confusion` comes from `confusion_of`. A precision or recall that rests on no examples is missing.
    """
    answered = confusion[confusion["predicted"] != ""]
    hits = confusion[confusion["predicted"] == confusion["gold"]]

    def count_by_sense(rows: pd.DataFrame, column: str) -> pd.Series:
        return rows.groupby(["lemma", column])["count"].sum().rename_axis(["lemma", "sense"])

    sums = {
        "tests": count_by_sense(confusion, "gold"),
        "guesses": count_by_sense(answered, "predicted"),
        "right": count_by_sense(hits, "gold"),
    }
    table = pd.concat(sums, axis=1).fillna(0).astype(int).sort_index()
    return table.assign(
        precision=table["right"] / table["guesses"],
        recall=table["right"] / table["tests"],
        f1=2 * table["right"] / (table["tests"] + table["guesses"]),
    ).reset_index()


def tables_of(predictions: pd.DataFrame, columns: dict[str, str], study: Study) -> dict[str, pd.DataFrame]:
    """Return a job's tables by file stem: its results for each word, sense and document, and the data's sizes.

    They include the counts of Komiya et al.'s Tables 3, 4, 9 and 10.
    """

    def accuracies(by: str) -> pd.DataFrame:
        return predictions.groupby(by)[list(columns.values())].mean().set_axis(list(columns), axis=1)

    words = describe_words(study.usages).drop(columns="mfs").join(accuracies("lemma"), on="lemma")
    confusion = confusion_of(predictions, {usage.id: usage for usage in study.usages})
    senses = sense_scores(confusion)
    words = words.join(senses.groupby("lemma")["f1"].mean().rename("f1_macro"), on="lemma")
    tables = {"words": words, "sense_scores": senses, "confusion": confusion, "sizes": _sizes(study, words["examples"])}
    if any(usage.document for usage in study.usages):
        documents = pd.Series([usage.document or "" for usage in study.usages]).value_counts().sort_index()
        tested = predictions["document"].value_counts().reindex(documents.index, fill_value=0)
        table = pd.DataFrame(
            {"examples": documents, "test_examples": tested, "test_per_fold": tested / len(study.splits)}
        )
        tables["documents"] = table.join(accuracies("document")).rename_axis("document").reset_index()
    if "document_accuracy" in columns:
        tables["document_accuracy"] = pd.DataFrame(
            {"model": name, "micro": predictions[columns[name]].mean(), "macro": words[name].mean()}
            for name in ("document_accuracy", "most_frequent_document")
        ).assign(model=["document head", "most frequent document"])
    return tables


def _sizes(study: Study, examples_per_word: pd.Series) -> pd.DataFrame:
    """Tabulate the most, fewest and mean examples of a word, and of each part of a fit."""
    rows = [(len(part.train), len(part.dev), len(part.test)) for part in study.parts()]
    per_fit = pd.DataFrame(rows, columns=["train", "dev", "test"])
    counts = {"examples per word": examples_per_word} | {f"{name} examples per fit": per_fit[name] for name in per_fit}
    return pd.DataFrame(
        [
            {"count": name, "max": sizes.max(), "min": sizes.min(), "mean": sizes.mean()}
            for name, sizes in counts.items()
        ]
    )


def describe_words(usages: Sequence[Usage]) -> pd.DataFrame:
    """Return a table of each word's numbers of examples, senses, rare senses and documents.

    Its column `mfs` is the commonest sense's share of all examples, and not a result on test data.
    """
    examples = pd.DataFrame(
        [(u.lemma, u.senses[0], u.document) for u in usages], columns=["lemma", "sense", "document"]
    )
    by_word = examples.groupby("lemma")
    by_sense = examples.groupby(["lemma", "sense"]).size()
    return pd.DataFrame(
        {
            "examples": by_word.size(),
            "senses": by_word["sense"].nunique(),
            "rare_senses": (by_sense < _RARE).groupby("lemma").sum(),
            "documents": by_word["document"].nunique(),
            "mfs": by_sense.groupby("lemma").max() / by_word.size(),
        }
    ).reset_index()
