import numpy as np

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
