"""No command removes or replaces an input, or a file that somebody wrote or changed."""

import json
import os
import shutil
from pathlib import Path

import openpyxl
import pandas as pd
import pytest

from senseshift import api
from senseshift.output_files import Inputs
from senseshift.runs.job_folder import JobFolder
from senseshift.wsd.pipeline import WsdJob
from tests import documented_files
from tests.runs.jobs import FREQUENCY, MFS


def contents(folder):
    return {file: file.read_bytes() for file in Path(folder).rglob("*") if file.is_file()}


def kept(folder):
    """The text of each file that was put aside, by its path below the folder."""
    files = Path(folder).rglob("*.old[0-9]*")
    return {file.relative_to(folder).as_posix(): file.read_text(errors="replace") for file in files}


def as_released(folder):
    """The last release recorded no digests."""
    Path(folder, ".hydra/written.json").unlink()


@pytest.fixture
def induce(senseshift, tiny_bert):
    command = ("induce", "dataset=table", "dataset.path=uses.tsv", f"model.encoder={tiny_bert}", "hydra.run.dir=found")
    return lambda *more: senseshift(*command, *more)


def test_a_corrected_workbook_outlives_a_repeat_with_other_settings(induce):
    induce()
    book = openpyxl.load_workbook("found/senses.xlsx")
    book.active["C2"] = "my correction"
    book.save("found/senses.xlsx")
    ended = induce("clustering.cut=0.45")
    assert ended.code == 0
    assert "senses.xlsx is kept as senses.old1.xlsx" in ended.err
    assert list(kept("found")) == ["senses.old1.xlsx"]
    assert openpyxl.load_workbook("found/senses.old1.xlsx").active["C2"].value == "my correction"
    assert openpyxl.load_workbook("found/senses.xlsx").active["C2"].value != "my correction"


@pytest.mark.parametrize("repeat", ["seed=1", "seed=2", "dataset.path=absent.tsv", "interrupted"])
def test_edits_are_kept_however_the_next_job_ends(senseshift, monkeypatch, repeat):
    def interrupt(*arguments):
        raise KeyboardInterrupt

    senseshift(*MFS, "hydra.run.dir=out")
    for name in ("words.tsv", "run.json", ".hydra/config.yaml"):
        Path("out", name).write_text(f"my {name}")
    Path("out/words.old1.tsv").write_text("older")
    if repeat == "interrupted":
        monkeypatch.setattr(WsdJob, "execute", interrupt)
        repeat = "seed=2"
    ended = senseshift(*MFS, repeat, "hydra.run.dir=out")
    assert Path("out/metrics.json").exists() == (ended.code == 0)
    assert kept("out") == {
        "words.old1.tsv": "older",
        "words.old2.tsv": "my words.tsv",
        "run.old1.json": "my run.json",
        ".hydra/config.old1.yaml": "my .hydra/config.yaml",
    }


def test_an_annotated_traceback_is_kept_and_a_plain_one_is_not(senseshift):
    for _ in range(2):
        senseshift(*MFS, "dataset.path=absent.tsv", "hydra.run.dir=out")
    annotated = Path("out/error.txt").read_text() + "my note"
    Path("out/error.txt").write_text(annotated)
    assert senseshift(*MFS, "hydra.run.dir=out").code == 0
    assert kept("out") == {"error.old1.txt": annotated}


def test_hydras_records_are_written_unless_they_are_turned_off(senseshift):
    senseshift(*MFS, "seed=5", "hydra.run.dir=out")
    assert "seed: 5" in Path("out/.hydra/config.yaml").read_text()
    assert "seed=5" in Path("out/.hydra/overrides.yaml").read_text()
    assert Path("out/.hydra/hydra.yaml").read_text().startswith("hydra:")
    senseshift(*MFS, "hydra.output_subdir=null", "hydra.run.dir=bare")
    assert list(Path("bare/.hydra").glob("*.yaml")) == []


def test_a_file_saved_while_the_job_runs_is_kept(senseshift, monkeypatch):
    execute = WsdJob.execute

    def save_and_execute(job, workspace):
        Path("out/words.tsv").write_text("saved from a spreadsheet that was still open")
        return execute(job, workspace)

    senseshift(*MFS, "hydra.run.dir=out")
    monkeypatch.setattr(WsdJob, "execute", save_and_execute)
    assert senseshift(*MFS, "seed=2", "hydra.run.dir=out").code == 0
    assert kept("out") == {"words.old1.tsv": "saved from a spreadsheet that was still open"}


def test_a_job_that_waited_for_its_twin_clears_what_that_wrote(senseshift):
    waiting = JobFolder(Path("out"), {})
    senseshift(*MFS, "hydra.run.dir=out")
    waiting.claim(Inputs())
    assert list(contents("out")) == [Path("out/.hydra/written.json")]


def test_a_folder_without_digests_loses_nothing_and_is_put_aside_only_once(senseshift):
    senseshift(*MFS, "hydra.run.dir=out")
    as_released("out")
    Path("out/words.tsv").write_text("edited")
    before = contents("out")
    assert senseshift(*MFS, "seed=2", "hydra.run.dir=out").code == 0
    assert set(before.values()) <= set(contents("out").values())
    once = kept("out")
    assert once["words.old1.tsv"] == "edited"
    assert senseshift(*MFS, "seed=3", "hydra.run.dir=out").code == 0
    assert kept("out") == once


@pytest.mark.parametrize("is_released", [False, True])
def test_a_job_that_reads_a_result_in_its_own_folder_changes_nothing(senseshift, induce, project, is_released):
    induce()
    if is_released:
        as_released("found")
    Path("link.xlsx").symlink_to("found/senses.xlsx")
    Path("linked").symlink_to("found")
    Path("links").mkdir()
    Path("links/1900.txt").symlink_to("../found/checks.txt")
    before = contents("found")
    timeline = ("timeline", "dataset=table")
    dated = ("change", "model=frequency", "dataset=dated", "dataset.periods=[1800-1899,1900-1999]")
    for command in [
        (*timeline, "dataset.path=found/senses.xlsx"),
        (*timeline, "dataset.path=link.xlsx"),
        (*timeline, "dataset.path=linked/../found/senses.xlsx"),
        (*timeline, f"dataset.path={project}/linked/senses.tsv"),
        (*timeline, "dataset.path=found/senses.tsv", "dataset.columns.text=misspelt"),
        (*MFS, "dataset.test=found/senses.tsv"),
        (*FREQUENCY, "dataset.old=found"),
        (*FREQUENCY, "dataset.old=f*/ch*.txt"),
        (*FREQUENCY, "dataset.old=links"),
        (*FREQUENCY, "dataset.targets=found/scores.tsv"),
        (*FREQUENCY, "dataset.gold_graded=found/scores.tsv"),
        (*dated, "dataset.path=links", "dataset.metadata=found/shares.tsv"),
    ]:
        ended = senseshift(*command, "hydra.run.dir=found")
        assert (ended.code, "Nothing was changed" in ended.err) == (1, True), (command, ended.err)
        assert contents("found") == before
    with pytest.raises(api.InputError, match="Nothing was changed"):
        api.run(*timeline, "dataset.path=found/senses.xlsx", "hydra.run.dir=found")
    assert senseshift(*timeline, "dataset.path=found/senses.xlsx", "hydra.run.dir=found/plotted").code == 0
    assert contents("found").items() >= before.items()


@pytest.mark.parametrize("name", ["words.tsv", "error.txt"])
def test_an_input_with_the_name_of_a_result_stays(senseshift, name):
    Path("out").mkdir()
    shutil.copy("uses.tsv", f"out/{name}")
    failing = ["dataset.words=[absent]"] if name == "error.txt" else []
    assert senseshift(*MFS, f"dataset.path=out/{name}", *failing, "hydra.run.dir=out").code == 1
    assert Path("out", name).read_bytes() == Path("uses.tsv").read_bytes()


def test_a_folder_that_only_looks_like_an_input_is_used_again(senseshift, project):
    documented_files.write_all(project)
    for command in [
        (*FREQUENCY, "dataset.format=raw", "hydra.run.dir=raw"),
        ("timeline", "dataset=wug", "dataset.path=dwug_en", "hydra.run.dir=dwug_en/results"),
        (*MFS, "hydra.run.dir=."),
    ]:
        assert [senseshift(*command, f"seed={seed}").code for seed in (1, 2)] == [0, 0]
    assert kept(".") == {}


def test_a_repeated_sweep_keeps_edits_and_nothing_else(senseshift):
    command = (*MFS, "-m", "hydra.sweep.dir=swept")
    senseshift(*command, "seed=1,2")
    senseshift(*command, "seed=2,1")
    assert kept("swept") == {}
    for name in ("multirun.yaml", "1/words.tsv"):
        Path("swept", name).write_text("mine")
    assert senseshift(*command, "seed=1,2").code == 0
    assert kept("swept") == {"multirun.old1.yaml": "mine", "1/words.old1.tsv": "mine"}


def test_a_repeated_search_keeps_an_edited_summary(senseshift):
    table = pd.read_csv("uses.tsv", sep="\t")
    table.assign(split=["train", "dev", "test"] * 30).to_csv("split.tsv", sep="\t", index=False)
    search = ("-m", "hydra/sweeper=optuna", "hydra.sweeper.n_trials=1", "model.c=interval(1,2)", "hydra.sweep.dir=best")
    command = ("wsd", "model=ngram", "dataset=table", "dataset.path=split.tsv", "protocol=given_split", *search)
    assert [senseshift(*command).code for _ in range(2)] == [0, 0]
    Path("best/optimization_results.yaml").write_text("mine")
    senseshift(*command)
    assert kept("best") == {"optimization_results.old1.yaml": "mine"}


def test_no_job_of_a_sweep_clears_away_the_input_of_another(senseshift):
    senseshift(*MFS, "-m", "hydra.sweep.dir=swept")
    shutil.copy("uses.tsv", "swept/0/words.tsv")
    before = contents("swept/0")
    ended = senseshift(*MFS, "-m", "dataset.path=uses.tsv,swept/0/words.tsv", "hydra.sweep.dir=swept")
    assert ended.code == 1
    assert contents("swept/0") == before
    assert Path("swept/1/metrics.json").exists()


def test_a_report_and_a_job_share_a_folder(senseshift):
    senseshift(*MFS, "-m", "seed=1,2")
    for _ in range(2):
        senseshift(*MFS, "hydra.run.dir=out")
        senseshift("report", "output=out")
    senseshift(*MFS, "hydra.run.dir=out")
    assert (kept("out"), Path("out/table.md").exists()) == ({}, True)


def test_predict_and_concordance_write_over_no_input_and_no_special_file(senseshift):
    senseshift(*MFS, "save_model=true", "tracking.name=mine")
    Path("books").mkdir()
    Path("books/a.txt").write_text("The bank of the river.")
    Path("dates.tsv").write_text("file\tdate\na.txt\t1850\n")
    Path("targets.tsv").write_text("bank\n")
    Path("link.tsv").symlink_to("dates.tsv")
    os.mkfifo("pipe.tsv")
    predict = ("predict", "run=mine", "input=books", "metadata=dates.tsv", "force=true")
    dataset = ("dataset=dated", "dataset.path=books", "dataset.metadata=dates.tsv", "dataset.targets=targets.tsv")
    before = contents(".")
    for command, outputs in [(predict, ["books/a.txt"]), (("concordance", *dataset), ["targets.tsv"])]:
        for output in (*outputs, "dates.tsv", "link.tsv"):
            assert "would be read as input" in senseshift(*command, f"output={output}").err
        assert "not an ordinary file" in senseshift(*command, "output=pipe.tsv").err
    assert contents(".").items() >= before.items()
    assert Path("pipe.tsv").is_fifo()


def test_export_takes_no_folder_that_holds_anything(senseshift):
    Path("encoder").mkdir()
    Path("encoder/README.md").write_text("mine")
    assert "Name a new folder" in senseshift("export", "run=any", "output=encoder").err
    assert Path("encoder/README.md").read_text() == "mine"


def test_an_edited_file_of_a_data_frame_is_kept(project):
    frame = pd.read_csv("uses.tsv", sep="\t")
    api.check("wsd", "model=mfs", frame)
    [file] = Path("outputs/frames").iterdir()
    file.write_text("edited")
    api.check("wsd", "model=mfs", frame)
    assert list(kept("outputs").values()) == ["edited"]


def test_clearing_a_cache_among_the_users_files_spares_those(senseshift):
    senseshift(*FREQUENCY, "dry_run=true", "cache_dir=.")
    ours = list(Path().glob("*/*/manifest.json"))
    assert ours
    theirs = Path("scans", "0" * 32, "manifest.json")
    theirs.parent.mkdir(parents=True)
    theirs.write_text(json.dumps({"label": "A page"}))
    assert f"Removed {len(ours)} entries" in senseshift("cache", "clear=all", "cache_dir=.").err
    assert theirs.exists()
