"""Who gave a use its sense. A table of tagged uses says so in its column `run`, which is empty for a person."""

import re

from senseshift.data.tabular.rows import Row

#: Every table that `predict` ever wrote starts with these.
FIRST_COLUMNS = ["id", "lemma", "sense", "probability", "target", "start", "end", "text", "document", "year"]
#: A table of tagged uses has these columns today.
TAGGED_COLUMNS = [*FIRST_COLUMNS, "run", "period"]
#: This stands in place of a run's id for a cluster that `induce` found.
INDUCED = "induced"
#: This stands for a model that the table does not name, since `predict` wrote it before it had the column `run`.
UNNAMED = "unnamed"
_RUN_ID = re.compile("[0-9a-f]{32}")
_PROBABILITY = re.compile(r"[01]([.,]\d+)?")


def origin_of(row: Row) -> str | None:
    """Return which program gave a row its sense: a run's id, `INDUCED` or `UNNAMED`.

    The result is None for a person's label, and for a row without a sense.
    """
    if not row["sense"]:
        return None
    if "run" not in row.cells:
        return UNNAMED if _PROBABILITY.fullmatch(row["probability"]) else None
    # A user's own column of that name holds other things.
    return row["run"] if row["run"] == INDUCED or _RUN_ID.fullmatch(row["run"]) else None
