import pandas as pd
import pytest

from senseshift.errors import InputError
from tests.jobs import job, result
from tests.samples import SHARED

TABLE = ("dataset=table", "dataset.path=dated.csv")


@pytest.fixture(autouse=True)
def table(project):
    """No text is needed where people gave the senses."""
    counts = {-50: {"a": 20}, 150: {"a": 1, "b": 2}, 250: {"a": 10, "b": 10}, 350: {"b": 30}}
    rows = [("null", sense, year) for year, own in counts.items() for sense, count in own.items() for _ in range(count)]
    rows += [("null", "", 350), ("null", "a", ""), *[("still", "1.10", year) for year in (-50, 350) for _ in range(10)]]
    pd.DataFrame(rows, columns=["lemma", "sense", "year"]).to_csv(project / "dated.csv", index=False)


def test_shares_distances_and_events(workspace):
    found = result("timeline", workspace, *TABLE, "periods=[-100--1,0-99,100-199,200-299,300-399]")
    shares = found.tables["shares"].query("lemma == 'null' and sense == 'b'")
    assert shares["share"].tolist() == pytest.approx([0, float("nan"), 2 / 3, 0.5, 1], nan_ok=True)
    assert shares["too_few"].tolist() == [0, 1, 1, 0, 0]
    assert shares.iloc[3][["low", "high"]].tolist() == pytest.approx([0.299, 0.701], abs=1e-3)
    assert found.tables["scores"].values.tolist() == [
        ["null", 1, "-100 to -1", "300-399"],
        ["still", 0, "-100 to -1", "300-399"],
    ]
    # Between (1, 0) and (1/2, 1/2), the divergence is H(3/4, 1/4) - 1/2.
    assert found.tables["steps"]["distance"].tolist() == pytest.approx([0.3113**0.5, 0.3113**0.5, 0], abs=1e-4)
    assert found.tables["events"].iloc[:, 1:8].values.tolist() == [
        ["a", "lost", "300-399", 31, 43, 0, 30],
        ["b", "gained", "100-199", 0, 20, 42, 53],
        ["b", "rose", "300-399", 12, 43, 30, 30],
    ]


def test_a_small_period_that_lacks_a_rare_sense_is_no_gain(workspace, project):
    rows = ["w,a,1800"] * 10 + ["w,a,1900"] * 190 + ["w,b,1900"] * 10
    (project / "dated.csv").write_text("\n".join(["lemma,sense,year", *rows]))
    assert result("timeline", workspace, *TABLE).tables["events"].empty


def test_periods_default_to_round_ones_and_what_is_left_out_is_counted(workspace):
    checks = job("timeline", workspace, *TABLE).check(workspace)
    assert list(checks.tables["Uses"])[1:] == ["-50 to -1", "0-99", "100-199", "200-299", "300-350"]
    assert [note.split(",")[0] for note in checks.notes] == [
        "1 of 95 uses have no year or are in no period",
        "1 of 95 uses have no sense",
    ]


def test_periods_that_miss_the_data_are_refused(workspace):
    with pytest.raises(InputError, match="from -50 to 350"):
        job("timeline", workspace, *TABLE, "periods=[1800-1899,1900-1999]").check(workspace)


def test_a_graphs_clusters_are_its_senses(workspace, project):
    (project / "wug/data/w").mkdir(parents=True)
    (project / "wug/clusters/opt").mkdir(parents=True)
    uses = [(f"u{n}", 1 + n // 3, "a w", "2:3", cluster) for n, cluster in enumerate([0, 0, -1, 1, 1, -1])]
    frame = pd.DataFrame(uses, columns=["identifier", "grouping", "context", "indexes_target_token", "cluster"])
    frame.drop(columns="cluster").to_csv(project / "wug/data/w/uses.csv", sep="\t", index=False)
    frame[["identifier", "cluster"]].to_csv(project / "wug/clusters/opt/w.csv", sep="\t", index=False)
    assert result("timeline", workspace, "dataset=wug", "dataset.path=wug", "min_uses=2").metrics["score_mean"] == 1
    labelled = job("wsd", workspace, "model=mfs", "dataset=wug", "dataset.path=wug").dataset
    assert [usage.senses[0] for usage in labelled.usages] == ["0", "0", "1", "1"]


@pytest.mark.skipif(not SHARED.exists(), reason="needs DWUG EN")
def test_dwug_en_gives_its_published_graded_change(workspace):
    tables = result("timeline", workspace, "dataset=wug", f"dataset.path={SHARED / 'dwug_en'}").tables
    assert (tables["shares"]["documents"] > 0).all()
    scores = tables["scores"]
    assert len(scores) == 46
    assert scores["score"].tolist() == pytest.approx(scores["gold"].tolist(), abs=1e-12)


def test_a_word_without_two_large_periods_is_named(workspace):
    assert (
        job("timeline", workspace, *TABLE, "min_uses=11")
        .check(workspace)
        .notes[-1]
        .startswith("No distance for still:")
    )


@pytest.mark.parametrize("task", ["wsd", "timeline"])
@pytest.mark.parametrize(("sense", "cause"), [("NA", 'na = ""'), ("River", "River / river of bank")])
def test_a_missing_or_ambiguous_label_stops_both_commands(task, sense, cause, workspace, project):
    rows = ["bank,river,1850,a bank", f"bank,{sense},1950,the bank", "cow,x,1850,a cow", "cow,x,1950,the cow"]
    (project / "dated.csv").write_text("\n".join(["lemma,sense,year,text", *rows]))
    settings = [*TABLE, "model=mfs"] if task == "wsd" else TABLE
    with pytest.raises(InputError, match=cause):
        job(task, workspace, *settings)
    assert job(task, workspace, *settings, "dataset.words=[cow]")


@pytest.mark.parametrize(
    ("column", "cell", "source"),
    [("run", "induced", "induced"), ("probability", 0.9, "does not name"), ("run", "pilot", "own labels")],
)
def test_senses_without_known_errors_are_named_and_left_as_they_are(column, cell, source, workspace, project):
    pd.read_csv("dated.csv", dtype=str, keep_default_na=False).assign(**{column: cell}).to_csv("dated.csv", index=False)
    found = result("timeline", workspace, *TABLE)
    assert source in found.source
    assert len(found.cautions) == 1 + (cell != "pilot")
    assert "names no documents" in found.cautions[-1]
    assert found.tables["shares"]["share"].equals(found.tables["shares"]["raw_share"])


def test_guesses_of_a_run_that_the_store_lacks_are_refused(senseshift):
    pd.read_csv("dated.csv", dtype=str, keep_default_na=False).assign(run="a" * 32).to_csv("dated.csv", index=False)
    assert "tracking.uri" in senseshift("timeline", *TABLE, "dry_run=true").err
    assert senseshift("timeline", *TABLE, "dataset.columns.run=null", "dry_run=true").code == 0


def test_joined_tables_may_repeat_their_ids(workspace, project):
    rows = [f"{n},w,{sense},{period},," for sense, period in ("xz", "ya") for n in range(10)]
    rows[0] = "0,w,x,z,induced,"
    (project / "dated.csv").write_text("\n".join(["id,lemma,sense,period,run,year", *rows]))
    found = result("timeline", workspace, *TABLE)
    assert found.tables["scores"].values.tolist() == [["w", 1, "z", "a"]]
    assert "own labels, for 19 uses" in found.source


@pytest.mark.parametrize(
    ("row", "cause"), [(",a,1850", "line 303: the lemma is empty"), ("w,a,1850s", "line 303: no single year")]
)
def test_odd_rows_are_counted_and_a_table_of_them_is_refused(row, cause, workspace, project):
    sound = ["w,a,1800"] * 150 + ["w,a,1900"] * 150
    (project / "dated.csv").write_text("\n".join(["lemma,sense,year", *sound, "", row, row]))
    built = job("timeline", workspace, *TABLE)
    assert "2 of 302 rows cannot be read" in built.check(workspace).notes[0]
    assert built.execute(workspace).metrics["uses"] == 300
    (project / "dated.csv").write_text("\n".join(["lemma,sense,year", *sound, "", *[row] * 300]))
    with pytest.raises(InputError, match=cause):
        job("timeline", workspace, *TABLE)


def test_spellings_of_one_cell_are_counted_together(workspace, project):
    rows = ["café,a b,1800", " cafe\u0301 ,a\xa0b,1800.0", "café,a b ,1900-01-01", "café,a b,c. 1900"]
    (project / "dated.csv").write_text("\n".join(["lemma,sense,year", *rows]), encoding="utf-8")
    shares = result("timeline", workspace, *TABLE, "periods=[1800,1900]").tables["shares"]
    assert shares[["lemma", "sense", "count"]].values.tolist() == [["café", "a b", 2]] * 2


def test_the_built_in_timelines_documents_are_the_speeches(workspace):
    documents = job("timeline", workspace, "dataset.examples=40").dataset.uses["document"]
    assert documents.nunique() > 50
    assert documents.str.fullmatch(r"\d{4}-.+").all()


def test_attestations_quote_the_first_and_the_last_use_even_outside_the_periods(workspace, project):
    rows = ["w,a,1700,old,the w rose", "w,a,1800,b,a w", "w,b,1850,c,w or w", "w,a,1900,d,last w"]
    (project / "dated.csv").write_text("\n".join(["lemma,sense,year,document,text", *rows]))
    found = result("timeline", workspace, *TABLE, "periods=[1800-1849,1850-1900]").tables["attestations"]
    assert found[["sense", "attestation", "year", "document", "checked", "text"]].values.tolist() == [
        ["a", "first", 1700, "old", 1, "the w rose"],
        ["a", "last", 1900, "d", 1, "last w"],
        ["b", "first", 1850, "c", 1, "w or w"],
        ["b", "last", 1850, "c", 1, "w or w"],
    ]


def test_a_label_between_two_periods_forbids_a_later_gain(workspace, project):
    rows = ["w,a,1800"] * 30 + ["w,b,1862"] + ["w,b,1900"] * 30
    (project / "dated.csv").write_text("\n".join(["lemma,sense,year", *rows]))
    events = result("timeline", workspace, *TABLE, "periods=[1800-1849,1900-1949]").tables["events"]
    assert events[["sense", "event"]].values.tolist() == [["a", "lost"], ["b", "rose"]]


def test_a_word_without_documents_is_named_among_words_that_have_them(workspace, project):
    rows = ["w,a,1800,", "w,b,1900,", "v,a,1800,one", "v,a,1900,two"]
    (project / "dated.csv").write_text("\n".join(["lemma,sense,year,document", *rows]))
    assert "names no documents for w, so" in result("timeline", workspace, *TABLE).cautions[0]
