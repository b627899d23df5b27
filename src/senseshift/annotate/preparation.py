"""Prepares the model's help for each word, in steps of which each is used as soon as it is done."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from senseshift.annotate.classifier import Similarities, fit_guesses
from senseshift.annotate.labels import Label, agreed_answers
from senseshift.annotate.word import Word
from senseshift.corpus.index import Index
from senseshift.corpus.period import Period
from senseshift.corpus.reference import Reference
from senseshift.encoder.device import Hardware
from senseshift.encoder.uses import UseVectors
from senseshift.errors import InputError
from senseshift.induce.naming import name_senses
from senseshift.induce.pipeline import InduceJob
from senseshift.induce.senses import LEAST_USES, find_senses
from senseshift.terminal import say
from senseshift.workspace import Workspace

#: The uses are encoded and cached in parts of this size, so that a restart loses little. The first part is clustered.
_PART = 400
_MEANWHILE = "Until then, the model goes by the letters around the word."


@dataclass(frozen=True)
class Preparation:
    """Compares the uses of each word by their n-grams, clusters them as `induce` would, and encodes them all."""

    #: Returns the job whose encoder, hardware and clustering are used. It may have to download the encoder.
    make_job: Callable[[], InduceJob]
    periods: Sequence[Period]
    workspace: Workspace
    #: Returns a word's labels so far, given its lemma.
    labels_of: Callable[[str], list[Label]]

    def run(self, words: Sequence[Word]) -> None:
        """Prepare all words. If the encoder fails, say so, and leave the words with their n-grams."""
        for word in words:
            self._hand_over(word, Similarities.of_ngrams(word.pool.uses))
            word.progress = f"The encoder is being loaded. {_MEANWHILE}"
        try:
            self._job.model.use_encoder(self._from_corpus).check({"": words[0].pool.uses[:1]}, self.workspace.cache)
            self._cluster([word for word in words if not word.clusters and not word.given_labels])
            self._encode(words)
        except (InputError, OSError) as error:
            failure = f"The encoder failed, so the model goes by the letters around the word alone. {error}"
            say(failure)
            for word in words:
                word.progress = word.progress and failure

    def _cluster(self, words: Sequence[Word]) -> None:
        """Give each word the clusters of its first uses, which are a random sample."""
        by_lemma = {word.pool.lemma: word for word in words if len(word.pool.uses) >= LEAST_USES}
        if not by_lemma:
            return
        for word in by_lemma.values():
            word.progress = f"The encoder is at work, and will suggest clusters. {_MEANWHILE}"
        samples = {lemma: word.pool.uses[:_PART] for lemma, word in by_lemma.items()}
        reference = Reference.of(self.periods)
        job = self._job
        for lemma, points in job.model.points(samples, reference, self._from_corpus, self._hardware, self.workspace):
            labels = find_senses(points, job.clustering, job.min_share, self.workspace.seed).labels
            clusters = {}
            for number, name in enumerate(name_senses(samples[lemma], labels, points.sources, reference.counts)):
                members = np.flatnonzero(labels == number)
                likeness = points.vectors[members] @ points.vectors[members].mean(axis=0)
                clusters[name] = members[np.argsort(-likeness, kind="stable")].tolist()
            by_lemma[lemma].clusters = clusters

    def _encode(self, words: Sequence[Word]) -> None:
        """Encode all uses, and let each word's model go by their vectors too."""
        parts = {
            f"{word.pool.lemma}, part {start // _PART + 1}": word.pool.uses[start : start + _PART]
            for word in words
            for start in range(0, len(word.pool.uses), _PART)
        }
        encoded = self._job.model.use_encoder(self._from_corpus).encode(parts, self._hardware, self.workspace)
        for word in words:
            size = len(word.pool.uses)
            done = []
            for start in range(0, size, _PART):
                word.progress = f"The encoder has read {start:,} of {size:,} uses. {_MEANWHILE}"
                done.append(next(encoded)[1])
            vectors = UseVectors(*(np.concatenate(arrays, axis=1) for arrays in zip(*done, strict=True)))
            assert word.similarities
            self._hand_over(word, word.similarities.with_vectors(vectors))
            word.progress = ""
        next(encoded, None)  # this ends its progress bar

    def _hand_over(self, word: Word, similarities: Similarities) -> None:
        """Give a word new similarities, with its labelled uses already compared, so that no key waits for that."""
        # The page reports a table that cannot be read just now.
        with suppress(InputError, OSError):
            if answers := agreed_answers(self.labels_of(word.pool.lemma)):
                fit_guesses(similarities, answers)
        word.similarities = similarities

    @cached_property
    def _job(self) -> InduceJob:
        return self.make_job()

    @property
    def _from_corpus(self) -> bool:
        return isinstance(self.periods[0], Index)

    @property
    def _hardware(self) -> Hardware:
        return self._job.trainer or Hardware()
