import numpy as np
from sklearn.feature_extraction.text import CountVectorizer

from senseshift.wsd.classifiers.ngrams import NgramCounts, count_ngrams
from tests import samples


def test_counts_are_scikit_learns():
    rng, letters = np.random.default_rng(0), ["a", "b", " ", "\t", "\0", "\2", "心", "𠮷"]
    texts = ["".join(letters[i] for i in rng.integers(8, size=length)) for length in [0, 1, 2, 300, 5, 0, 40, 40]]
    counter = CountVectorizer(analyzer="char", ngram_range=(1, 5), lowercase=False)
    expected, (ngrams, counts) = counter.fit_transform(texts), count_ngrams(texts)
    assert ngrams == counter.get_feature_names_out().tolist()
    assert (counts != expected).nnz == 0


def test_new_text_is_counted_in_the_columns_of_the_old():
    usages = samples.usages()
    old = NgramCounts.of(usages[:10])
    assert (NgramCounts.of(usages, old.ngrams).counts[:10] != old.counts).nnz == 0
