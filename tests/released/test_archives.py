"""What a release stored opens whole. Never write an archive again to make these pass: add a migration."""

import io
import json
import tarfile
from pathlib import Path

import pandas as pd
import pytest

from senseshift import api
from tests import samples
from tests.released.write_archive import FOLDER, MODELS, OUTPUTS, WSD, counted, rewrite

ARCHIVES = sorted(Path(__file__).parent.glob("*.tar.xz"))
# Only a forward pass in float32 is repeated, so CPUs differ by rounding alone, about 1e-6.
ROUNDING = 1e-4


@pytest.fixture(scope="module", params=ARCHIVES, ids=lambda archive: archive.name.partition(".")[0])
def unpacked(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("released")
    with tarfile.open(request.param) as archive:
        archive.extractall(folder, filter="data")
    for file in folder.rglob("model.json"):
        description = json.loads(file.read_text(encoding="utf-8"))
        if encoder := description["settings"].get("encoder"):
            description["settings"]["encoder"] = str(folder / Path(encoder).relative_to(FOLDER))
        rewrite(file, json.dumps(description, ensure_ascii=False, separators=(",", ":")).encode())
    return folder


@pytest.fixture
def project(unpacked, monkeypatch):
    monkeypatch.chdir(unpacked)
    return unpacked


@pytest.fixture
def expected(project):
    return json.loads((project / "expected.json").read_text())


def test_every_run_has_its_metrics(expected):
    runs = api.load_runs().set_index("id")
    assert len(expected["metrics"]) >= 12
    for run, metrics in expected["metrics"].items():
        stored = runs.loc[run].rename({"threshold": "rule", "threshold_value": "threshold"})
        assert stored[list(metrics)].to_dict() == metrics


@pytest.mark.parametrize("sweep", ["thresholds", "baselines"])
def test_a_sweep_gives_its_table(sweep, expected, senseshift, tmp_path):
    ended = senseshift("report", f"sweep={sweep}", f"output={tmp_path}")
    assert ended.code == 0, ended.err
    table = pd.read_csv(io.StringIO(expected["reports"][sweep]))
    pd.testing.assert_frame_equal(pd.read_csv(tmp_path / "table.csv", encoding="utf-8-sig")[table.columns], table)


@pytest.mark.parametrize("name", ["mfs", "ngram", *MODELS, "gloss", "on_a_run"])
def test_a_saved_model_gives_its_senses_and_probabilities(name, expected, project, monkeypatch):
    import mlflow

    if name not in expected["models"]:
        pytest.skip("This release had no such model.")
    model = expected["models"][name]
    by_command = api.predict(model["run"], path=model["input"])
    monkeypatch.setenv("MLFLOW_TRACKING_URI", f"sqlite:///{project / 'mlflow.db'}")
    uses = by_command[["text", "lemma", "start", "end", "document"]].dropna(axis=1)
    by_mlflow = mlflow.pyfunc.load_model(f"runs:/{model['run']}/model").predict(uses)
    for tagged in (by_command, by_mlflow):
        assert tagged["sense"].tolist() == model["sense"]
        assert tagged["probability"].tolist() == pytest.approx(model["probability"], abs=ROUNDING)


@pytest.mark.parametrize("file", ["uses.tsv", "new.tsv"])
def test_a_run_labels_a_timeline_with_the_same_counts(file, expected):
    settings = ("dataset=table", f"dataset.path={file}", "run=hybrid", "min_uses=1000", "tracking.experiment=later")
    periods = sorted({period for _, period, *_ in expected["timelines"][file]})
    shares = api.run("timeline", *settings, {"periods": periods}).table("shares")
    assert shares[["lemma", "period", "sense", "count"]].values.tolist() == expected["timelines"][file]


@pytest.mark.parametrize("name", ["bert_frozen", "thresholds"])
def test_an_old_run_and_a_new_one_share_a_table_and_a_paired_test(name, expected, senseshift, tmp_path):
    runs = api.load_runs()
    if name == "thresholds":
        old = runs["id"][runs["threshold"] == "median"].iloc[-1]
        new = api.run("change", *samples.CHANGE, "model=collocation", "threshold=median", "tracking.experiment=later")
    else:
        old = expected["models"][name]["run"]
        precision = runs.set_index("id").loc[old].get("trainer.precision", "32-true")
        new = api.run("wsd", *WSD, *MODELS[name], f"trainer.precision={precision}", "tracking.experiment=later")
    senseshift("report", f"runs=[{old},{new.id}]", f"output={tmp_path}")
    table, tests = (pd.read_csv(tmp_path / f"{stem}.csv", encoding="utf-8-sig") for stem in ("table", "tests"))
    # The code that made them may tell the two rows apart, but no setting does.
    assert [name for name in table if name != "source"][:3] == ["row", "model", "is_baseline"]
    assert tests.query("row_a == 1 and row_b == 2")["p"].notna().tolist() == [True]


@pytest.mark.parametrize("file", OUTPUTS)
def test_a_stored_table_of_uses_feeds_a_timeline_and_a_model(file, expected):
    if "outputs" not in expected:
        pytest.skip("This release's archive holds no such table.")
    assert counted(file, "tracking.experiment=later") == expected["outputs"][file]
    run = api.run("wsd", "model=mfs", "dataset=table", f"dataset.path={file}", "tracking.experiment=later")
    assert len(run.table("predictions")) == sum(count for *_, count in expected["outputs"][file])


def test_an_induction_keeps_its_senses(expected, project):
    if "outputs" not in expected:
        pytest.skip("This release had no induction.")
    written = pd.read_csv(project / "found/senses.tsv", sep="\t", keep_default_na=False, encoding="utf-8-sig")
    assert api.load_table("induced", "senses")["sense"].tolist() == written["sense"].tolist()
