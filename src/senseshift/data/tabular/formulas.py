"""The apostrophe that keeps a spreadsheet from running a cell's text as a formula."""

import re

# A sign alone starts ordinary words ("-que"); calling a function or a program takes "(", "|" or "!".
# A formula behind apostrophes of its own gets one more, or reading could not tell it from a guarded one.
_FORMULA = re.compile(r"'*(?:=.|[-+@].*[(|!])", re.DOTALL)


def guarded(cell: object) -> object:
    """Put an apostrophe before text that a spreadsheet would run as a formula. Return any other cell as it is."""
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell


def unguarded(cell: str) -> str:
    """Take off the apostrophe that `guarded` put before a formula, and leave every other apostrophe."""
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell
