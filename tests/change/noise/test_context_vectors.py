import numpy as np
import pandas as pd
import pytest

from senseshift.change.noise import context_vectors
from senseshift.change.noise.context_vectors import ContextSpace, Units
from senseshift.corpus.grouped import GroupedText
from tests.change.books import book, write_dated
from tests.jobs import job


def test_passages_in_another_language_give_no_word_an_absurd_size(project, workspace):
    """Synthetic: some books quote a language of 12 words, and one more word stands in both languages."""
    rng = np.random.default_rng(0)
    foreign = [f"mot{letter}" for letter in "abcdefghijkl"]
    texts = []
    for number in range(24):
        lines = book(rng, (0,) if number >= 12 else (), 200)
        # Two lines run together make the topics less sharp than the two languages are.
        lines = [
            " ".join(rng.permutation(f"{one} {other}".split()))
            for one, other in zip(lines[::2], lines[1::2], strict=True)
        ]
        if number % 3 == 0:
            lines += [" ".join(rng.choice(foreign, 8)) for _ in range(30)]
        if number in (0, 3, 6, 12):
            lines += [" ".join(rng.permutation(["madame", *rng.choice(foreign, 8)])) for _ in range(10)]
        if number in (1, 13, 14, 16):
            lines += [line.replace(" ", " madame ", 1) for line in lines[:10]]
        texts.append((1800 + number, lines))
    built = job("change", workspace, *write_dated(project, texts), "dataset.periods=[1800-1811,1812-1823]")
    sizes = built.label(built.find_words(workspace), workspace).table["size"]
    assert set(sizes.abs().nlargest(2).index) == {"tawa", "tgwa"}


@pytest.mark.parametrize("threads", [1, 3])
def test_mean_contexts_are_those_of_a_plain_loop(project, workspace, monkeypatch, threads):
    monkeypatch.setattr("senseshift.corpus.index._TOKENS_IN_BLOCK", 64)
    rng = np.random.default_rng(0)
    books = [book(rng, (), 30) for _ in range(5)]
    built = job("change", workspace, *write_dated(project, list(enumerate(books, 1800))), "dataset.periods=null")
    (index,) = built.find_words(workspace).periods
    unit_of_book = np.array([1, 0, -1, 1, 2])
    text = GroupedText(index, index.token_bounds, unit_of_book, pd.DataFrame(index=range(3)))
    words = pd.Index(index.words[::2])
    contexts = pd.Index(index.words[3:])
    table = np.append(rng.normal(size=(len(contexts), 2, 37)), np.zeros((1, 2, 37)), axis=0).astype(np.float32)

    sums = np.zeros((len(words), 3, 37))
    uses = np.zeros((len(words), 3))
    for lines, unit in zip(books, unit_of_book, strict=True):
        for line in (line.split() for line in lines if unit >= 0):
            for at, row in enumerate(words.get_indexer(line)):
                if row >= 0:
                    uses[row, unit] += 1
                    for near, context in enumerate(contexts.get_indexer(line)):
                        if 0 < abs(near - at) <= 3:
                            sums[row, unit] += table[context, int(near > at)] / abs(near - at) ** 0.5

    space = ContextSpace(contexts, table, 3, words)
    vectors, counted = space.mean_contexts(Units.of_single_groups([text]), words, threads)
    assert counted.tolist() == uses.tolist()
    assert np.allclose(vectors, sums / np.maximum(uses, 1)[..., None], atol=1e-5)


def test_a_large_period_is_sampled_for_the_embedding_and_a_small_one_is_not():
    shares = context_vectors._shares_to_embed
    assert shares(np.array([9_000_000, 2_000_000])).tolist() == [1, 1]
    assert shares(np.array([100_000_000, 2_000_000, 50_000_000])).tolist() == [0.05, 1, 0.1]


def test_change_is_found_with_an_embedding_from_a_sample_and_in_small_batches(project, workspace, monkeypatch):
    monkeypatch.setattr(context_vectors, "_MOST_EMBEDDED", 8000)
    monkeypatch.setattr(context_vectors, "_VECTORS_AT_ONCE", 1000)
    rng = np.random.default_rng(0)
    texts = [(1800 + number, book(rng, (0,) if number >= 12 else (), 200)) for number in range(24)]
    built = job("change", workspace, *write_dated(project, texts), "dataset.periods=[1800-1811,1812-1823]")
    table = built.label(built.find_words(workspace), workspace).table
    assert set(table["size"].nlargest(2).index) == {"tawa", "tgwa"}
    assert table.loc[["tawa", "tgwa"], "changed"].all()
