"""What all figures share: fonts, colours and files."""

import logging
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from importlib.metadata import distribution
from pathlib import Path
from typing import Any

import matplotlib.style
from matplotlib.figure import Figure
from matplotlib.font_manager import fontManager

GREEN, RED, BLUE, GREY, INK = "#1b8a5a", "#d1392b", "#2563a8", "#b4b8bd", "#22262b"

_STYLE: dict[str, Any] = {
    # DejaVu comes with matplotlib and has Latin, Cyrillic and polytonic Greek; IPAex fills in Japanese.
    "font.family": ["DejaVu Sans", "IPAexGothic"],
    "font.size": 9,
    "text.parse_math": False,  # "$x$" is a word
    "pdf.fonttype": 42,  # publishers refuse Type 3 fonts
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "grid.color": "#e6e8ea",
    "legend.frameon": False,
}


@contextmanager
def saved_figure(stem: Path, width: float, height: float) -> Iterator[Figure]:
    """Yield a figure, sized in inches, and save it as PNG and PDF. The user's own matplotlib style is left alone."""
    _prepare_fonts()
    with matplotlib.style.context(_STYLE, after_reset=True), warnings.catch_warnings():
        # A script that neither font has is drawn as boxes, which says as much as a warning for each letter.
        warnings.filterwarnings("ignore", "Glyph .* missing from|Matplotlib currently does not support")
        figure = Figure(figsize=(width, height), layout="constrained")
        yield figure
        figure.savefig(stem.with_suffix(".png"), dpi=150)
        figure.set_layout_engine("none")  # laying out again would double the PDF's cost
        figure.savefig(stem.with_suffix(".pdf"), metadata={"CreationDate": None})


def shorten(label: str, length: int = 24) -> str:
    """A label on one line, cut in the middle so that it cannot squeeze the axes."""
    label = " ".join(label.split())
    return label if len(label) <= length else f"{label[: length // 2]}…{label[-((length - 1) // 2) :]}"


@cache
def _prepare_fonts() -> None:
    # Importing the font's package would change the font of every figure in the process.
    fontManager.addfont(str(distribution("matplotlib-fontja").locate_file("matplotlib_fontja/fonts/ipaexg.ttf")))
    # It logs some fifty lines for each font that it embeds in a PDF.
    logging.getLogger("fontTools.subset").setLevel(logging.ERROR)
