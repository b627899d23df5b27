import pytest

from senseshift.data.readers.wug import read_wug
from senseshift.data.types import Gold
from tests.data.saving import every_form, marked, nfd, refused, write

HEADER = "grouping\tdate\tcontext\tindexes_target_token\n"
USES = HEADER + '2\t1990\t"A café opened\t3:7\n1\t1850\tThe café" shut\t4:8\n'


@every_form
def test_quotation_marks_swallow_no_rows(tmp_path, form):
    write(tmp_path / nfd("data/café/uses.csv"), form(USES))
    stats = "lemma\tgrouping\tchange_binary\tchange_graded\tCOMPARE\ncafé\t1_2\t1\t0.5\t3\n"
    write(tmp_path / "stats/opt/stats_groupings.csv", form(stats))
    dataset = read_wug(tmp_path)
    assert [marked(period.usages) for period in dataset.periods] == [['The [café]" shut'], ['"A [café] opened']]
    assert (dataset.targets, dataset.gold) == (("café",), Gold({"café": True}, {"café": 0.5}))


def test_higher_compare_is_less_change(tmp_path):
    write(tmp_path / "data/café/uses.tsv", USES)
    write(tmp_path / "stats/stats_groupings.tsv", "lemma\tCOMPARE\ncafé\t3.5\n")
    assert read_wug(tmp_path).gold == Gold({}, {"café": -3.5})


def test_named_groupings_are_ordered_by_date_and_pick_their_gold(tmp_path):
    write(tmp_path / "data/a/uses.tsv", HEADER + "new\t2000\ta\t0:1\nold\t1800\ta\t0:1\nmid\t1900\ta\t0:1\n")
    write(tmp_path / "stats/stats_groupings.tsv", "lemma\tgrouping\tchange_graded\na\told_mid\t0.1\na\tnew_old\t0.9\n")
    whole = read_wug(tmp_path)
    assert ([period.name for period in whole.periods], whole.gold) == (["old", "mid", "new"], Gold())
    assert read_wug(tmp_path, periods=["old", "new"]).gold.graded == {"a": 0.9}
    with refused("mid, new, old"):
        read_wug(tmp_path, periods=["old", "late"])


@pytest.mark.parametrize(("offsets", "message"), [("4:80", "mark no word"), ("4-8", "start:end")])
def test_faulty_offsets(tmp_path, offsets, message):
    write(tmp_path / "data/café/uses.csv", USES.replace("4:8", offsets))
    with refused("uses.csv, line 3", message):
        read_wug(tmp_path)


def test_a_use_that_marks_no_word_is_left_out_with_a_note(tmp_path):
    rows = "".join(f"{group}\ta boat\t{span}\n" for group, span in ((1, "2:6"), (2, "2:2"), (2, "2:6")))
    write(tmp_path / "data/boat/uses.csv", f"grouping\tcontext\tindexes_target_token\n{rows}")
    dataset = read_wug(tmp_path)
    assert [len(period.usages) for period in dataset.periods] == [1, 1]
    assert "mark no word" in dataset.notes[0]
