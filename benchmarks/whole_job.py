"""The first paper's four settings on the built-in corpus, beside a plain gensim script that trains for each."""

import tempfile
from pathlib import Path

import numpy as np
from gensim.models import Word2Vec
from scipy.linalg import orthogonal_procrustes
from threadpoolctl import threadpool_limits
from timing import seconds, time_command, write_sentences

from senseshift.cache import Cache
from senseshift.corpus.selecting import index_periods
from senseshift.data.readers.sotu import read_sotu
from senseshift.terminal import print_table


def plain_script(files: list[str], dim: int, threshold: str) -> int:
    """How many words changed. It starts from tokenised text, and tracks and draws nothing."""
    spaces = [
        Word2Vec(corpus_file=file, sg=1, vector_size=dim, window=10, sample=0.001, min_count=5, epochs=5, workers=2).wv
        for file in files
    ]
    shared = [word for word in spaces[0].index_to_key if word in spaces[1]]
    centred = [space.get_normed_vectors() - space.get_normed_vectors().mean(axis=0) for space in spaces]
    old, new = (
        rows[[space.key_to_index[word] for word in shared]] for rows, space in zip(centred, spaces, strict=True)
    )
    new = new @ orthogonal_procrustes(new, old)[0]
    scores = 1 - (old * new).sum(axis=1) / np.linalg.norm(old, axis=1) / np.linalg.norm(new, axis=1)
    return int((scores >= (scores.mean() + scores.std() if threshold == "mean_std" else np.median(scores))).sum())


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        cache = Cache(folder / "for gensim")
        files = [write_sentences(one, folder / f"{one.name}.txt") for one in index_periods(read_sotu().periods, cache)]
        with threadpool_limits(1):
            first, second = (
                seconds(lambda rule=rule: [plain_script(files, dim, rule) for dim in (300, 500)])
                for rule in ("mean_std", "median")
            )
        for place in ("warm-up", "timed"):
            (folder / place).mkdir()
        time_command(folder / "warm-up", "change", "model.engine=fast", "model.dim=8", "model.epochs=1")
        ours = time_command(
            folder / "timed", "change", "-m", "model.engine=fast", "model.dim=300,500", "threshold=mean_std,median"
        )
    rows = [
        ["plain gensim, four trainings", first + second, 1.0],
        ["the same with two, as a cache would allow", first, (first + second) / first],
        ["senseshift, from an empty cache and store", ours, (first + second) / ours],
    ]
    print_table("Four settings on the built-in corpus", ["", "seconds", "ratio"], rows)


if __name__ == "__main__":
    main()
