"""The fast engine beside gensim's fastest mode, on the same text: python benchmarks/sgns.py [SEMEVAL_FOLDER]"""

import sys
import tempfile
from pathlib import Path

from gensim.models import Word2Vec
from threadpoolctl import threadpool_limits
from timing import seconds

from senseshift.cache import Cache
from senseshift.change.models.sgns.model import Sgns
from senseshift.corpus.index import Index
from senseshift.corpus.selecting import index_periods
from senseshift.data.readers.semeval import read_semeval
from senseshift.data.readers.sotu import read_sotu
from senseshift.terminal import print_table
from senseshift.workspace import Workspace


def write_sentences(index: Index, file: Path) -> str:
    """Write a period with one sentence a line, as gensim's `corpus_file` mode needs, and return the file's name."""
    with file.open("w", encoding="utf-8") as lines:
        for start, end in zip(index.bounds, index.bounds[1:], strict=False):
            lines.write(" ".join(index.words[token] for token in index.tokens[start:end]) + "\n")
    return str(file)


def gensim_speed(file: str, tokens: int, dim: int) -> float:
    """Words a second, of training alone: its pass to count the words is not timed."""
    model = Word2Vec(sg=1, vector_size=dim, window=10, negative=5, sample=0.001, min_count=5, workers=1)
    model.build_vocab(corpus_file=file)
    return tokens / seconds(lambda: model.train(corpus_file=file, total_words=model.corpus_total_words, epochs=1))


def fast_speed(index: Index, cache: Cache, dim: int, workers: int, epochs: int = 5) -> float:
    """Words a second, with its set-up, its loss curve and its writing to the cache."""
    model = Sgns(dim=dim, epochs=epochs, workers=workers, engine="fast")
    return epochs * len(index.tokens) / seconds(lambda: model.embed(index, Workspace(cache, 1)))


def main() -> None:
    dataset = read_semeval(Path(sys.argv[1])) if len(sys.argv) > 1 else read_sotu()
    with tempfile.TemporaryDirectory() as folder, threadpool_limits(1):
        cache = Cache(Path(folder))
        [index] = index_periods(dataset.periods[:1], cache)
        file = write_sentences(index, Path(folder, "text.txt"))
        fast_speed(index, cache, 8, 1, epochs=1)  # compiles the kernel, once for an installation
        rows = []
        for dim in (100, 300, 500):
            theirs = gensim_speed(file, len(index.tokens), dim)
            one, two = (fast_speed(index, cache, dim, workers) for workers in (1, 2))
            rows.append([dim, round(theirs), round(one), one / theirs, round(two), two / one])
    header = ["dim", "gensim", "fast", "ratio", "fast, two threads", "two over one"]
    print_table(f"SGNS on {dataset.name} ({len(index.tokens):,} tokens), in words a second", header, rows)


if __name__ == "__main__":
    main()
