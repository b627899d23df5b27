import subprocess

import pytest

from senseshift import api
from tests import samples

pytestmark = pytest.mark.usefixtures("project")


def test_a_sweep_loads_as_data_frames():
    runs = api.sweep("change", *samples.CHANGE, "model=collocation", "threshold=mean,median")
    frame = api.load_runs("change").set_index("threshold")
    assert frame.loc["median", ["id", "accuracy", "threshold_value"]].tolist() == [
        runs[1].id,
        5 / 6,
        runs[1].metrics["threshold"],
    ]
    scores = api.load_table(runs[1].name, "scores")
    assert scores.equals(runs[1].table("scores"))
    assert (scores["changed"] == (scores["score"] >= runs[1].metrics["threshold"])).all()


def test_values_in_a_dict_are_taken_as_they_are(project):
    path = project / "a, b's [1].txt"
    path.write_text("null 1.10 nan true\n" * 9)
    settings = {
        "dataset.old": path,
        "dataset.new": path,
        "dataset.targets": ["null", "1.10", "NaN"],
        "dataset.lowercase": False,
        "model": "frequency",
    }
    scores = api.run("change", "dataset=corpora", settings).table("scores")
    assert set(scores["word"][scores["is_target"] == 1]) == {"null", "1.10", "NaN"}


def test_check_trains_nothing_and_errors_are_raised(stored_runs):
    assert api.check("change", *samples.CHANGE)["Periods"]["tokens"].tolist() == [4800, 4800]
    assert stored_runs() == []
    with pytest.raises(api.InputError, match=r"absent\.tsv does not exist"):
        api.run("wsd", "dataset=table", "dataset.path=absent.tsv", "model=mfs")


@pytest.mark.parametrize(
    ("line", "offered"),
    [
        ("senseshift ti", {"timeline "}),
        ("senseshift wsd model=bert_m", {"bert_multitask "}),
        (
            "senseshift change -m thr",
            {
                "threshold=",
                *(
                    f"threshold.{k}="
                    for k in ["k", "value", "population", "quantile", "words", "bins", "stop_list", "shuffles"]
                ),
                "threshold.false_discovery_rate=",
            },
        ),
        ("senseshift predict out", {"output="}),
    ],
)
def test_shell_completion(line, offered, senseshift):
    words = line.split()
    script = f"COMP_LINE='{line}' COMP_POINT={len(line)} COMP_CWORD={len(words) - 1}; COMP_WORDS=({line}); _senseshift"
    command = f"{senseshift('completion').out}\n{script}; printf '%s\\n' \"${{COMPREPLY[@]}}\""
    assert set(subprocess.check_output(["bash", "-c", command], text=True).splitlines()) == offered
