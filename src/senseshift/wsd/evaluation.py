"""From guesses to a WSD job's predictions, metrics and tables."""

from collections.abc import Mapping, Sequence

import pandas as pd

from senseshift.data.types import Usage
from senseshift.fingerprint import fingerprint
from senseshift.stats.intervals import accuracy_interval
from senseshift.stats.paired import chi_square_p, paired_p
from senseshift.wsd.calibration import calibration_error
from senseshift.wsd.model import Guess, Study
from senseshift.wsd.models.counting import MostFrequentSense, first_senses, most_frequent_document
from senseshift.wsd.splits import SplitProtocol, UnseenDocuments
from senseshift.wsd.testing import Tested

#: The stems of their metrics, and their columns among the predictions.
BASELINES = ("mfs", "mfs_document", "first_sense")
_NO_GUESS = Guess("")
# A sense with fewer examples than this is absent from the training part of some folds, or nearly so.
_RARE = 5


def predictions_of(tested: Tested, study: Study, protocol: SplitProtocol) -> tuple[pd.DataFrame, dict[str, str]]:
    """A row for each test, and its columns of 0 and 1, by the name of their mean."""
    outcome = tested.outcome
    mfs, mfs_by_document = (MostFrequentSense(per_document).predict(study).guesses for per_document in (False, True))
    commonest = {(part.fold, part.word): most_frequent_document(study.at(part.train)) for part in study.parts()}
    first = first_senses(study).guesses
    by_document = isinstance(protocol, UnseenDocuments)
    has_documents = not by_document and any(usage.document for usage in study.usages)
    guesses_documents = has_documents and any(guess.document for guess in outcome.guesses.values())
    rows = []
    for fold, split in enumerate(study.splits):
        for row in split.test.tolist():
            usage = study.usages[row]
            guess, baseline = outcome.guesses.get((fold, row), _NO_GUESS), mfs.get((fold, row), _NO_GUESS)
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
                "unit": protocol.unit(usage) if by_document else fingerprint(protocol.unit(usage))[:12],
            }
            if first:
                listed = first.get((fold, row), _NO_GUESS).sense
                cells |= {"first_sense": listed, "first_sense_correct": int(listed in usage.senses)}
            cells |= {name: value for name, value in (("pos", usage.pos), ("subset", usage.subset)) if value}
            if has_documents:
                in_document = mfs_by_document.get((fold, row), _NO_GUESS).sense
                cells |= {"mfs_document_correct": int(in_document in usage.senses), "mfs_document": in_document}
            if guesses_documents:
                cells["predicted_document"] = guess.document
                cells["document_correct"] = int(guess.document == usage.document)
                cells["most_frequent_document_correct"] = int(commonest.get((fold, usage.lemma)) == usage.document)
            rows.append(cells)
    columns = {"accuracy": "correct", "mfs": "mfs_correct"}
    if first:
        columns["first_sense"] = "first_sense_correct"
    if has_documents:
        columns["mfs_document"] = "mfs_document_correct"
    if guesses_documents:
        columns |= {"document_accuracy": "document_correct", "most_frequent_document": "most_frequent_document_correct"}
    table = pd.DataFrame(rows).astype({"probability": float})
    table["raw_probability"] = table["probability"]
    for fold, calibration in enumerate(tested.calibrations):
        own = table["fold"] == fold
        table.loc[own, "probability"] = calibration(table["raw_probability"][own])
    return table, columns


def metrics_of(
    predictions: pd.DataFrame, columns: dict[str, str], usages: Mapping[str, Usage], trials: int
) -> dict[str, float]:
    metrics = {}
    for name, column in columns.items():
        metrics[f"{name}_micro"] = predictions[column].mean()
        metrics[f"{name}_macro"] = predictions.groupby("lemma")[column].mean().mean()
    correct, baseline, units = predictions["correct"], predictions["mfs_correct"], predictions["unit"]
    # More trials bring no more examples.
    metrics |= accuracy_interval(correct, units, repeats=len(predictions) / predictions["id"].nunique())
    for stem, column in [("", "predicted"), *((f"{name}_", name) for name in BASELINES)]:
        if column in predictions:
            scores = sense_scores(confusion_of(predictions, usages, column))
            metrics[f"{stem}f1_macro"] = scores.groupby("lemma")["f1"].mean().mean()
    metrics["p_vs_baseline"] = paired_p(correct, predictions[columns[stronger_baseline(metrics)]], units)
    metrics["p_vs_mfs"] = paired_p(correct, baseline, units)
    if len(sure := predictions.dropna(subset="probability")):
        metrics["calibration_error"] = calibration_error(sure["probability"], sure["correct"])
    # Trials test the same examples again, so the table has the size of one of them.
    metrics["chi2_p_vs_mfs"] = chi_square_p(*(round(n / trials) for n in (correct.sum(), baseline.sum(), len(correct))))
    metrics["coverage"] = (predictions["predicted"] != "").mean()
    return {name: float(value) for name, value in metrics.items()}


def stronger_baseline(metrics: Mapping[str, float]) -> str:
    """The stem of its metrics."""
    return max(BASELINES, key=lambda stem: metrics.get(f"{stem}_micro", -1))


def confusion_of(predictions: pd.DataFrame, usages: Mapping[str, Usage], column: str = "predicted") -> pd.DataFrame:
    """How often each sense was taken for each. Of several right answers, the predicted one counts, else the first."""
    answers = zip(map(usages.__getitem__, predictions["id"]), predictions[column], strict=True)
    pairs = [(usage.lemma, guess if guess in usage.senses else usage.senses[0], guess) for usage, guess in answers]
    return pd.DataFrame(pairs, columns=["lemma", "gold", "predicted"]).value_counts().sort_index().reset_index()


def sense_scores(confusion: pd.DataFrame) -> pd.DataFrame:
    """For each sense that was tested or predicted. A precision or recall of no examples is missing."""
    answered, hits = confusion[confusion["predicted"] != ""], confusion[confusion["predicted"] == confusion["gold"]]
    sums = {
        name: rows.groupby(["lemma", column])["count"].sum().rename_axis(["lemma", "sense"])
        for name, rows, column in (
            ("tests", confusion, "gold"),
            ("guesses", answered, "predicted"),
            ("right", hits, "gold"),
        )
    }
    table = pd.concat(sums, axis=1).fillna(0).astype(int).sort_index()
    return table.assign(
        precision=table["right"] / table["guesses"],
        recall=table["right"] / table["tests"],
        f1=2 * table["right"] / (table["tests"] + table["guesses"]),
    ).reset_index()


def tables_of(predictions: pd.DataFrame, columns: dict[str, str], study: Study) -> dict[str, pd.DataFrame]:
    """Results per word, sense and document, and the counts of Komiya et al.'s Tables 3, 4, 9 and 10."""

    def accuracies(by: str) -> pd.DataFrame:
        return predictions.groupby(by)[list(columns.values())].mean().set_axis(list(columns), axis=1)

    words = describe_words(study.usages).drop(columns="mfs").join(accuracies("lemma"), on="lemma")
    confusion = confusion_of(predictions, {usage.id: usage for usage in study.usages})
    senses = sense_scores(confusion)
    words = words.join(senses.groupby("lemma")["f1"].mean().rename("f1_macro"), on="lemma")
    sizes = pd.DataFrame(
        [(len(p.train), len(p.dev), len(p.test)) for p in study.parts()], None, ["train", "dev", "test"]
    )
    per_word = {"examples per word": words["examples"]} | {f"{name} examples per fit": sizes[name] for name in sizes}
    counts = [{"count": name, "max": n.max(), "min": n.min(), "mean": n.mean()} for name, n in per_word.items()]
    tables = {"words": words, "sense_scores": senses, "confusion": confusion, "sizes": pd.DataFrame(counts)}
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


def describe_words(usages: Sequence[Usage]) -> pd.DataFrame:
    """`mfs` here is the commonest sense's share of all examples, not a result on test data."""
    examples = pd.DataFrame(
        [(u.lemma, u.senses[0], u.document) for u in usages], columns=["lemma", "sense", "document"]
    )
    by_word, by_sense = examples.groupby("lemma"), examples.groupby(["lemma", "sense"]).size()
    return pd.DataFrame(
        {
            "examples": by_word.size(),
            "senses": by_word["sense"].nunique(),
            "rare_senses": (by_sense < _RARE).groupby("lemma").sum(),
            "documents": by_word["document"].nunique(),
            "mfs": by_sense.groupby("lemma").max() / by_word.size(),
        }
    ).reset_index()
