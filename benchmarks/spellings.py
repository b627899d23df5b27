"""How well old spellings are found when they are planted: python -m benchmarks.spellings $DATA/novels_fr [SEED ...]

The novels are dealt into two periods at random. In the older, -ait and -aient become -oit and -oient, and 30 single
words get one letter added or replaced. The pairs that are found are then given back, unreviewed, as `dataset.spelling`.
"""

import gzip
import random
import re
import sys
import tempfile
from collections import Counter
from contextlib import chdir
from pathlib import Path

import pandas as pd

from senseshift import api
from senseshift.terminal import print_table

_WORD = re.compile(r"\w+")
_ENDING = re.compile(r"ai(t|ent)$")
#: A pair is frequent if its old form has so many uses, which is what a word needs to be listed as vanished.
_FREQUENT = 30
_SINGLE_WORDS = 30


def old_spellings(counts: Counter[str], draw: random.Random) -> tuple[dict[str, str], dict[str, str]]:
    """Return the old spelling of each word that gets one: those that follow the rule, and the single words."""
    by_rule = {word: _ENDING.sub(r"oi\1", word) for word in counts if _ENDING.search(word)}
    choices = [word for word, count in counts.items() if count >= _FREQUENT and len(word) > 3 and word.isalpha()]
    single = {}
    for word in draw.sample(sorted(set(choices) - set(by_rule)), _SINGLE_WORDS):
        at = draw.randrange(1, len(word))
        forms = [word[:at] + "h" + word[at:], word[:at] + word[at] + word[at:], word[:at] + "y" + word[at + 1 :]]
        single[word] = draw.choice([form for form in forms if form != word])
    return by_rule, single


def respelt(text: str, spellings: dict[str, str]) -> str:
    """Return a text with each word in its old spelling."""
    return _WORD.sub(lambda word: spellings.get(word[0].lower(), word[0]), text)


def change(folder: str, **dataset: str) -> pd.DataFrame:
    """Run `change_best` on the dealt novels, and return its scores."""
    dataset |= {"name": "corpora", "old": "old", "new": "new"}
    api.run("change", f"hydra.run.dir={folder}", experiment="change_best", dataset=dataset)
    return pd.read_csv(f"{folder}/scores.tsv", sep="\t", keep_default_na=False, na_values=[""])


def measure(novels: list[Path], seed: int) -> dict[str, object]:
    """Deal the novels into the working folder, plant the spellings, and return what was found."""
    draw = random.Random(seed)
    texts = [gzip.decompress(novel.read_bytes()).decode() for novel in draw.sample(novels, len(novels))]
    half = len(texts) // 2
    counts = Counter(word for text in texts[:half] for word in _WORD.findall(text.lower()))
    by_rule, single = old_spellings(counts, draw)
    planted = by_rule | single
    for number, text in enumerate(texts):
        file = Path("old" if number < half else "new", f"novel {number}.txt")
        file.parent.mkdir(exist_ok=True)
        file.write_text(respelt(text, planted) if number < half else text, encoding="utf-8")

    before = change("before")
    listed = pd.read_csv("before/spellings.tsv", sep="\t", keep_default_na=False)
    is_true = listed["standard"].map(lambda word: respelt(word, planted)) == listed["variant"]
    found = set(listed["standard"][is_true])
    frequent = {word for word in planted if counts[word] >= _FREQUENT}
    after = change("after", spelling="before/spellings.tsv")
    return {
        "seed": seed,
        "frequent pairs": len(frequent),
        "found": len(frequent & found) / len(frequent),
        "single words found": len(single.keys() & found),
        "listed": len(listed),
        "not planted": 1 - is_true.mean(),
        "flagged before": int(before["changed"].sum()),
        "flagged after": int(after["changed"].sum()),
        "of": len(after),
        "which": " ".join(after.query("changed == 1")["word"][:8]),
    }


def main(folder: str, *seeds: str) -> None:
    novels = sorted(Path(folder).resolve().glob("*.txt.gz"))
    rows = []
    for seed in map(int, seeds or (11, 12, 13)):
        with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
            rows.append(measure(novels, seed))
    print_table("Planted spellings", list(rows[0]), [list(row.values()) for row in rows])


if __name__ == "__main__":
    main(*sys.argv[1:])
