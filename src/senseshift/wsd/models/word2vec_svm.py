"""Tanabe's (2020) baseline: a support vector machine on the word2vec vectors of the target's neighbours."""

import itertools
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from pydantic import PositiveInt

from senseshift.data.corpus.tokenise import split_words
from senseshift.data.readers.vectors import read_vectors
from senseshift.data.types import Usage
from senseshift.defaults import FROM_YAML, defaults_from
from senseshift.errors import InputError
from senseshift.workers.process import OnStep
from senseshift.wsd.fits import FitScheduler
from senseshift.wsd.model import Guess, Outcome, Part, Study, WsdModel
from senseshift.wsd.splits import Split

Vectors = Mapping[str, np.ndarray]


@dataclass(frozen=True, kw_only=True)
@defaults_from("wsd/model/word2vec_svm")
class Word2vecSvm(WsdModel):
    """`model=word2vec_svm`: a support vector machine for each word on its neighbours' word2vec vectors."""

    #: The number of dimensions of a word's vector.
    dim: PositiveInt = FROM_YAML
    #: The number of words on each side of the target, for word2vec and for the classifier.
    window: PositiveInt = FROM_YAML
    #: A word that occurs less often in the training sentences gets no new vector.
    min_count: PositiveInt = FROM_YAML
    #: A file of pretrained vectors in word2vec's format, which are trained further on the training sentences.
    vectors: Path | None = FROM_YAML
    #: The text encoding of that file.
    encoding: str = FROM_YAML

    def learns_from_dev(self) -> bool:
        """Return False, since the dev part lends word2vec its sentences but never its labels."""
        return False

    def check(self, study: Study) -> int:
        """Refuse vectors of another size and too high a `min_count`, and return the number of fits ahead."""
        if self.vectors and (dim := read_vectors(self.vectors, self.encoding)[1].shape[1]) != self.dim:
            raise InputError(f"{self.vectors} has {dim} dimensions. Set model.dim={dim}.")
        for split in study.splits:
            counts = Counter(itertools.chain.from_iterable(_sentences(study.at(np.union1d(split.train, split.dev)))))
            if max(counts.values(), default=0) < self.min_count:
                raise InputError(f"No word occurs {self.min_count} times in a training part. Lower model.min_count.")
        return super().check(study)

    def predict(self, study: Study) -> Outcome:
        """Train word2vec on each split and a classifier for each of its words, and guess the test examples."""
        outcome = Outcome()
        parts = sorted(study.parts(), key=lambda part: part.fold)
        folds = [(study.splits[fold], list(own)) for fold, own in itertools.groupby(parts, lambda part: part.fold)]
        found = FitScheduler(study, self, self._pretrained, self._guess_fold).cached(folds, len(parts))
        for part, guesses in zip(parts, itertools.chain.from_iterable(found), strict=True):
            outcome.add(part, guesses)
        return outcome

    def _guess_fold(
        self, study: Study, pretrained: Vectors, fold: tuple[Split, list[Part]], on_step: OnStep
    ) -> list[list[Guess]]:
        """Return the test guesses of each part of one fold, from vectors that no test sentence of it has shaped."""
        split, parts = fold
        guesses = []
        vectors = self._embed(study.at(np.union1d(split.train, split.dev)), pretrained, study.workspace.seed)
        for part in parts:
            guesses.append(self._guess(study, part, vectors))
            on_step(1 / len(parts))
        return guesses

    def _pretrained(self, study: Study) -> Vectors:
        """Read the pretrained vectors, if there are any."""
        return dict(zip(*read_vectors(self.vectors, self.encoding), strict=True)) if self.vectors else {}

    def _embed(self, usages: Sequence[Usage], pretrained: Vectors, seed: int) -> Vectors:
        """Train word2vec on the sentences of some uses, starting from the pretrained vectors."""
        from gensim.models import Word2Vec

        sentences = _sentences(usages)
        sentences = [sentences[i] for i in np.random.default_rng(seed).permutation(len(sentences))]
        model = Word2Vec(vector_size=self.dim, window=self.window, min_count=self.min_count, workers=1, seed=seed)
        model.build_vocab(sentences)
        for word, row in model.wv.key_to_index.items():
            model.wv.vectors[row] = pretrained.get(word, model.wv.vectors[row])
        model.train(sentences, total_examples=len(sentences), epochs=model.epochs)
        return {**pretrained, **dict(zip(model.wv.index_to_key, model.wv.vectors, strict=True))}

    def _guess(self, study: Study, part: Part, vectors: Vectors) -> list[Guess]:
        """Fit a classifier on a part's training examples, and guess its test examples."""
        from sklearn.svm import LinearSVC

        senses = [usage.senses[0] for usage in study.at(part.train)]
        if len(set(senses)) == 1:
            return [Guess(senses[0])] * len(part.test)
        train = [self._context(use, vectors) for use in study.at(part.train)]
        test = [self._context(use, vectors) for use in study.at(part.test)]
        machine = LinearSVC(random_state=study.seed_for(part), max_iter=10_000).fit(train, senses)
        return [Guess(str(sense)) for sense in machine.predict(test)]

    def _context(self, usage: Usage, vectors: Vectors) -> np.ndarray:
        """Return the neighbours' unit vectors side by side, with zeros for an absent or unknown word."""
        from sklearn.preprocessing import normalize

        blank = [""] * self.window
        left = blank + _words(usage, 0, usage.start)
        right = _words(usage, usage.end) + blank
        near = [*left[-self.window :], *right[: self.window]]
        return normalize([vectors.get(word, np.zeros(self.dim)) for word in near]).ravel()


def _sentences(usages: Sequence[Usage]) -> list[list[str]]:
    """Return the words of each distinct sentence of some uses, in the order of their texts."""
    by_text = {usage.text: usage for usage in usages}
    return [_words(by_text[text]) for text in sorted(by_text)]


def _words(usage: Usage, start: int = 0, end: int | None = None) -> list[str]:
    """Return the words of a stretch of a use's text: the data's own tokens, as Tanabe had CHJ's, or else split anew."""
    return usage.tokens(start, end) if usage.token_starts else split_words(usage.text[start:end])
