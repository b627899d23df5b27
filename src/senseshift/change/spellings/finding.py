"""Makes the table of spellings from the pairs that pass each test."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from senseshift.change.spellings.contexts import alike_in_contexts
from senseshift.change.spellings.giving_way import gives_way
from senseshift.change.spellings.letters import close_in_letters
from senseshift.change.spellings.rules import pairs_by_rules
from senseshift.change.spellings.vocabulary import (
    Vocabulary,
    commoner_and_rarer,
)
from senseshift.corpus.index import Index
from senseshift.corpus.period import Period, running_text
from senseshift.memory import return_freed_memory
from senseshift.workspace import Workspace

#: The columns of `spellings.tsv`. `dataset.spelling` reads the first two.
COLUMNS = ["variant", "standard", "variant_old", "variant_new", "standard_old", "standard_new", "basis"]


def find_spellings(periods: Sequence[Period], workspace: Workspace, over_time: bool = True) -> pd.DataFrame:
    """Return the table of `spellings.tsv`: spellings of the first period, each with its form in the last.

    The most frequent come first. `basis` is "uses" for a pair that its own uses show, and otherwise the change of
    letters that it shares with such pairs. Without running text, the table is empty.
    Between groups, which are not `over_time`, neither form is the newer, and the commoner is the standard.
    """
    if not isinstance(periods[0], Index):
        return pd.DataFrame(columns=COLUMNS)
    ends = running_text([periods[0], periods[-1]])

    def build(folder: Path) -> None:
        _spellings(Vocabulary.of(ends, workspace.threads), over_time).to_parquet(folder / "spellings.parquet")
        return_freed_memory()

    key = find_spellings, ends, [end.document_bounds for end in ends], over_time
    return pd.read_parquet(workspace.cache.entry("spellings", key, build) / "spellings.parquet")


def _spellings(vocabulary: Vocabulary, over_time: bool) -> pd.DataFrame:
    """Work out the table of spellings."""
    pairs = close_in_letters(vocabulary)
    pairs = pairs[gives_way(pairs, vocabulary)]
    pairs = alike_in_contexts(pairs, vocabulary).assign(basis="uses")
    by_rules = pairs_by_rules(pairs, vocabulary)
    # Where a rule and the uses give a variant different standards, the rule has more behind it.
    own = pairs.set_index("variant")["standard"]
    by_rules = by_rules[by_rules["standard"] != by_rules["variant"].map(own)]
    pairs = pd.concat([by_rules, pairs]).drop_duplicates("variant")
    if not over_time:
        commoner, rarer = commoner_and_rarer(pairs).T
        pairs = pairs.assign(variant=rarer, standard=commoner).drop_duplicates("variant")
    # A form that is itself replaced is no standard. This also rules out cycles.
    pairs = pairs[~pairs["standard"].isin(pairs["variant"])].sort_values("variant")
    table = {"basis": pairs["basis"].tolist()}
    for form in ("variant", "standard"):
        rows = pairs[form].to_numpy(int)
        table[form] = vocabulary.words[rows]
        table[f"{form}_old"] = vocabulary.old[rows]
        table[f"{form}_new"] = vocabulary.new[rows]
    return pd.DataFrame(table, columns=COLUMNS)
