from types import SimpleNamespace

import numpy as np
import pandas as pd

from senseshift.change.dating.chronology import by_authors, by_works


def works(years, authors=None):
    return SimpleNamespace(
        documents=pd.DataFrame({"year": years, "unit": range(len(years)) if authors is None else authors}),
        derived={},
    )


def test_an_authors_neighbouring_works_are_one_unit_in_the_test_and_several_in_dating():
    text = works(1800 + np.arange(40), np.arange(40) // 4)
    assert by_authors(text).units.of_group.tolist() == (np.arange(40) // 4).tolist()
    assert by_works([text]).years.tolist() == list(range(1800, 1840))


def test_authors_who_write_throughout_do_not_blur_the_years():
    found = by_authors(works(1800 + np.arange(60), np.arange(60) % 6))
    assert (found.last_years - found.first_years).max() == 0


def test_very_many_works_are_pooled_without_losing_a_thin_year_or_cutting_within_a_year():
    years = np.random.default_rng(0).permutation(np.repeat([1800, 1801, 1802], [8, 50_000, 50_000]))
    found = by_authors(works(years))
    assert len(found.years) <= 64
    assert found.years[found.units.of_group].tolist() == years.tolist()
    assert found.years_of_cuts(found.cuts(5)).tolist() == [1801, 1802]
