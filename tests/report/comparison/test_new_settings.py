from senseshift.report.comparison.settings import varied_settings


def test_a_setting_that_older_runs_lack_has_a_column_only_where_it_is_used():
    unused = {"dataset.metadata": "null", "dataset.columns.file": "file"}
    assert varied_settings([{}, unused]) == []
    assert varied_settings([{}, {**unused, "dataset.columns.file": "name"}]) == ["dataset.columns.file"]
