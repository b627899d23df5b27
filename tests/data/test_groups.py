import pandas as pd
import pytest

from senseshift.data.groups import conditions_of, group_rows, select_rows
from senseshift.errors import InputError

BOOKS = pd.DataFrame(
    {
        "author": ["Sand, George [Dupin]", "Sandeau, Jules", "Gay, Sophie", None],
        "Author-Gender": ["F", "M", "F", ""],
        "year": [1850, 1861, 950, None],
        "canon": ["true", "null", "false", "NA"],
        "title": [None] * 4,
    }
)


@pytest.mark.parametrize(
    ("where", "rows"),
    [
        (None, [0, 1, 2, 3]),
        ({"author_gender": "F"}, [0, 2]),
        ({"author-gender": ["F", "M"], "year": 1850}, [0]),
        ({"year": "1800-1899"}, [0, 1]),
        ({"canon": True}, [0]),
        ({"canon": None}, [1]),
        ({"canon": ["NA", False]}, [2, 3]),
        ({"author-name": "Sand, George [Dupin]"}, [0]),
        ({"author": "Sand*"}, [0, 1]),
    ],
)
def test_rows_are_selected_by_their_cells_as_text(where, rows):
    assert select_rows(BOOKS, conditions_of(where)).nonzero()[0].tolist() == rows


@pytest.mark.parametrize(
    ("where", "message"),
    [
        (
            {"gender": "F"},
            "no column gender. Did you mean Author-Gender. Its columns are author, Author-Gender, year, canon.$",
        ),
        ({"title": "Horace"}, "no column title"),
        ({"author_gender": ["F", "W"]}, "has no value W. Its values are F, M.$"),
        ({"author_gender": "M", "year": 950}, "Nothing has author_gender M and year 950"),
        ({"year": []}, "needs a value or a list"),
    ],
)
def test_a_faulty_selection_says_what_exists(where, message):
    with pytest.raises(InputError, match=message):
        select_rows(BOOKS, conditions_of(where))


def test_groups_are_the_named_values_or_all_in_order():
    named = group_rows(BOOKS, "author gender", ["M", "F"])
    assert list(named.categories) == ["M", "F"]
    assert named.codes.tolist() == [1, 0, 1, -1]
    assert list(group_rows(BOOKS, "year").categories) == ["950", "1850", "1861"]


@pytest.mark.parametrize(
    ("names", "message"), [(["F", "X"], "no value X. Its values are F, M"), (["F", "F"], "twice"), (["F"], "only F")]
)
def test_faulty_groups_are_refused(names, message):
    with pytest.raises(InputError, match=message):
        group_rows(BOOKS, "author_gender", names)
