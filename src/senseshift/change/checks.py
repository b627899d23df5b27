"""What a careful colleague would look at before training."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence

import pandas as pd

from senseshift.corpus.period import Period
from senseshift.data.types import ChangeDataset
from senseshift.index.period import counts_side_by_side
from senseshift.task import Checks

# A part-of-speech tag or a homograph number: attack_nn, dico#2.
_TAG = re.compile(r"(?<=.)[_#]\w{1,5}$")
_NEAR_MISSES = 3


def check_data(dataset: ChangeDataset, periods: Sequence[Period], min_count: int, min_uses: int) -> Checks:
    counts = counts_side_by_side(periods)
    counts.columns = [period.name for period in periods]
    rarer = counts.iloc[:, [0, -1]].min(axis=1)
    tables, notes = {}, [*dataset.notes, *(note for period in periods for note in period.notes)]
    if len(counts):
        tables["Periods"] = pd.DataFrame([period.describe() for period in periods])
        tables["Shared vocabulary"] = pd.DataFrame(
            [
                {"uses in both periods": f"{n} or more", "words": (rarer >= n).sum()}
                for n in sorted({1, min_count, min_uses})
            ]
        )
    if dataset.targets and len(counts):
        found = counts.reindex(pd.Index(dataset.targets, dtype=object), fill_value=0)
        scarce = found.index[found.iloc[:, [0, -1]].min(axis=1) < min_count]
        table = found.add_prefix("uses in ")
        if len(scarce):
            table["near misses"] = pd.Series(near_misses(scarce, counts.sum(axis=1)), dtype=object)
            table["near misses"] = table["near misses"].fillna("")
            notes.append(
                f"{len(scarce)} of {len(found)} targets have fewer than {min_count} uses in a period: "
                + ", ".join(
                    f"{word} (near misses: {near})" if near else word
                    for word, near in table["near misses"][scarce[:10]].items()
                )
                + (" and others." if len(scarce) > 10 else ".")
            )
        tables["Targets"] = table.rename_axis("target").reset_index()
    gold = dataset.gold
    if gold.binary or gold.graded:
        row = {
            "binary labels": len(gold.binary),
            "changed": sum(gold.binary.values()),
            "graded labels": len(gold.graded),
        }
        tables["Gold"] = pd.DataFrame([row])
    return Checks(tables, tuple(notes))


def near_misses(targets: Sequence[str], totals: pd.Series) -> dict[str, str]:
    """Words of the text that differ from a target only in case, accents, hyphens or a suffix, commonest first."""
    wanted = {_skeleton(target) for target in targets}
    similar = defaultdict(list)
    for word, total in totals.sort_values(ascending=False, kind="stable").items():
        if total and (skeleton := _skeleton(word)) in wanted:
            similar[skeleton].append((word, total))
    return {
        target: ", ".join(
            [f"{word} ×{total}" for word, total in similar[_skeleton(target)] if word != target][:_NEAR_MISSES]
        )
        for target in targets
    }


def _skeleton(word: str) -> str:
    letters = unicodedata.normalize(
        "NFKD", _TAG.sub("", word).casefold().replace("’", "'").replace("-", "").replace(" ", "")
    )
    return "".join(letter for letter in letters if not unicodedata.combining(letter))
