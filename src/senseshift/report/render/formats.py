"""Writes a table as Markdown, LaTeX or CSV. In each, a user's text stays text."""

import re
import textwrap
from collections.abc import Container, Sequence
from pathlib import Path

import pandas as pd
from pandas.api.types import is_numeric_dtype
from rich.cells import cell_len

from senseshift.report.render.tables import Table

# These signs get a backslash. Those in `mean_std`, `< 0.001` and `[0.1, 0.2]` mean nothing in Markdown, and get none.
_MARKDOWN = re.compile(r"[\\`*>|~$&]|<(?! )|\[(?!-?\d)|(?<!\d)\]|\](?=[(\[:])|(?<![^\W_])_|_(?![^\W_])")
_HEADING_WIDTH = 14
_FIT_TO_LINE = (
    r"\ifdefined\resizebox\ifdim\wd0>\linewidth\sbox0{\resizebox{\linewidth}{!}{\usebox0}}\fi\fi\usebox0"
    "% With graphicx, a wide table shrinks to fit."
)
_LATEX = str.maketrans(
    {
        **{sign: f"\\{sign}" for sign in "&%$#_{}"},
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "`": r"\textasciigrave{}",
        "'": r"\textquotesingle{}",
        '"': r"\texttt{\char34}",
        # At the start of a row, these would be read as arguments of the line break before it.
        "[": "{[}",
        "*": "{*}",
        "±": r"$\pm$",
        "–": "--",
    }
)


def markdown(table: Table, notes: Sequence[str], opening: str = "") -> str:
    """Return the table in Markdown, with its columns lined up, any opening above it, and each note under it."""
    lines = [list(map(_markdown_text, row)) for row in [table.header, *table.rows]]
    for row, column in table.bold:
        lines[row + 1][column] = f"**{lines[row + 1][column]}**"
    widths = [max(3, *map(cell_len, column)) for column in zip(*lines, strict=True)]
    layout = list(zip(widths, table.numeric, strict=True))
    rule = ["-" * (width - 1) + (":" if is_numeric else "-") for width, is_numeric in layout]
    lines.insert(1, rule)
    rows = [" | ".join(_pad(cell, *column) for cell, column in zip(line, layout, strict=True)) for line in lines]
    body = "".join(f"| {row} |\n" for row in rows)
    above = f"{_markdown_text(opening)}\n\n" if opening else ""
    return above + body + "".join(f"\n{_markdown_text(note)}\n" for note in notes)


def latex(table: Table, notes: Sequence[str], warning: str = "") -> str:
    """Return the table as a LaTeX `tabular`, which users `\\input` in a float of their own.

    The notes become comments, to help with the caption. The warning is printed under the last line.
    """
    alignment = "".join("r" if is_numeric else "l" for is_numeric in table.numeric)
    lines = [
        r"% Needs \usepackage{booktabs}, and for Greek or Japanese, XeLaTeX or LuaLaTeX with a font that has them.",
        *(f"% {_one_line(note)}" for note in notes),
        r"\sbox0{%",
        rf"\begin{{tabular}}{{{alignment}}}",
        r"\toprule",
        " & ".join(map(_latex_heading, table.header, table.numeric)) + r" \\",
        r"\midrule",
    ]
    for index, row in enumerate(table.rows):
        if index in table.rules:
            lines.append(r"\midrule")
        lines += _latex_row(row, table.numeric, {column for number, column in table.bold if number == index})
    lines.append(r"\bottomrule")
    if warning:
        lines.append(rf"\multicolumn{{{len(table.header)}}}{{l}}{{{_latex_cell(warning, False)}}} \\")
    return "\n".join([*lines, r"\end{tabular}}%", _FIT_TO_LINE, ""])


def _latex_row(cells: Sequence[str], numeric: Sequence[bool], bold: Container[int]) -> list[str]:
    """Return a row's lines. Intervals get a line of their own, so that figures line up and the table fits a page."""
    figures = []
    intervals = []
    for column, (cell, is_numeric) in enumerate(zip(cells, numeric, strict=True)):
        figure, _, interval = cell.partition(" [") if is_numeric else (cell, "", "")
        text = _latex_cell(figure, is_numeric)
        figures.append(rf"\textbf{{{text}}}" if column in bold else text)
        intervals.append(rf"{{\scriptsize [{_latex_cell(interval, True)}}}" if interval else "")
    lines = [figures, intervals] if any(intervals) else [figures]
    return [" & ".join(line) + r" \\" for line in lines]


def write_csv(frame: pd.DataFrame, path: Path) -> None:
    """Save a data frame as CSV for spreadsheets.

    No text can start a formula, and a byte-order mark tells Excel that the file is UTF-8.
    """
    cells = frame.apply(lambda column: column if is_numeric_dtype(column) else column.map(_csv_cell))
    cells.rename(columns=_csv_cell).to_csv(path, index=False, encoding="utf-8-sig", lineterminator="\r\n")


def _csv_cell(cell: object) -> object:
    return f"'{cell}" if isinstance(cell, str) and cell.startswith(("=", "+", "-", "@", "\t", "\r")) else cell


def _latex_heading(heading: str, numeric: bool) -> str:
    """Escape a heading, and stack a long one above a column of numbers in several lines."""
    lines = textwrap.wrap(heading, _HEADING_WIDTH, break_long_words=False, break_on_hyphens=False) if numeric else []
    if len(lines) < 2:
        return _latex_cell(heading, False)
    return r"\shortstack[r]{" + r"\\".join(_latex_cell(line, False) for line in lines) + "}"


def _latex_cell(cell: str, numeric: bool) -> str:
    """Escape a cell for LaTeX. In a number, a hyphen becomes a minus sign."""
    # Two hyphens would fuse into a dash.
    text = "{-}".join(part.translate(_LATEX) for part in re.split("-(?=-)", _one_line(cell)))
    return re.sub("(?<!e)-(?=[0-9])", "$-$", text) if numeric else text


def _markdown_text(text: str) -> str:
    return _MARKDOWN.sub(r"\\\g<0>", _one_line(text))


def _one_line(cell: str) -> str:
    return re.sub(r"[\x00-\x1f\x7f]+", " ", cell)


def _pad(cell: str, width: int, right: bool) -> str:
    gap = " " * (width - cell_len(cell))
    return gap + cell if right else cell + gap
