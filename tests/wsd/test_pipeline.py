from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from senseshift.data.types import Usage, WsdDataset
from senseshift.errors import InputError
from senseshift.wsd.classifiers import regression
from senseshift.wsd.classifiers.ngrams import NgramCounts
from tests import samples
from tests.jobs import job

pytestmark = pytest.mark.usefixtures("project")
TUNED = ("model.epochs=6", "model.learning_rates=[0.002]", "model.head_rate_factor=3")
MODELS = {
    "mfs": (),
    "ngram": (),
    "word2vec_svm": ("model.dim=20",),
    "hybrid": (),
    "bert_frozen": ("model.learning_rates=[0.003,0.03]",),
    "bert_simple": TUNED,
    "bert_multitask": (*TUNED, "model.trainable_layers=2"),
    "bert_joint": (*TUNED, "model.document_weight=0.2"),
}


@pytest.fixture
def built(workspace, tiny_bert):
    def build(model, *overrides, usages=None):
        encoder = [f"model.encoder={tiny_bert}"] if model.startswith(("bert", "hybrid")) else []
        protocol = [] if any(one.startswith("protocol=") for one in overrides) else samples.WSD[2:]
        made = job(
            "wsd", workspace, *samples.WSD[:2], *protocol, f"model={model}", *encoder, *MODELS[model], *overrides
        )
        return replace(made, dataset=WsdDataset("made", tuple(usages))) if usages else made

    return build


@pytest.mark.parametrize("model", sorted(MODELS.keys() - {"mfs"}))
def test_every_model_learns_on_the_same_folds(model, built, workspace):
    found, baseline = (
        built(
            name, "protocol.dev=false", "protocol.folds=2" if model in ("bert_simple", "bert_multitask") else "seed=1"
        ).execute(workspace)
        for name in (model, "mfs")
    )
    assert found.metrics["accuracy_micro"] > baseline.metrics["accuracy_micro"] + 0.15
    assert found.metrics["p_vs_mfs"] < 0.05
    assert found.folds == baseline.folds
    assert found.predictions["mfs"].equals(baseline.predictions["predicted"])
    assert list(found.predictions.columns[:7]) == ["id", "lemma", "fold", "gold", "predicted", "mfs", "document"]
    assert all(row.predicted in samples.TARGETS[row.lemma] for row in found.predictions.itertuples())
    assert ("document_accuracy_micro" in found.metrics) == (model in ("bert_multitask", "bert_joint"))


@pytest.mark.parametrize("model", ["mfs", "hybrid", "word2vec_svm", "bert_frozen", "bert_joint"])
def test_a_guess_owes_nothing_to_test_labels_or_to_other_test_sentences(model, built, workspace):
    usages = [replace(usage, split="test" if n % 4 == 0 else "train") for n, usage in enumerate(samples.usages())]
    tested = [n for n, usage in enumerate(usages) if usage.split == "test"]
    spoiled = [replace(usage, senses=("other",)) if usage.split == "test" else usage for usage in usages]
    for n in tested[1:]:
        spoiled[n] = replace(spoiled[n], text=spoiled[n].text + f" cow coin fish {n}", document="new")
    first, second = (
        built(model, "protocol=given_split", usages=own).execute(workspace).predictions.iloc[0]
        for own in (usages, spoiled)
    )
    assert first["predicted"] == second["predicted"]
    assert first["probability"] == pytest.approx(second["probability"], abs=1e-4, nan_ok=True)


def use(number, lemma, senses, split=None, document="d"):
    return Usage(
        f"x{number}", lemma, f"{lemma} fish {'cow ' * number}", 0, len(lemma), tuple(senses), document, None, split
    )


def test_mfs_counts_on_training_data_and_any_right_answer_scores(built, workspace):
    rows = [("a", "x", "train"), ("a", "x", "train"), ("a", "y", "train"), ("a", "y", "test"), ("a", "y", "test")]
    rows += [("a", "yx", "test"), ("b", "z", "train"), ("b", "z", "test"), ("untrained", "z", "test")]
    found = built("mfs", "protocol=given_split", usages=[use(n, *row) for n, row in enumerate(rows)]).execute(workspace)
    assert found.predictions["correct"].tolist() == [0, 0, 1, 1, 0]
    assert found.metrics["accuracy_micro"] == 2 / 5
    assert found.metrics["accuracy_macro"] == pytest.approx((1 / 3 + 1 + 0) / 3)


@pytest.mark.parametrize("model", ["word2vec_svm", "hybrid", "bert_frozen", "bert_multitask", "bert_joint"])
def test_rare_senses_and_words_of_one_sense_or_one_example_run(model, built, workspace):
    odd = [use(n, "cow", "x") for n in range(4)] + [
        use(5, "cart", "x"),
        use(6, "bank", ["rare"]),
        use(7, "hay", "x"),
        use(8, "hay", "y"),
    ]
    made = built(model, *(["model.epochs=1"] if "bert" in model else []), usages=[*samples.usages(12), *odd])
    assert "Words with one sense, so every model is right: cart, cow." in made.check(workspace).notes
    words = made.execute(workspace).tables["words"].set_index("lemma")
    assert words.loc[["cow", "cart", "hay"], "accuracy"].tolist() == [1, 0, 0]
    assert words.loc["bank", "rare_senses"] == 1


def test_a_sentence_in_both_train_and_test_does_not_train(built, workspace):
    usages = [
        use(1, "a", "x", "train"),
        use(2, "a", "y", "test"),
        *(replace(use(2, "a", "y", "train"), id=n) for n in "pq"),
    ]
    assert built("mfs", "protocol=given_split", usages=usages).execute(workspace).metrics["accuracy_micro"] == 0


def test_unseen_documents_have_no_document_accuracy(built, workspace):
    found = built("bert_joint", "protocol=unseen_documents", "protocol.folds=3", "model.epochs=1").execute(workspace)
    assert not [name for name in found.metrics if "document" in name]
    assert found.predictions["unit"].equals(found.predictions["document"])


def test_the_papers_rule_drops_and_counts_a_target_past_the_limit(built, workspace):
    made = built("bert_frozen", "model.long_sentences=cut", "model.max_length=7")
    late = sum(
        len(usage.text[: usage.start].split()) + usage.text[usage.start : usage.end].endswith("s") > 4
        for usage in samples.usages()
    )
    found = made.execute(workspace)
    assert (found.metrics["dropped"], len(found.predictions)) == (late, 90 - late)
    assert late > 0


def test_checks_count_the_fits_ahead(built, workspace):
    data = built("bert_frozen").check(workspace).tables["Data"].set_index("count of")["number"]
    assert data[["examples", "words", "senses", "documents", "fits ahead"]].tolist() == [90, 2, 4, 6, 2 * 3 * 2]


def test_a_document_head_on_a_frozen_encoder_is_refused(built, workspace):
    with pytest.raises(InputError, match="share no trained weight"):
        built("bert_multitask", "model.trainable_layers=0").check(workspace)


def test_the_word2vec_baseline_reads_the_datas_own_tokens(workspace, project):
    def accuracy(first_sense):
        """Both senses have the same text, so only its division into tokens can tell them apart."""
        rows = []
        for number in range(30):
            sense, before = ("a", first_sense) if number % 2 else ("b", ["あい", "う"])
            words = [str(number), *before, "心", "。"]
            rows += [(word, word, sense if word == "心" else "", number) for word in words]
        pd.DataFrame(rows, columns=["surface", "lemma", "sense", "sentence"]).to_csv("t.tsv", sep="\t", index=False)
        made = job("wsd", workspace, "dataset=tokens", "dataset.path=t.tsv", "model=word2vec_svm", "model.dim=20")
        return made.execute(workspace).metrics["accuracy_micro"]

    assert accuracy(["あ", "いう"]) == 1
    # The texts are the same again, and must not get the cached fits of other tokens.
    assert accuracy(["あい", "う"]) < 0.7


def test_pretrained_word_vectors_are_used(built, workspace, project):
    vectors = {word: np.eye(4)[n] for n, words in enumerate(samples.TOPICS.values()) for word in words}
    (project / "own.vec").write_text("32 4\n" + pd.DataFrame(vectors).T.to_csv(sep=" ", header=False))
    with pytest.raises(InputError, match="dim=4"):
        built("word2vec_svm", "model.vectors=own.vec").check(workspace)
    assert (
        built("word2vec_svm", "model.vectors=own.vec", "model.dim=4").execute(workspace).metrics["accuracy_micro"] == 1
    )


def test_solving_in_the_span_of_the_examples_is_plain_logistic_regression(monkeypatch):
    usages = [replace(usage, senses=(str(n % 3),)) for n, usage in enumerate(samples.usages()[:45])]
    examples = regression.WordExamples(usages, NgramCounts.of(usages), np.random.default_rng(0).normal(size=(45, 6)))

    def guesses():
        return regression.Regression.fit(examples, np.arange(30), 5, 0.6, 0.1).guess(examples, np.arange(30, 45))

    in_span = guesses()
    monkeypatch.setattr(regression, "_MOST_FOR_SPAN", 0)
    assert [(one.sense, pytest.approx(one.probability, abs=1e-3)) for one in in_span] == [one[:2] for one in guesses()]


@pytest.mark.parametrize("model", ["bert_frozen", "bert_joint"])
def test_a_head_that_has_learned_nothing_gives_the_most_frequent_sense(model, built, workspace):
    usages = [replace(usage, senses=("common" if n % 4 else "a rare one",)) for n, usage in enumerate(samples.usages())]
    found = built(model, "model.epochs=1", "model.learning_rates=[1e-9]", usages=usages).execute(workspace).predictions
    assert set(found["predicted"]) == {"common"}
    assert found["probability"].mean() == pytest.approx(0.75, abs=0.03)
