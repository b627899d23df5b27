"""Reads a table of spellings, which gives the standard spelling of each variant."""

from collections.abc import Callable
from pathlib import Path

from senseshift.data.tabular.rows import Columns, read_rows
from senseshift.errors import InputError

_COLUMNS = Columns({"variant": ["variant"], "standard": ["standard"]}, ["variant", "standard"])


def read_spellings(path: Path, spell: Callable[[str], str] = str) -> dict[str, str]:
    """Return the standard spelling of each variant in a table with the columns `variant` and `standard`.

    A chain, such as from seyn to sein by way of sejn, is followed to its end. `spell` turns a word into the case and
    the typography that the corpus has. The file is UTF-8 whatever the texts are, since senseshift writes it so.
    """
    try:
        rows = list(read_rows(path, _COLUMNS, "utf-8"))
    except InputError as error:
        raise InputError(str(error).partition(", or name its encoding")[0].removesuffix(".") + ".") from error
    standards: dict[str, str] = {}
    for row in rows:
        variant = spell(row["variant"])
        standard = spell(row["standard"])
        # A pair that was rubbed out in a spreadsheet may leave its counts behind.
        if variant == standard:
            continue
        if len(variant.split()) != 1 or len(standard.split()) != 1:
            raise row.error("variant and standard must be one word each. Mend the row, or delete it.")
        if standards.setdefault(variant, standard) != standard:
            raise row.error(f"{variant} already has the standard {standards[variant]}, and not {standard}. Keep one.")
    return {variant: _end_of_chain(variant, standards, path) for variant in standards}


def _end_of_chain(variant: str, standards: dict[str, str], path: Path) -> str:
    """Follow a variant from standard to standard, and return the last. Refuse a chain that runs in a circle."""
    chain = [variant]
    while chain[-1] in standards:
        chain.append(standards[chain[-1]])
        if chain[-1] in chain[:-1]:
            raise InputError(f"{path} leads in a circle, from {' to '.join(chain)}. Delete one of those rows.")
    return chain[-1]
