import subprocess

import pandas as pd
import pytest

from senseshift import api
from senseshift.runs.config.composer import Composer
from senseshift.runs.config.keywords import as_arguments
from senseshift.runs.plan import make_plan
from tests import samples
from tests.runs.jobs import OWN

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


def test_keywords_give_the_run_that_override_strings_give():
    run = api.run("wsd", model="mfs", dataset={"name": "table", "path": "uses.tsv", "words": ["bank"]}, seed=3)
    assert (
        run.id
        == api.run("wsd", "model=mfs", "dataset=table", "dataset.path=uses.tsv", "dataset.words=[bank]", "seed=3").id
    )
    timeline = api.run("timeline", dataset={"name": "table", "path": "uses.tsv", "words": ["bank"]}, run=run)
    assert timeline.params["run"] == run.id


def test_keywords_take_a_data_frame_and_nested_dicts():
    uses = pd.read_csv("uses.tsv", sep="\t").rename(columns={"sense": "Label"})
    dataset = {"path": uses, "columns": {"sense": "Label"}}
    runs = api.sweep("wsd", model="mfs", dataset=dataset, seed=range(1, 3), tracking={"experiment": "mine"})
    assert [run.params["seed"] for run in runs] == ["1", "2"]
    assert set(api.load_runs("mine")["id"]) == {run.id for run in runs}
    assert api.check("wsd", {"dataset.columns.sense": "Label"}, model="mfs", dataset=uses)


def test_a_concordance_takes_keywords():
    dataset = {"name": "corpora", "old": "old.txt", "new": "new.txt", "targets": ["bank"]}
    assert api.concordance(dataset=dataset, sample=2)["lemma"].tolist() == ["bank"] * 4


def swept(task, keys, *overrides, config_dir=None, **keywords):
    composer = Composer(task, config_dir)
    jobs = make_plan(composer, as_arguments(composer, overrides, keywords, sweeping=True), True).jobs
    return [" ".join(job.settings.params.get(key, "-") for key in keys) for job in jobs]


def test_a_list_sweeps_unless_the_setting_takes_a_list():
    dataset = {"name": "dated", "path": ["a, b", "c"], "periods": ["1-2", "3-4"], "targets": ["null", "007"]}
    assert swept("change", ["dataset.path", "dataset.periods", "dataset.targets"], dataset=dataset) == [
        "a, b [1-2,3-4] [null,007]",
        "c [1-2,3-4] [null,007]",
    ]
    keys = ["model", "model.learning_rates"]
    model = {"name": ["mfs", "bert_frozen"], "learning_rates": [0.1, 0.2]}
    assert swept("wsd", keys, model=model) == ["mfs -", "bert_frozen [0.1,0.2]"]
    assert swept("wsd", keys[1:], model={"learning_rates": [[0.1, 0.2], [0.3]]}) == ["[0.1,0.2]", "[0.3]"]
    assert swept("timeline", ["periods"], periods=["1-2", "3-4"]) == ["[1-2,3-4]"]


def test_a_datasets_own_key_name_can_be_set():
    keys = ["dataset", "dataset.name"]
    assert swept("wsd", keys, dataset={"option": "wug", "name": ["dwug_en", "dwug_de"]}) == [
        "wug dwug_en",
        "wug dwug_de",
    ]
    assert swept("wsd", keys, "dataset=wug", dataset={"name": "dwug_en"}) == ["wug dwug_en"]
    with pytest.raises(api.InputError, match='pick with "option"'):
        api.check("wsd", dataset={"name": "dwug_en"})


def test_a_users_own_group_is_a_keyword_too():
    assert swept("change", ["site", "min_uses"], config_dir=OWN[1], site="lab") == ["lab 7"]


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"sead": 1}, "Did you mean seed?"),
        ({"model": {"learning_rate": 0.1}}, "Did you mean model.learning_rates?"),
        ({"model": [{"name": "mfs"}, {"name": "ngram"}]}, "model takes one dict"),
    ],
)
def test_a_mistaken_keyword_is_explained(keywords, message):
    with pytest.raises(api.InputError, match=message):
        api.sweep("wsd", **keywords)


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
