"""Lays out the dots, the labels and the arrow of one word's picture. `drawings.html` draws them as SVG."""

from collections.abc import Sequence
from dataclasses import dataclass
from unicodedata import combining, east_asian_width

import numpy as np
from numpy.typing import NDArray

from senseshift.change.evidence.records import PicturePoint

# All lengths are in the units of the SVG.
WIDTH = 440
HEIGHT = 270
FONT_SIZE = 12
#: The room that stays free of dots at the left and right, and at the top and bottom.
_MARGINS = np.array([55, 22])
#: The height of a label.
_LINE = 14
#: The radius around a dot that labels keep clear of.
_DOT = 4
#: The distance from a dot to its label, and to the end of the arrow.
_GAP = 7
#: A label with more characters is cut short.
_LONGEST = 22
#: The places that a label may take, nearest first: its side of the dot, and how far across and up its near end lies.
_SIDES, _ACROSS, _UP = np.array(
    sorted(
        ((side, across, up) for side in (1, -1) for across in range(0, 121, 20) for up in range(-140, 141, 7)),
        key=lambda place: np.hypot(place[1], place[2]),
    )
).T


@dataclass(frozen=True)
class Dot:
    """A point at its place in the picture."""

    x: float
    y: float
    period: int
    #: What the dot stands for: "word", "neighbour" or "use".
    kind: str


@dataclass(frozen=True)
class Label:
    """A dot's name at its place in the picture."""

    text: str
    dot: Dot
    #: Where the label's end lies that is nearer to the dot.
    x: float
    #: The height of the middle of its line.
    y: float
    #: The label's width. It is negative for a label that runs to the left of `x`.
    width: float

    @property
    def is_far(self) -> bool:
        """Tell whether the label is so far from its dot that a line must join them."""
        return bool(np.hypot(self.x - self.dot.x, self.y - self.dot.y) > 1.5 * _GAP)


@dataclass(frozen=True)
class Picture:
    """All that is drawn for one word."""

    dots: list[Dot]
    labels: list[Label]
    #: The points of a line and its head, from the old word to the new. Empty if they all but coincide.
    arrow: list[tuple[float, float]]
    size: tuple[int, int] = (WIDTH, HEIGHT)
    font_size: int = FONT_SIZE


def lay_out(word: str, points: Sequence[PicturePoint]) -> Picture:
    """Scale a word's points to fill the picture, and place their labels and the arrow. Both axes get one scale."""
    places = np.array([(point.x, -point.y) for point in points])
    size = np.array([WIDTH, HEIGHT])
    scale = ((size - 2 * _MARGINS) / np.maximum(np.ptp(places, axis=0), 1e-6)).min()
    places = (places - (places.min(axis=0) + places.max(axis=0)) / 2) * scale + size / 2
    kinds = {word: "word", "": "use"}
    dots = [
        Dot(x, y, point.period, kinds.get(point.label, "neighbour"))
        for point, (x, y) in zip(points, places.round(1).tolist(), strict=True)
    ]
    named = [(point.label, dot) for point, dot in zip(points, dots, strict=True) if point.label]
    named.sort(key=lambda pair: pair[1].kind != "word")
    ends = {dot.period: complex(dot.x, dot.y) for dot in dots if dot.kind == "word"}
    arrow = _arrow(ends[0], ends[1]) if len(ends) == 2 else []
    return Picture(dots, _labels(named, arrow), arrow)


def _labels(named: Sequence[tuple[str, Dot]], arrow: Sequence[tuple[float, float]]) -> list[Label]:
    """Place each name as near to its dot as other dots, labels and the arrow allow. One without room is left out."""
    # Each row is a box that is taken: the x and y of its centre, half its width, and half its height.
    taken = np.array([(dot.x, dot.y, _DOT, _DOT) for _, dot in named] + [(x, y, 2, 2) for x, y in arrow])
    labels = []
    for text, dot in named:
        text = text if len(text) <= _LONGEST else f"{text[: _LONGEST - 1]}…"
        half = FONT_SIZE * sum(map(_width, text)) * (1.15 if dot.kind == "word" else 1) / 2
        x = dot.x + _SIDES * (_GAP + _ACROSS + half)
        y = dot.y + _UP
        if (place := _first_free(x, y, half, taken)) is not None:
            side = int(_SIDES[place])
            labels.append(Label(text, dot, round(x[place] - side * half, 1), round(y[place], 1), 2 * side * half))
            taken = np.vstack([taken, (x[place], y[place], half + 2, _LINE / 2)])
    return labels


def _first_free(x: NDArray[np.float64], y: NDArray[np.float64], half: float, taken: NDArray[np.float64]) -> int | None:
    """Return the number of the first centre at which a label of width 2 × `half` fits the picture and is clear."""
    inside = np.flatnonzero((abs(x - WIDTH / 2) <= WIDTH / 2 - half) & (abs(y - HEIGHT / 2) <= (HEIGHT - _LINE) / 2))
    for places in (inside[:40], inside[40:]):  # most labels find room close by
        clear_across = abs(x[places, None] - taken[:, 0]) >= half + taken[:, 2]
        clear_up = abs(y[places, None] - taken[:, 1]) >= _LINE / 2 + taken[:, 3] - 1e-6
        if len(free := places[(clear_across | clear_up).all(axis=1)]):
            return int(free[0])
    return None


def _width(letter: str) -> float:
    """Estimate a letter's width in ems. It errs on the wide side, since the reader's font is not known."""
    if combining(letter):
        return 0
    if letter in "ijlftr.,'-":
        return 0.42
    if letter in "mwMW…" or east_asian_width(letter) in "WF":
        return 1
    if letter.isupper():
        return 0.8
    return 0.65 if letter.isascii() else 0.72


def _arrow(start: complex, end: complex) -> list[tuple[float, float]]:
    """Return the points of an arrow between two dots, given as x + yj, or none if they are too close for one."""
    if abs(end - start) < 3 * _GAP:
        return []
    heading = (end - start) / abs(end - start)
    tip = end - _GAP * heading
    path = (start + _GAP * heading, tip, tip - (8 + 4j) * heading, tip, tip - (8 - 4j) * heading)
    return [(round(point.real, 1), round(point.imag, 1)) for point in path]
