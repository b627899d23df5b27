"""Repeating a command continues it, and never serves an old answer to a new question."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from senseshift import api
from senseshift.runs.config import settings
from senseshift.runs.tracking.tags import DATA
from senseshift.wsd.models.counting import MostFrequentSense
from senseshift.wsd.pipeline import WsdJob
from tests import samples
from tests.runs.jobs import FREQUENCY, MFS, SGNS, entries, jobs, metrics_in, statuses, store


def test_a_finished_job_is_reused_until_forced(senseshift):
    first, second = senseshift(*MFS, "hydra.run.dir=first"), senseshift(*MFS, "hydra.run.dir=second")
    assert ("Reused" in first.err, "Reused" in second.err, len(jobs())) == (False, True, 1)
    assert second.out == first.out
    assert Path("second/predictions.tsv").read_bytes() == Path("first/predictions.tsv").read_bytes()
    assert "Reused" not in senseshift(*MFS, "force=true").err
    assert statuses(jobs()) == ["FINISHED", "FINISHED"]


@pytest.mark.parametrize("loss", ["run", "file", "code"])
def test_a_job_runs_again_when_its_run_a_file_or_its_code_is_gone(senseshift, monkeypatch, loss):
    senseshift(*MFS)
    [old] = jobs()
    if loss == "run":
        store().client.delete_run(old.info.run_id)
    elif loss == "file":
        Path("mlartifacts", old.info.run_id, "artifacts", "predictions.tsv").unlink()
    else:
        monkeypatch.setattr(settings, "_package_digest", lambda: "upgraded")
    assert senseshift(*MFS).code == 0
    assert jobs()[-1].info.run_id != old.info.run_id


@pytest.mark.parametrize("loss", ["folder", "weights", "record"])
def test_a_job_whose_model_is_lost_saves_it_again(senseshift, loss):
    command, predict = (*MFS, "save_model=true", "tracking.name=m"), ("predict", "run=m", "text=the river bank")
    senseshift(*command)
    if loss == "folder":
        shutil.rmtree("mlartifacts/models")
    elif loss == "weights":
        next(Path("mlartifacts/models").rglob("counts.json")).unlink()
    else:
        store().client.delete_logged_model(next(Path("mlartifacts/models").iterdir()).name)
    assert "Repeat its command to save it again" in senseshift(*predict).err
    assert "Reused" not in senseshift(*command).err
    assert senseshift(*predict).code == 0


def test_a_name_means_the_model_of_the_last_command_that_had_it(senseshift, monkeypatch):
    def train(table, name):
        senseshift(*MFS, f"dataset.path={table}", "save_model=true", f"tracking.name={name}")

    def is_upper(name):
        return api.predict(name, "a bank")["sense"][0].isupper()

    Path("upper.tsv").write_text(
        Path("uses.tsv").read_text().replace("\triver", "\tRIVER").replace("\tmoney", "\tMONEY")
    )
    for table in ("uses.tsv", "upper.tsv", "uses.tsv"):
        train(table, "mine")
    assert not is_upper("mine")
    train("uses.tsv", "other")
    assert not is_upper("other")
    assert not is_upper("mine")
    like_an_id = jobs()[0].info.run_id[:6]
    train("upper.tsv", like_an_id)
    assert is_upper(like_an_id)
    assert len(jobs()) == 2

    monkeypatch.setattr(MostFrequentSense, "predict", lambda *arguments: 1 / 0)
    senseshift(*MFS, "seed=2", "save_model=true", "tracking.name=mine")
    with pytest.raises(api.InputError, match="is FAILED"):
        is_upper("mine")


def test_edited_gold_is_judged_anew_and_an_edited_corpus_is_trained_anew(senseshift):
    senseshift(*SGNS, "hydra.run.dir=first")
    Path("gold.txt").write_text(Path("gold.txt").read_text().translate(str.maketrans("01", "10")))
    assert "Training" not in senseshift(*SGNS, "hydra.run.dir=flipped").err
    assert metrics_in("flipped")["accuracy"] == pytest.approx(1 - metrics_in("first")["accuracy"])

    Path("new.txt").write_text(Path("new.txt").read_text().replace("bank", "goat"))  # of the same size
    ended = senseshift(*SGNS, "hydra.run.dir=edited")
    assert [line.split()[-1] for line in ended.err.splitlines() if line.startswith("Training")] == ["new"]
    assert metrics_in("edited")["coverage"] == pytest.approx(5 / 6)
    assert len({run.data.tags[DATA] for run in jobs()}) == 3


def test_an_edited_local_encoder_is_run_anew(senseshift, tiny_bert):
    command = (*MFS, "model=hybrid", "model.encoder=encoder", "dataset.words=[bank]")
    shutil.copytree(tiny_bert, "encoder")
    senseshift(*command, "hydra.run.dir=first")
    samples.write_bert(Path("encoder"), seed=1)
    assert senseshift(*command, "hydra.run.dir=second").code == 0
    assert len(jobs()) == len(entries("vectors")) == 2
    assert Path("first/predictions.tsv").read_text() != Path("second/predictions.tsv").read_text()


def test_a_damaged_cache_entry_is_rebuilt_to_the_same_scores(senseshift):
    senseshift(*SGNS, "hydra.run.dir=first")
    file = max(entries("embeddings")[0].rglob("*.npy"), key=lambda file: file.stat().st_size)
    file.write_bytes(file.read_bytes()[:-64] + bytes(64))
    assert "Rebuilding a damaged cache entry" in senseshift(*SGNS, "force=true", "hydra.run.dir=second").err
    assert Path("first/scores.tsv").read_bytes() == Path("second/scores.tsv").read_bytes()


def test_a_folder_used_again_keeps_nothing_of_the_earlier_run(senseshift):
    senseshift(*MFS, "hydra.run.dir=out")
    Path("out/notes.txt").write_text("mine")
    assert senseshift(*MFS, "dataset.path=absent.tsv", "hydra.run.dir=out").code == 1
    assert {file.name for file in Path("out").iterdir()} == {".hydra", "error.txt", "notes.txt"}
    assert senseshift(*MFS, "hydra.run.dir=out").code == 0
    assert not Path("out/error.txt").exists()


def test_a_users_file_is_not_overwritten_and_the_reused_run_is_not_blamed(senseshift):
    senseshift(*MFS)
    Path("words.tsv").write_text("mine")
    Path("error.txt").write_text("mine too")
    ended = senseshift(*MFS, "hydra.run.dir=.")
    assert (ended.code, Path("words.tsv").read_text()) == (1, "mine")
    assert "would overwrite" in ended.err
    assert Path("error.old1.txt").read_text() == "mine too"
    assert statuses(jobs()) == ["FINISHED"]


def test_the_cache_command_shows_and_clears_stages(senseshift):
    senseshift(*FREQUENCY, "dry_run=true")
    senseshift(*MFS, "model=ngram")
    rows = [line.split()[:2] for line in senseshift("cache").out.splitlines()]
    stages = sorted({file.parts[1] for file in Path(".senseshift_cache").glob("*/*/manifest.json")})
    counts = {stage: len(entries(stage)) for stage in stages}
    assert counts["fits"] == 2
    counts["total"] = sum(counts.values())
    assert rows[-len(counts) :] == [[stage, str(count)] for stage, count in counts.items()]
    assert f"Choose from all, {', '.join(stages)}." in senseshift("cache", "clear=fit").err
    senseshift("cache", "clear=fits")
    assert (len(entries("fits")), len(entries("index"))) == (0, counts["index"])
    senseshift("cache", "clear=all")
    assert entries("index") == []
    assert "Reused" in senseshift(*MFS, "model=ngram").err


def test_a_reused_job_prints_the_same_and_loads_no_library_that_only_computes(senseshift, tiny_bert):
    encoder = f"model.encoder={tiny_bert}"
    commands = [
        SGNS,
        (*MFS, "model=hybrid", encoder, "dataset.words=[bank]", "save_model=true", "tracking.name=mine"),
        ("induce", "dataset=table", "dataset.path=uses.tsv", encoder),
        ("timeline", "dataset=table", "dataset.path=uses.tsv", "run=mine"),
    ]
    first = [senseshift(*command) for command in commands]
    assert [ended.code for ended in first] == [0] * 4
    script = f"""
import sys
from senseshift import api, cli
for command in {commands}:
    api.run(*command)
    cli.main(command)
print(*sys.modules, file=sys.stderr)
"""
    again = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    assert again.stdout == "".join(ended.out for ended in first)
    said = again.stderr
    heavy = {"gensim", "transformers"}
    assert said.count("Reused") == 8
    assert heavy.isdisjoint(said.split())


def test_the_jobs_of_a_sweep_share_their_reading_and_write_what_each_would_alone(senseshift):
    command = (*SGNS, "min_uses=5", "threshold=mean_std")
    swept = senseshift(*command, "-m", "seed=1,2", "threshold.k=2,0", "hydra.sweep.dir=swept")
    readings = [line for line in swept.err.splitlines() if line.startswith("Reading")]
    assert len(readings) == len(set(readings)) > 0
    senseshift(*command, "seed=2", "threshold.k=0", "force=true", "hydra.run.dir=alone")
    for name in ("scores.tsv", "report.html", "checks.txt"):
        assert Path("swept/3", name).read_text() == Path("alone", name).read_text()


def test_a_sweep_reads_its_table_once(senseshift, monkeypatch):
    execute = WsdJob.execute
    datasets = []

    def note_and_execute(job, workspace):
        datasets.append(job.dataset)
        return execute(job, workspace)

    monkeypatch.setattr(WsdJob, "execute", note_and_execute)
    assert senseshift(*MFS, "-m", "seed=1,2").code == 0
    assert datasets[0] is datasets[1]


def test_a_file_edited_during_a_sweep_is_read_again(senseshift, monkeypatch):
    execute = WsdJob.execute

    def execute_and_edit(job, workspace):
        Path("uses.tsv").write_text(Path("uses.tsv").read_text().replace("\triver", "\tRIVER"))
        return execute(job, workspace)

    monkeypatch.setattr(WsdJob, "execute", execute_and_edit)
    senseshift(*MFS, "-m", "seed=1,2", "hydra.sweep.dir=swept")
    assert ["RIVER" in Path("swept", job, "predictions.tsv").read_text() for job in "01"] == [False, True]
