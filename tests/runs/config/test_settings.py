"""From what was typed to the jobs that it means."""

import shlex
import shutil
import sys
import types
from pathlib import Path

import pytest
import yaml

from senseshift.runs.config.composer import Composer
from senseshift.runs.plan import make_plan
from tests.jobs import job as built
from tests.runs.jobs import FREQUENCY, MFS, OWN, SGNS, entries, jobs, metrics_in, sweeps
from tests.samples import CHANGE


def planned(task, *arguments, multirun=False):
    return make_plan(Composer(task), arguments, multirun).jobs


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ([*SGNS, "+model.dmi=1"], "Did you mean model.dim?"),
        (["change", "dataset.periods=[1790-1791]"], "needs two periods"),
        ([*SGNS, "dim=1"], "Did you mean model.dim?"),
        ([*SGNS, "tracking.url=x"], "Did you mean tracking.uri?"),
        ([*SGNS, "model=sgsn"], "Did you mean sgns?"),
        ([*SGNS, "model.dim=eight"], "model.dim=eight is not valid"),
        ([*SGNS, "model.dim=true"], "model.dim=true is not valid"),
        ([*SGNS, "threshold.k=nan"], "threshold.k=nan is not valid"),
        ([*SGNS, "seed=-1"], "seed=-1 is not valid"),
        ([*SGNS, "force=maybe"], "force=maybe is not valid"),
        ([*SGNS, "model.dim=8,12"], "Add -m"),
        ([*SGNS, "hydra/launcher=joblib"], "Add -m"),
        ([*SGNS, "model.dim"], "Write key=value"),
        ([*SGNS, "dataset.old="], "empty value"),
        ([*SGNS, "dataset.old=absent.txt"], "absent.txt"),
        ([*SGNS, "dataset.old=${nowhere}"], "Cannot resolve dataset.old"),
        ([*SGNS, "seed=${nowhere}", "--cfg", "job", "--resolve"], "'nowhere' not found"),
        ([*SGNS, "~model.window"], "missing a required argument: 'window'"),
        ([*SGNS, "threshold=fixed"], "needs threshold.value"),
        ([*SGNS, "trainer.precision=32"], "does not use trainer.precision"),
        ([*SGNS, "--dry-run"], "--dry-run is not supported"),
        ([*SGNS, "--config-dir", "absent"], "is not a folder"),
        ([*SGNS, "threshold._target_=absent.rule"], "Cannot import the _target_ absent.rule"),
        ([*SGNS, "-m", "force=true,false"], "cannot be swept"),
        ([*SGNS, "-m", "threshold=median,mean", "threshold.k=1,2"], "threshold=median,mean does not use threshold.k"),
        ([*FREQUENCY, "model.dim=8"], "model=frequency does not use model.dim"),
        ([*FREQUENCY, "-m", "measure=cosine,euclidean"], "model=frequency does not use measure"),
        ([*MFS, "dataset.columns.sens=label"], "sens"),
        (["wsd", "trainer.max_steps=3"], "Set model.epochs."),
        (["wsd", "+trainer.strategy=ddp"], "runs on one device"),
        (["wsd", "trainer.num_nodes=2"], "runs on one device"),
        (["wsd", "trainer.logger=true"], "its own MLflow run"),
        (["wsd", "model.lr=0.1"], "Did you mean model.learning_rates?"),
        (["wsd", "model.learning_rate=0.1"], "Did you mean model.learning_rates?"),
        (["wsd", "model=gloss", "model.learning_rates=[0.1]"], "Did you mean model.learning_rate?"),
        ([*SGNS, "learning_rates=[0.2]"], "Did you mean model.learning_rate?"),
        (["wsd", "trainer.batch_size=4"], "Did you mean model.batch_size?"),
        (["wsd", "trainer.gradient_clip=1"], "Did you mean trainer.gradient_clip_val?"),
        (["wsd", "trainer.accumulate_grad_batches=0"], "accumulate_grad_batches=0 is not valid"),
        (["wsd", "model=hybrid", "trainer.gradient_clip_val=1"], "model=hybrid does not use trainer.gradient_clip_val"),
        (["wsd", "callbacks.early_stopping.patience=1"], "callbacks=none does not use"),
        (
            ["wsd", "callbacks=early_stopping", "callbacks.patience=1"],
            "Did you mean callbacks.early_stopping.patience?",
        ),
        ([*MFS, "callbacks=early_stopping"], "model=mfs does not use callbacks"),
        ([*MFS, "-m", "model=glob(gpt*)"], "gives no value. Choose from bert_frozen"),
        ([*MFS, "-m", "seed=glob(*)"], "seed is no group"),
        ([*SGNS, "-m", "model.sample=interval(0,1)"], "Add hydra/sweeper=optuna"),
        ([*SGNS, "+hydra.callbacks.x._target_=absent.Callback"], "Cannot import the _target_ absent.Callback"),
        ([*SGNS, "--cfg", "job", "model.dmi=1"], "Did you mean model.dim?"),
        ([*SGNS, "--cfg", "job", "model.dim=eight"], "model.dim=eight is not valid"),
        ([*SGNS, "--cfg", "job", "min_uses=-1"], "min_uses=-1 is not valid"),
        ([*SGNS, "--cfg", "job", "model.dim=8,12"], "Add -m"),
        ([*FREQUENCY, "--cfg", "job", "measure=cosine"], "does not use measure"),
        (["chnage"], "Did you mean change?"),
    ],
    ids=lambda value: value[-1] if isinstance(value, list) else "",
)
def test_a_mistake_gets_two_lines_at_most_before_any_training(senseshift, command, message):
    ended = senseshift(*command)
    assert (ended.code, ended.out) == (1, "")
    assert message in ended.err
    assert len(ended.err.splitlines()) <= 2
    assert entries("embeddings") == []
    assert jobs() == sweeps() == []


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        (["dataset.targets=[absent]", "dataset.gold_binary=null"], "None of the targets"),
        (["threshold=stopword_bins", "threshold.stop_list=nope.txt"], "nope.txt does not exist"),
        (["model.min_count=5000", "dataset.gold_binary=null"], "share no word"),
        (["model=ppmi_svd"], "exceeds the 38 words"),
        (["threshold=gamma", "dataset.targets=[mouse]"], "two different positive scores"),
        (["threshold=gamma", "adjust=frequency", "dataset.gold_binary=null"], "no negative one"),
        (["threshold.population=frequent", "min_uses=5000"], "has no scored word"),
        (["alignment.anchors=20"], "cannot fix a rotation"),
        (["control=planted"], "Planting 100 words"),
        (["adjust=frequency", "model.min_count=130", "dataset.gold_binary=null"], "at least 20 scored words"),
        (
            ["threshold=calibrated", "threshold.shuffles=1", "model.min_count=130", "dataset.gold_binary=null"],
            "at least 20 scored words",
        ),
    ],
    ids=lambda value: " ".join(value) if isinstance(value, list) else "",
)
def test_what_would_fail_after_training_fails_the_checks(settings, message, project, workspace):
    assert message in built("change", workspace, *CHANGE, *settings).check(workspace).fault


@pytest.mark.parametrize("dry_run", ["true", "false"])
@pytest.mark.parametrize(
    "command",
    [
        [*SGNS, "model.min_count=5000"],
        ["timeline", "dataset=table", "dataset.path=uses.tsv", "dataset.columns.sense=null"],
        [*MFS, "model=word2vec_svm", "model.min_count=5000"],
        [*SGNS, "-m", "model.dim=8,0"],
        [*SGNS, "-m", "model.dim=8,abc"],
        [*SGNS, "-m", "threshold=gamma", "threshold.quantile=0.5,75"],
        [*SGNS, "-m", "dataset.old=old.txt,odl.txt"],
    ],
    ids=lambda command: command[-1],
)
def test_a_dry_run_and_a_real_one_both_stop_before_any_run_is_made(senseshift, command, dry_run):
    ended = senseshift(*command, f"dry_run={dry_run}")
    assert ended.code == 1
    assert "Error" in ended.err
    assert "Repeat the command" not in ended.err
    assert jobs() == sweeps() == entries("embeddings") == []


@pytest.mark.parametrize(
    ("typed", "value"),
    [
        ("words=[心,人]", ["心", "人"]),
        ("words=[café, l'unità,a#b]", ["café", "l'unità", "a#b"]),
        ("words=[null,nan,true,1.2410,007]", ["null", "nan", "true", "1.2410", "007"]),
        ("words=['a,b',c]", ["a,b", "c"]),
        ("words=null", None),
        ("path=1.2410", "1.2410"),
        ("path=~/corpora/l'unità (1948).txt", "~/corpora/l'unità (1948).txt"),
        ("path=C:\\corpora\\a=b.tsv", "C:\\corpora\\a=b.tsv"),
        ("path='a,b.tsv'", "a,b.tsv"),
    ],
)
def test_values_stay_as_typed_also_in_the_command_that_repeats_them(typed, value):
    [job] = planned("wsd", "dataset=table", f"dataset.{typed}")
    assert job.settings.values["dataset"][typed.partition("=")[0]] == value
    assert planned("wsd", *shlex.split(job.command)[2:])[0].settings.key == job.settings.key


def test_awkward_paths_and_a_target_called_null_reach_the_scores(senseshift, project, monkeypatch):
    monkeypatch.setenv("HOME", str(project))
    Path("l'unità (1948).txt").write_text(Path("old.txt").read_text().replace("bank", "null"))
    Path("2020").write_text(Path("new.txt").read_text().replace("bank", "null"))
    data = ("dataset=corpora", "dataset.old=~/l'unità (1948).txt", "dataset.new=2020", "dataset.targets=[null]")
    ended = senseshift("change", *data, "-m", "model=frequency", "hydra.sweep.dir=~/l'à (1)")
    assert ended.code == 0, ended.err
    assert metrics_in("l'à (1)/0")["coverage"] == 1
    assert "\nnull\t" in Path("l'à (1)/0/scores.tsv").read_text()


def test_sweeps_over_ranges_lists_and_equal_options():
    assert [job.settings.seed for job in planned("wsd", "seed=range(1,4)", multirun=True)] == [1, 2, 3]
    lists = planned("wsd", "model.learning_rates=[0.1,0.2],[0.3]", multirun=True)
    assert [job.settings.values["model"]["learning_rates"] for job in lists] == [[0.1, 0.2], [0.3]]
    assert len(planned("change", "model=sgns,sgns_500", "model.dim=500", multirun=True)) == 1


def test_glob_sweeps_over_the_options_that_match():
    found = planned("wsd", "model=glob(bert_*,exclude=*joint)", multirun=True)
    assert [job.settings.choices["model"] for job in found] == ["bert_frozen", "bert_multitask", "bert_simple"]


def test_a_model_drops_the_trainers_arguments_and_callbacks_that_it_cannot_honour():
    grid = ("model=bert_simple,hybrid", "+trainer.gradient_clip_val=1,2", "callbacks=early_stopping")
    found = [job.settings.params for job in planned("wsd", *grid, multirun=True)]
    assert [one.get("trainer.gradient_clip_val") for one in found] == ["1", "2", None]
    assert [one.get("callbacks.early_stopping.patience") for one in found] == ["3", "3", None]


def test_a_model_brings_its_own_measure_unless_one_is_typed():
    found = planned("change", "model=contextual,sgns,frequency", multirun=True)
    assert [job.settings.params.get("measure") for job in found] == ["apd", "cosine", None]
    assert planned("change", "measure=prt", "model=contextual")[0].settings.params["measure"] == "prt"


def test_the_first_papers_preset_gives_its_four_submissions():
    found = [job.settings.params for job in planned("change", "experiment=diacr_ita", multirun=True)]
    assert [(one["model.dim"], one["threshold"]) for one in found] == [
        (dim, rule) for dim in ("300", "500") for rule in ("mean_std", "median")
    ]
    paper = {"model.window": "10", "model.negative": "5", "alignment": "procrustes", "measure": "cosine"}
    assert all(one.items() >= paper.items() for one in found)
    assert [job.settings.params for job in planned("change", "experiment=diacr_ita")] == found[:1]
    assert len(planned("change", "experiment=diacr_ita", "model.dim=100", multirun=True)) == 2


@pytest.mark.parametrize(
    ("preset", "words", "protocol", "epochs", "rates"),
    [
        ("chj_wlsp_2019", 58, {"test_share": 0.2, "trials": 3}, 20, [5e-5]),
        ("chj_wlsp_2019_cv", 58, {"folds": 5, "dev": True}, 30, [1e-5, 1e-4, 1e-3]),
        ("chj_wlsp_2022", 33, {"folds": 5, "dev": True}, 30, [1e-5, 1e-4, 1e-3]),
    ],
)
def test_the_second_papers_presets(preset, words, protocol, epochs, rates):
    found = planned("wsd", f"experiment={preset}", multirun=True)
    assert [job.settings.choices["model"] for job in found] == ["bert_simple", "bert_multitask"]
    for values in (job.settings.values for job in found):
        assert len(set(values["dataset"]["words"])) == len(values["dataset"]["words"]) == words
        assert values["protocol"].items() >= protocol.items()
        assert values["model"].items() >= {"epochs": epochs, "learning_rates": rates, "optimizer": "sgd"}.items()


def test_typed_settings_beat_a_presets_and_each_preset_keeps_its_grid():
    [job] = planned("wsd", "model=ngram", "experiment=chj_wlsp_2022", multirun=True)
    assert job.settings.values["model"] == planned("wsd", "model=ngram")[0].settings.values["model"]
    assert planned("wsd", "model.epochs=2", "experiment=chj_wlsp_2022")[0].settings.params["model.epochs"] == "2"
    both = planned("wsd", "experiment=wsd_best,chj_wlsp_2019", multirun=True)
    assert [job.settings.choices["model"] for job in both] == ["hybrid", "bert_simple", "bert_multitask"]


def test_a_users_folder_adds_targets_and_groups_and_beats_a_built_in_name(senseshift):
    command = (*FREQUENCY, *OWN, "model=watched", "threshold=median", "+site=lab")
    assert senseshift(*command, "hydra.run.dir=out").code == 0
    assert metrics_in("out")["threshold"] == 0.125
    assert jobs()[0].data.params.items() >= {"model._target_": "traps.Watched", "site": "lab", "min_uses": "7"}.items()
    assert "Reused" in senseshift(*shlex.split(Path("out/command.txt").read_text())[1:]).err


def test_a_mistyped_key_in_a_users_file_is_refused(senseshift):
    Path("conf/model").mkdir(parents=True)
    Path("conf/model/mine.yaml").write_text("defaults: [sgns, _self_]\nwindwo: 2\n")
    ended = senseshift(*SGNS, "--config-dir", "conf", "model=mine")
    assert ended.code == 1
    assert "Did you mean model.window?" in ended.err


def test_another_models_name_for_the_learning_rate_is_refused_in_a_users_file(senseshift):
    Path("conf/model").mkdir(parents=True)
    Path("conf/model/mine.yaml").write_text("defaults: [bert_frozen, _self_]\nlearning_rate: 0.1\n")
    assert "Did you mean model.learning_rates?" in senseshift("wsd", "--config-dir", "conf", "model=mine").err


def test_a_users_edited_code_is_run_anew(forked):
    Path("rule.py").write_text("from limit import VALUE\ndef rule(scores, **settings): return VALUE\n")
    for value in (0.5, 0.25):
        Path("limit.py").write_text(f"VALUE = {value}\n")
        shutil.rmtree("__pycache__", ignore_errors=True)
        forked(*FREQUENCY, "threshold._target_=rule.rule")
    assert [run.data.metrics["threshold"] for run in jobs()] == [0.5, 0.25]


def test_code_that_cannot_be_fingerprinted_is_refused(senseshift, monkeypatch):
    def error(module):
        return senseshift(*FREQUENCY, f"threshold._target_={module}.rule", "dry_run=true").err

    source = "def rule(scores, **settings): return 0.5\n"
    monkeypatch.setattr(sys, "path", list(sys.path))
    monkeypatch.setitem(sys.modules, "notebook_cell", types.ModuleType("notebook_cell"))
    exec(source, vars(sys.modules["notebook_cell"]))
    assert "Move it to a .py file" in error("notebook_cell")

    Path("edited_later.py").write_text(source)
    Path("exits_at_once.py").write_text("raise SystemExit(0)\n")
    assert "Error" not in error("edited_later")
    Path("edited_later.py").write_text(source.replace("0.5", "0.25"))
    assert "Restart Python" in error("edited_later")
    assert "Cannot import" in error("exits_at_once")


def test_cfg_shows_the_composed_config_and_runs_nothing(senseshift):
    config = yaml.safe_load(senseshift(*MFS, "dataset.words=[心]", "--cfg", "job").out)
    assert (config["dataset"]["words"], config["protocol"]["folds"]) == (["心"], 3)
    assert jobs() == []


def test_a_dry_run_trains_and_records_nothing(senseshift):
    ended = senseshift(*SGNS, "-m", "dataset.old=absent.txt,old.txt", "dry_run=true")
    assert (ended.code, ended.out.count("Nothing was trained")) == (1, 1)
    assert "Error in dataset.old=absent.txt" in ended.err
    assert senseshift(*MFS, "model=ngram", "dry_run=true").code == 0
    assert jobs() == sweeps() == entries("embeddings") == entries("fits") == []
    assert not Path("outputs").exists()
    assert not Path("multirun").exists()
