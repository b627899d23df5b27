"""The files that shared tasks' scorers read."""

import gzip
import shutil
from pathlib import Path
from statistics import median

import pytest

from senseshift import api
from senseshift.data.readers.semeval import read_semeval
from tests import samples
from tests.jobs import result

FREQUENCY = ("model=frequency", "threshold=median")


def read(file):
    return dict(line.split("\t") for line in file.read_text(encoding="utf-8").splitlines())


def write_semeval(folder, first_file="text"):
    for period, name in enumerate((first_file, "later")):
        file = folder / f"corpus{period + 1}" / "lemma" / f"{name}.txt.gz"
        file.parent.mkdir(parents=True)
        file.write_bytes(gzip.compress("\n".join(samples.sentences(period, 100)).encode()))
    (folder / "targets.txt").write_text("\n".join(samples.TARGETS))
    return folder


def test_every_target_has_a_line_as_it_was_listed(project, workspace):
    listed = ["Otter", "unicorn", "Bank|banks", "goat", "MOUSE"]
    Path("words.txt").write_text("\n".join(listed))
    found = result("change", workspace, *samples.CHANGE[:3], "dataset.targets=words.txt", *FREQUENCY)
    found.answers.write(project)
    labels, scores = (read(project / "answer" / task / "old_txt_and_new_txt.txt") for task in ("task1", "task2"))
    assert list(labels) == list(scores) == ["Otter", "unicorn", "Bank", "goat", "MOUSE"]
    table = found.scores.set_index("word")
    scored = ["Otter", "Bank", "goat", "MOUSE"]
    for word in scored:
        assert (int(labels[word]), float(scores[word])) == tuple(table.loc[word.lower(), ["changed", "score"]])
    assert labels["unicorn"] == "0"
    assert float(scores["unicorn"]) == pytest.approx(median(float(scores[word]) for word in scored))


@pytest.mark.parametrize("settings", [samples.CHANGE[:3], (*samples.CHANGE, "control=shuffled")])
def test_no_answers_without_targets_or_for_altered_text(settings, project, workspace):
    assert result("change", workspace, *settings, "model=frequency", "threshold=mean_std").answers is None


@pytest.mark.parametrize(
    ("folder", "first_file", "language"),
    [
        ("semeval2020_ulscd_ger", "text", "german"),
        ("Latin-2024", "text", "latin"),
        ("data", "kubhist2a", "swedish"),
        ("de_novo", "text", ""),
    ],
)
def test_a_semeval_set_knows_its_language(folder, first_file, language, tmp_path):
    assert read_semeval(write_semeval(tmp_path / folder, first_file)).language == language


def test_answers_reach_mlflow_and_a_reused_run_and_leave_with_their_run(project):
    settings = ("dataset=semeval", f"dataset.path={write_semeval(project / 'semeval2020_ulscd_eng')}", *FREQUENCY)
    run = api.run("change", *settings, "hydra.run.dir=first")
    reused = api.run("change", *settings, "hydra.run.dir=second")
    assert reused.id == run.id
    for name in ("answer/task1/english.txt", "answer/task2/english.txt"):
        answers = read(run.folder / name)
        assert list(answers) == list(samples.TARGETS)
        assert read(reused.folder / name) == read(Path("mlartifacts", run.id, "artifacts", name)) == answers

    shutil.rmtree(Path("mlartifacts", run.id, "artifacts", "answer", "task2"))
    assert api.run("change", *settings, "hydra.run.dir=second").id != run.id
    api.run("change", *settings, "control=shuffled", "hydra.run.dir=first")
    assert not Path("first/answer").exists()
