"""The apostrophe that keeps a spreadsheet from running a cell's text as a formula."""

import re

# A sign alone starts ordinary words ("-que"); calling a function or a program takes "(", "|" or "!".
# A formula behind apostrophes of its own gets one more, or reading could not tell it from a guarded one.
_FORMULA = re.compile(r"'*(?:=.|[-+@].*[(|!])", re.DOTALL)


def guarded(cell: object) -> object:
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell


def unguarded(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell
