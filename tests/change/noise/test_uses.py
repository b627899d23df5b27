import numpy as np
import pandas as pd
import pytest

from senseshift.change.noise.uses import compare_uses
from senseshift.change.space import Space
from senseshift.data.types import Usage, UsageSample
from tests import samples
from tests.jobs import result

#: Two periods whose uses name their books.
BOOKS = [UsageSample(name, tuple(Usage(book, "w", "w", 0, 1, document=book) for book in "ab")) for name in "12"]
VERDICT = ["changed", "verdict", "size", "p_value"]


def compared(old, new, books=None, ordinary_distance=0.3):
    """Compare words that are given as words × uses × dimensions. By default each use is from a book of its own."""
    words = pd.Index([f"w{number}" for number in range(len(old))])
    spaces = []
    for vectors in (old, new):
        documents = [books or [""] * len(uses) for uses in vectors]
        rows = np.fromiter(vectors, dtype=object)
        spaces.append(Space(words, rows, documents=documents, ordinary_distance=ordinary_distance))
    return compare_uses(BOOKS, spaces, words, 1)


def uses_of(senses, rng, noise=0.15):
    return np.eye(16)[senses] + rng.normal(0, noise, (len(senses), 16))


def test_a_new_sense_is_a_change_and_many_lasting_senses_are_none():
    rng = np.random.default_rng(0)
    old = [uses_of([0] * 40, rng), uses_of([0, 1, 2, 3] * 10, rng)]
    new = [uses_of([0, 1] * 20, rng), uses_of([0, 1, 2, 3] * 10, rng)]
    for ordinary_distance in (0.3, None):
        found = compared(old, new, ordinary_distance=ordinary_distance)
        assert (found["size"] >= 1).tolist() == (found["p_value"] < 0.01).tolist() == [True, False]


def test_the_habits_of_books_pass_no_more_often_than_the_level_allows():
    rng = np.random.default_rng(0)
    old, new = (rng.normal(size=(40, 8, 16)).repeat(4, axis=1) + rng.normal(0, 0.3, (40, 32, 16)) for _ in range(2))
    assert (compared(old, new)["p_value"] <= 0.05).mean() > 0.8
    by_book = compared(old, new, books=[str(use // 4) for use in range(32)])
    assert (by_book["p_value"] <= 0.05).mean() <= 0.15


def test_a_noisier_period_of_fewer_uses_is_no_change():
    rng = np.random.default_rng(0)
    old = [uses_of([0] * 8, rng, noise=0.2) for _ in range(60)]
    new = [uses_of([0] * 30, rng, noise=0.14) for _ in range(60)]
    assert (compared(old, new)["p_value"] <= 0.05).mean() < 0.2


def test_copies_of_a_use_count_once():
    rng = np.random.default_rng(0)
    old, new = uses_of([0] * 4, rng), uses_of([1] * 4, rng)
    found = compared([old, old.repeat(9, axis=0), old[:2].repeat(9, axis=0)], [new, new.repeat(9, axis=0), new])
    assert found["size"]["w0"] == pytest.approx(found["size"]["w1"])
    assert found["p_value"][:2].tolist() == pytest.approx([2 / 70] * 2, abs=0.012)
    assert found.loc["w2"].isna().all()


def write_graph(folder):
    """Write 21 words with 8 uses in each period. Every third word changes its topic, and the last has only two uses."""
    rng = np.random.default_rng(0)
    words = [word for topic in samples.TOPICS.values() for word in topic][:21]
    for number, word in enumerate(words):
        lines = ["grouping\tcontext\tindexes_target_token"]
        for period in (1, 2) * (8 if number < 20 else 1):
            topic = samples.TOPICS["office" if period == 2 and number % 3 == 0 else "farm"]
            lines.append(f"{period}\t{word} {' '.join(rng.choice(topic, 6))}\t0:{len(word)}")
        (folder / "data" / word).mkdir(parents=True)
        (folder / "data" / word / "uses.csv").write_text("\n".join(lines))
    return words


def test_a_verdict_on_a_usage_graph_does_not_depend_on_the_other_targets(project, workspace, tiny_bert):
    words = write_graph(project / "graph")
    settings = ("dataset=wug", "dataset.path=graph", "model=contextual", f"model.encoder={tiny_bert}")
    among = result("change", workspace, *settings).scores.set_index("word")[VERDICT]
    assert set(among["changed"]) == {0, 1}
    for word in (among["size"].idxmax(), among["size"].idxmin(), words[-1]):
        alone = result("change", workspace, *settings, f"dataset.targets=[{word}]").scores.set_index("word")
        pd.testing.assert_frame_equal(alone[VERDICT], among.loc[[word]])


def test_a_verdict_on_a_corpus_does_not_depend_on_the_other_targets(project, workspace, tiny_bert):
    words = ["mouse", *samples.TOPICS["river"], *samples.TOPICS["money"], *samples.TOPICS["farm"]]
    settings = (*samples.CHANGE[:3], "model=contextual", f"model.encoder={tiny_bert}", "model.max_uses=24")
    among, alone = (
        result("change", workspace, *settings, f"dataset.targets=[{','.join(targets)}]").scores.set_index("word")
        for targets in (words, words[:1])
    )
    pd.testing.assert_frame_equal(alone[VERDICT], among.loc[["mouse"], VERDICT])
