"""What all figures share: fonts, colours and files."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from importlib.metadata import distribution
from itertools import groupby
from pathlib import Path
from typing import Any

import matplotlib.style
from anyascii import anyascii
from matplotlib.figure import Figure
from matplotlib.font_manager import fontManager, get_font
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.text import Text

from senseshift import host

GREEN = "#1b8a5a"
RED = "#d1392b"
BLUE = "#2563a8"
GREY = "#b4b8bd"
INK = "#22262b"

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
    _load_fonts()
    host.silence("fontTools.subset")  # it logs some fifty lines for each font that it embeds in a PDF
    with matplotlib.style.context(_STYLE, after_reset=True):
        layout = ConstrainedLayoutEngine()
        figure = Figure(figsize=(width, height), dpi=150, layout=layout)
        yield figure
        for text in figure.findobj(Text):
            # From matplotlib 3.11, one "fi" ligature makes a PDF embed its font twice.
            if "f" in text.get_text() and matplotlib.__version_info__ >= (3, 11):
                text.set_fontfeatures(["-liga"])
        # With any layout engine, even "none", each save would draw the figure twice.
        if figure.axes:
            layout.execute(figure)
        figure.set_layout_engine(None)
        figure.savefig(stem.with_suffix(".png"), pil_kwargs={"compress_level": 3})
        figure.savefig(stem.with_suffix(".pdf"), metadata={"CreationDate": None})


def drawable(text: str, length: int = 24) -> str:
    """Return a user's text as one line of at most `length` characters, which the figures' fonts can draw.

    Letters that the fonts lack are romanised in brackets, and not drawn as boxes. A long text loses its middle.
    """
    known = _load_fonts()
    runs = groupby(" ".join(text.split()), key=lambda letter: ord(letter) in known)
    text = "".join("".join(run) if is_known else f"[{anyascii(''.join(run))}]" for is_known, run in runs)
    if len(text) <= length:
        return text
    head = text[: length // 2]
    tail = text[-((length - 1) // 2) :]
    return f"{head}…{tail}"


@cache
def _load_fonts() -> frozenset[int]:
    """Make the fonts available, and return the code points that they cover."""
    # Importing the font's package would change the font of every figure in the process.
    japanese = str(distribution("matplotlib-fontja").locate_file("matplotlib_fontja/fonts/ipaexg.ttf"))
    fontManager.addfont(japanese)
    default = Path(matplotlib.get_data_path(), "fonts", "ttf", "DejaVuSans.ttf")
    return frozenset(get_font(default).get_charmap()) | frozenset(get_font(japanese).get_charmap())
