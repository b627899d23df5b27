"""What a paper needs of a WSD run: honest probabilities and verdicts, F1, given splits and learning curves."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import f1_score, precision_recall_fscore_support

from senseshift import api
from senseshift.data.types import Usage
from senseshift.errors import InputError
from senseshift.wsd.calibration import Calibration, calibration_error
from senseshift.wsd.classifiers.ngrams import NgramCounts
from senseshift.wsd.classifiers.regression import Regression, WordExamples
from senseshift.wsd.saved import SavedModel
from tests import samples
from tests.jobs import job, result

pytestmark = pytest.mark.usefixtures("project")
NOISE = ("dataset=table", "dataset.path=noise.tsv")


def write_noise(count=300, **columns):
    """The contexts say nothing about the senses."""
    rng = np.random.default_rng(0)
    texts = [" ".join(np.insert(rng.integers(300, size=6).astype(str), 3, "bank")) for _ in range(count)]
    table = pd.DataFrame({"lemma": "bank", "sense": rng.choice(["a", "b"], count), "text": texts} | columns)
    table.to_csv("noise.tsv", sep="\t", index=False)


@pytest.mark.parametrize("split", [None, ["train", "train", "test"], ["train", "dev", "test"]])
def test_probabilities_of_coin_flips_are_near_a_half(split, workspace, tmp_path):
    write_noise(split=split and split * 100)
    found = result("wsd", workspace, *NOISE, "model=ngram", "save_model=true", *["protocol=given_split"] * bool(split))
    assert found.predictions["raw_probability"].mean() > 0.7
    assert found.predictions["probability"].mean() == pytest.approx(0.5, abs=0.1)
    assert found.predictions["probability"].max() < 0.8
    assert ("dev_accuracy_micro" in found.metrics) == (split is None or "dev" in split)
    for _, fold in found.predictions.groupby("fold"):
        assert fold.sort_values("raw_probability")["probability"].is_monotonic_increasing
    found.save(tmp_path)
    guesses = SavedModel(tmp_path).tag(samples.usages()[:45])
    assert np.mean([guess.probability for guess in guesses]) == pytest.approx(0.5, abs=0.1)


@pytest.mark.parametrize("model", ["ngram", "bert_simple"])
def test_a_lone_split_calibrates_on_one_more_fit_a_word(model, workspace, tiny_bert):
    write_noise(60, split=["train", "train", "test"] * 20)
    encoder = [] if model == "ngram" else [f"model.encoder={tiny_bert}"]
    data = job("wsd", workspace, *NOISE, f"model={model}", *encoder, "protocol=given_split").check(workspace).tables
    assert dict(data["Data"].to_numpy())["fits ahead"] == 2


@pytest.mark.parametrize("senses", [1, 2, 3])
def test_one_regression_guesses_its_examples_as_fits_without_them_do(senses):
    rng = np.random.default_rng(0)
    usages = []
    for number in range(30):
        topic = number % senses if rng.random() < 0.7 else rng.integers(senses)
        context = " ".join(rng.choice(list("abcdefg" if topic else "efghijk"), 12))
        usages.append(Usage(str(number), "bank", f"bank {context} {topic}", 0, 4, (str(number % senses),)))
    examples = WordExamples(usages, NgramCounts.of(usages), np.zeros((30, 0)))
    rows = np.arange(30)
    found = Regression.fit(examples, rows, 50, 0, 0).guess_left_out(examples, rows, 50)
    exact = [Regression.fit(examples, np.delete(rows, row), 50, 0, 0).guess(examples, rows[[row]])[0] for row in rows]
    assert sum(one.sense == other.sense for one, other in zip(found, exact, strict=True)) >= 28
    assert np.abs([one.probability - other.probability for one, other in zip(found, exact, strict=True)]).mean() < 0.05


def test_repeated_sentences_do_not_make_a_lone_split_sure(workspace):
    write_noise(150, split=["train", "train", "test"] * 50)
    table = pd.read_csv("noise.tsv", sep="\t")
    pd.concat([table, table[:30], table[:30]]).to_csv("noise.tsv", sep="\t", index=False)
    found = result("wsd", workspace, *NOISE, "model=ngram", "protocol=given_split")
    assert found.predictions["probability"].mean() == pytest.approx(0.5, abs=0.1)


def test_calibration_recovers_a_known_map_whatever_the_words_of_one_sense():
    rng = np.random.default_rng(0)
    true = rng.uniform(0.5, 0.95, 5000)
    sure = np.append(true**3 / (true**3 + (1 - true) ** 3), np.ones(1000))
    correct = np.append(rng.random(5000) < true, np.ones(1000))
    calibration = Calibration.fit(sure, correct)
    assert calibration(sure) == pytest.approx(np.append(true, np.ones(1000)), abs=0.03)
    assert calibration_error([0.95, 0.95, 0.55, 0.55], [1, 0, 1, 1]) == pytest.approx(0.45)


def test_knowing_the_book_does_not_beat_the_stronger_baseline(senseshift, tiny_bert, project):
    write_noise(100, document=[f"book{n % 10}" for n in range(100)], sense=["a", "b"] * 50)
    settings = (*NOISE, "model=hybrid", f"model.encoder={tiny_bert}", "model.encoder_share=0")
    told = senseshift("wsd", *settings, "hydra.run.dir=told", "tracking.name=told")
    metrics = api.load_runs().iloc[0]
    assert metrics["p_vs_mfs"] < 0.01
    assert metrics["mfs_document_micro"] == 1
    for text in (told.out, (project / "told/report.html").read_text()):
        assert "the stronger baseline, the most frequent sense in each work" in text
        assert "model better" not in text
        assert "was told each example" in text
    assert "told" not in senseshift("wsd", *settings, "model.document_share=0", "tracking.name=blind").out
    table = senseshift("report", "runs=[told,blind]")
    assert "Against the stronger baseline, MFS per document" in table.err
    assert "better in" not in table.err
    assert "Told doc." in table.out


def test_hybrid_without_its_other_parts_is_ngram(workspace, tiny_bert):
    ablated = ("model=hybrid", f"model.encoder={tiny_bert}", "model.encoder_share=0", "model.document_share=0")
    first, second = (result("wsd", workspace, *samples.WSD, *model) for model in (ablated, ["model=ngram"]))
    assert first.predictions.equals(second.predictions)


def test_f1_is_scikit_learns(workspace):
    write_noise(90, sense=["a"] * 50 + ["b"] * 37 + ["c"] * 2 + [""])
    made = job("wsd", workspace, *NOISE, "model=ngram")
    assert "1 use has no sense, and is left out." in made.check(workspace).notes
    found = made.execute(workspace)
    gold, predicted = found.predictions["gold"], found.predictions["predicted"]
    assert found.metrics["f1_macro"] == pytest.approx(f1_score(gold, predicted, average="macro"))
    assert found.metrics["mfs_f1_macro"] == pytest.approx(f1_score(gold, found.predictions["mfs"], average="macro"))
    scores = found.tables["sense_scores"][["precision", "recall", "f1", "tests"]].fillna(0).to_numpy().T
    assert scores == pytest.approx(np.array(precision_recall_fscore_support(gold, predicted, zero_division=0)))
    assert found.tables["confusion"].groupby("gold")["count"].sum().tolist() == [50, 37, 2]


@pytest.mark.parametrize("dataset", ["table", "tokens"])
def test_a_split_in_three_files(dataset, workspace, project):
    for part, senses in {"train": "aab", "dev": "ab", "test": "abbb"}.items():
        text = {"table": "bank {0}{1}", "tokens": "bank,B\n{0}{1},,{0}{1},I"}[dataset]
        rows = [f"bank,{sense},{text.format(part, n)}" for n, sense in enumerate(senses)]
        header = "lemma,sense," + {"table": "text", "tokens": "surface,boundary"}[dataset]
        (project / f"{part}.csv").write_text("\n".join([header, *rows]))
    files = (f"dataset={dataset}", "dataset.path=train.csv", "dataset.dev=dev.csv", "model=mfs")
    found = result("wsd", workspace, *files, "dataset.test=test.csv", "protocol=given_split")
    assert found.metrics["accuracy_micro"] == 1 / 4
    assert found.metrics["dev_accuracy_micro"] == 1 / 2
    assert "protocol=given_split" in job("wsd", workspace, *files, "dataset.test=test.csv").check(workspace).fault
    with pytest.raises(InputError, match="needs a test part"):
        job("wsd", workspace, *files, "protocol=given_split")


def test_training_samples_are_nested_and_tests_stay(workspace):
    small, large, whole = (
        job("wsd", workspace, *samples.WSD, "model=ngram", f"protocol.train_size={size}")._prepare(workspace)
        for size in (3, 10, "null")
    )
    assert small.folds == large.folds == whole.folds
    for few, more, most in zip(*(one.study.parts() for one in (small, large, whole)), strict=True):
        assert [len(few.train), len(more.train), len(more.dev)] == [3, 10, 0]
        assert set(few.train) < set(more.train) < set(most.train)
        assert few.test.tolist() == most.test.tolist()


def test_report_tests_and_plots_a_learning_curve(senseshift, project):
    api.sweep("wsd", *samples.WSD, "model=ngram", "protocol.train_size=1,12", "dataset.unit=sentence")
    assert senseshift("report", "output=curve").code == 0
    tests = pd.read_csv("curve/tests.csv", encoding="utf-8-sig").set_index(["a", "b"])
    assert tests.loc[("1: 1, ngram", "4: 12, ngram"), "p_holm"] < 0.001
    assert ("1: 1, ngram", "5: 12, MFS") not in tests.index
    assert (project / "curve/learning_curve.pdf").exists()


def test_a_data_frame_gives_what_its_file_gives():
    table = pd.read_csv("uses.tsv", sep="\t")
    by_file = api.run("wsd", *samples.WSD, "model=mfs")
    by_frame = api.run("wsd", table.set_index("id"), samples.WSD[2], "model=mfs")
    assert by_frame.table("predictions").equals(by_file.table("predictions"))
    numbered = table.assign(sense=table["sense"].map({"river": 1, "money": 2}))
    parts = {"dataset.path": numbered[::2], "dataset.test": numbered[1::2]}
    assert set(api.run("wsd", parts, "protocol=given_split", "model=mfs").table("predictions")["gold"]) == {"1", "2"}


def test_of_many_words_the_commonest_are_shown(senseshift, project):
    words = [f"w{number}" for number in range(250)] * 5 + ["zebra"] * 20
    write_noise(len(words), lemma=words, text=[f"{row} {word}" for row, word in enumerate(words)])
    dry = senseshift("wsd", *NOISE, "model=mfs", "dry_run=true").out
    assert dry.index("zebra") < dry.index("w0")
    assert "51 more rows" in dry
    senseshift("wsd", *NOISE, "model=mfs", "hydra.run.dir=run")
    by_word = (project / "run/report.html").read_text().partition("<h2>By word")[2].partition("<h2>")[0]
    assert by_word.index("<td>zebra") < by_word.index("<td>w0")
    assert "most tested words" in by_word
    assert len(pd.read_csv("run/words.tsv", sep="\t")) == 251
