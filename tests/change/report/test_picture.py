from itertools import combinations

import numpy as np
import pytest

from senseshift.change.evidence.records import PicturePoint
from senseshift.change.report.picture import FONT_SIZE, HEIGHT, WIDTH, lay_out

pytestmark = pytest.mark.filterwarnings("error")
WORDS = ["word", "commonwealth", "心", "物語文学", "ἁρμονία", "a", "MMMM", "civil-service", "x" * 80]


@pytest.mark.parametrize("scatter", [0, 0.01, 0.3])
def test_labels_stay_apart_and_inside_the_frame(scatter):
    noise = np.random.default_rng(0).normal(0, scatter, (2, len(WORDS), 2))
    points = [
        PicturePoint(word, period, period + x, y)
        for period in (0, 1)
        for word, (x, y) in zip(WORDS, noise[period], strict=True)
    ]
    boxes = [(*sorted([one.x, one.x + one.width]), one.y) for one in lay_out("word", points).labels]
    assert len(boxes) == len(points)
    assert all(left >= 0 and right <= WIDTH and 0 < y < HEIGHT for left, right, y in boxes)
    assert all(a[1] <= b[0] or b[1] <= a[0] or abs(a[2] - b[2]) >= FONT_SIZE for a, b in combinations(boxes, 2))


def test_distances_keep_their_proportions_and_the_arrow_points_to_the_new_period():
    picture = lay_out("w", [PicturePoint("w", 1, 0, 0), PicturePoint("w", 0, 4, 0), PicturePoint("", 0, 0, 1)])
    new, old, use = picture.dots
    assert old.x - new.x == pytest.approx(4 * (new.y - use.y), abs=0.5)
    assert picture.arrow[0][0] > picture.arrow[1][0]
    assert [label.text for label in picture.labels] == ["w", "w"]


def test_a_word_that_stays_put_has_no_arrow():
    picture = lay_out("w", [PicturePoint("w", 0, 1, 1), PicturePoint("w", 1, 1, 1)])
    assert (picture.arrow, len(picture.labels)) == ([], 2)
