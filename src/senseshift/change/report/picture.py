"""Where the dots, labels and arrow of one word's picture go. `evidence.html` draws them as SVG."""

from collections.abc import Sequence
from dataclasses import dataclass
from unicodedata import combining, east_asian_width

import numpy as np
from numpy.typing import NDArray

from senseshift.change.result import Point

WIDTH, HEIGHT, FONT_SIZE = 440, 270, 12
_MARGINS = np.array([55, 22])
_LINE, _DOT, _GAP = 14, 4, 7
_LONGEST = 22
# The places that a label may take, measured from its dot to its near end, nearest first.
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
    #: "word", "neighbour" or "use".
    kind: str


@dataclass(frozen=True)
class Label:
    """A dot's name at its place in the picture."""

    text: str
    dot: Dot
    #: The end that is nearer to the dot, and the middle of the line.
    x: float
    y: float
    #: Negative for a label that runs to the left of `x`.
    width: float

    @property
    def is_far(self) -> bool:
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


def lay_out(word: str, points: Sequence[Point]) -> Picture:
    """Both axes get one scale, so that distances keep their proportions."""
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
    """Each label takes the nearest place that is clear of dots, labels and the arrow's ends, or is left out."""
    # Rows of centre x, centre y, half width and half height.
    taken = np.array([(dot.x, dot.y, _DOT, _DOT) for _, dot in named] + [(x, y, 2, 2) for x, y in arrow])
    labels = []
    for text, dot in named:
        text = text if len(text) <= _LONGEST else f"{text[: _LONGEST - 1]}…"
        half = FONT_SIZE * sum(map(_width, text)) * (1.15 if dot.kind == "word" else 1) / 2
        x, y = dot.x + _SIDES * (_GAP + _ACROSS + half), dot.y + _UP
        if (place := _first_free(x, y, half, taken)) is not None:
            side = int(_SIDES[place])
            labels.append(Label(text, dot, round(x[place] - side * half, 1), round(y[place], 1), 2 * side * half))
            taken = np.vstack([taken, (x[place], y[place], half + 2, _LINE / 2)])
    return labels


def _first_free(x: NDArray[np.float64], y: NDArray[np.float64], half: float, taken: NDArray[np.float64]) -> int | None:
    inside = np.flatnonzero((abs(x - WIDTH / 2) <= WIDTH / 2 - half) & (abs(y - HEIGHT / 2) <= (HEIGHT - _LINE) / 2))
    for places in (inside[:40], inside[40:]):  # most labels find room close by
        clear_across = abs(x[places, None] - taken[:, 0]) >= half + taken[:, 2]
        clear_up = abs(y[places, None] - taken[:, 1]) >= _LINE / 2 + taken[:, 3] - 1e-6
        if len(free := places[(clear_across | clear_up).all(axis=1)]):
            return int(free[0])
    return None


def _width(letter: str) -> float:
    """In ems, and generous: the reader's font is not known."""
    if combining(letter):
        return 0
    if letter in "ijlftr.,'-":
        return 0.42
    if letter in "mwMW…" or east_asian_width(letter) in "WF":
        return 1
    return 0.8 if letter.isupper() else 0.65 if letter.isascii() else 0.72


def _arrow(start: complex, end: complex) -> list[tuple[float, float]]:
    if abs(end - start) < 3 * _GAP:
        return []
    heading = (end - start) / abs(end - start)
    tip = end - _GAP * heading
    path = (start + _GAP * heading, tip, tip - (8 + 4j) * heading, tip, tip - (8 - 4j) * heading)
    return [(round(point.real, 1), round(point.imag, 1)) for point in path]
