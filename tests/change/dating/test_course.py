import numpy as np

from senseshift.change.dating.course import Courses

YEARS = np.arange(1800.0, 1900)


def intervals(shape, size, words=60):
    """Return the first, the middle and the last year of the change, for synthetic words that follow a shape."""
    rng = np.random.default_rng(0)
    courses = Courses(YEARS)
    found = []
    for _ in range(words):
        weights = rng.uniform(0.1, 1, len(YEARS)) * (rng.random(len(YEARS)) < 0.8)
        vectors = rng.normal(size=(len(YEARS), 10)) / np.sqrt(np.maximum(weights, 0.1))[:, None]
        vectors[:, 0] += size * shape
        progress = courses.fit(vectors, weights, (YEARS >= 1850) * 1.0).progress
        found.append(YEARS[np.searchsorted(progress, [0.025, 0.5, 0.975])])
    return np.array(found).T


def test_a_step_is_dated_closely_from_a_poor_guess_and_its_interval_holds_it():
    low, year, high = intervals(YEARS >= 1830, size=3)
    assert np.median(np.abs(year - 1830)) <= 1
    assert np.mean((low <= 1830) & (high >= 1830)) >= 0.9
    assert np.median(high - low) < 10


def test_a_steady_drift_has_a_wide_interval():
    low, _, high = intervals((YEARS - 1800) / 99, size=6, words=20)
    assert np.median(high - low) > 60
