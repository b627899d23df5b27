"""Times the step from a key to the next use in `senseshift annotate`, for a word with 5,000 uses.

    python benchmarks/annotation_delay.py

The sentences are 5,000 uses of "government" in the State of the Union addresses. The vectors are random
numbers of the default encoder's size, and the senses are arbitrary: neither changes the time. Each step goes through
the real server, saves the label on the disk, fits the model again and picks a use.
"""

import gc
import http.client
import json
import tempfile
import time
from pathlib import Path

import numpy as np

from senseshift.annotate.classifier import Similarities
from senseshift.annotate.labels import Answer, Label
from senseshift.annotate.opening import open_words
from senseshift.annotate.server import make_app
from senseshift.annotate.serving import HOST, listen, serving
from senseshift.annotate.session import Session
from senseshift.annotate.storage.store import LabelStore
from senseshift.commands.concordance import search_dataset
from senseshift.encoder.uses import UseVectors
from senseshift.terminal import print_table

WORD = "government"
STEPS = 30
SENSES = "abcde"


def time_steps(session: Session) -> np.ndarray:
    """The seconds and the CPU seconds of each step, in a search for one sense."""
    with listen(None) as listener, serving(make_app(session, "token", [], []), listener):
        port = listener.getsockname()[1]
        connection = http.client.HTTPConnection(HOST, port)
        headers = {"Origin": f"http://{HOST}:{port}", "X-Token": "token", "Content-Type": "application/json"}

        def post(path: str, **body: str) -> dict:
            asking = {"word": WORD, "kind": "likely", "name": SENSES[0], **body}
            connection.request("POST", f"/api/{path}", json.dumps(asking).encode(), headers)
            return json.load(connection.getresponse())

        use = post("next")["use"]
        times = []
        for step in range(STEPS):
            start = np.array([time.perf_counter(), time.process_time()])
            use = post("answer", use=use["key"], sense=SENSES[step % len(SENSES)])["use"]
            times.append([time.perf_counter(), time.process_time()] - start)
        connection.close()
    return np.array(times)


def main() -> None:
    gc.set_threshold(50_000)  # as the command does
    rng = np.random.default_rng(0)
    with tempfile.TemporaryDirectory() as folder:
        settings = [f"dataset.targets=[{WORD}]", "dataset.periods=[1790-1899,1900-2020]", f"cache_dir={folder}"]
        found = search_dataset(settings, None).words
        [word] = open_words(found.unmerged, found.targets, [], set(), seed=1, sample=None)
        size = len(word.pool.uses)
        vectors = UseVectors(*rng.standard_normal((2, 2, size, 768), np.float32))
        word.similarities = Similarities.of_ngrams(word.pool.uses).with_vectors(vectors)
        rows = []
        for count in (100, 500, 1000):
            word.given_labels = [Label(use, "", Answer(SENSES[use % len(SENSES)])) for use in range(count)]
            word.similarities.to(range(count))  # as the preparation does
            session = Session([word], LabelStore(Path(folder, f"{count}.tsv")), "")
            session.start()
            times = time_steps(session)
            rows.append([count, *np.median(times, axis=0), *times.max(axis=0)])
    header = ["labels so far", "median s", "median CPU s", "longest s", "longest CPU s"]
    print_table(f"From a key to the next of {size:,} uses", header, rows)


if __name__ == "__main__":
    main()
