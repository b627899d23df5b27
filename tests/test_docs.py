import re
import runpy
import shlex
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest
from hydra._internal.config_loader_impl import ConfigLoaderImpl
from omegaconf import OmegaConf

from senseshift import api
from senseshift.commands.completion import _task_words
from senseshift.runs.config.composer import Composer
from senseshift.runs.plan import make_plan
from senseshift.runs.tasks import TASKS
from tests import documented_files

ROOT = Path(__file__).parents[1]
PAGES = [
    ROOT / "README.md",
    ROOT / "CONTRIBUTING.md",
    ROOT / "multirun/README.md",
    *sorted((ROOT / "docs").rglob("*.md")),
]
# These need real data, a download, a server or a cluster, or hold a placeholder. They are composed, and not run.
NOT_RUN = re.compile(r"\$DATA|dataset\.name=|hydra/launcher|tracking\.uri|\bui\b|\bannotate\b|NAME|\bID\b")


def name_of(page):
    return page.relative_to(ROOT).with_suffix("").as_posix()


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL)


def commands(page):
    lines = "".join(blocks(page, "bash")).replace("\\\n", " ").splitlines()
    return [line.removeprefix(".venv/bin/") for line in lines if re.match(r"(\.venv/bin/)?senseshift ", line)]


def planned(command):
    _, task, *arguments = shlex.split(command, comments=True)
    return make_plan(Composer(task), [one for one in arguments if one != "-m"], "-m" in arguments).jobs


@pytest.fixture
def small(monkeypatch, tiny_bert, project):
    """Every job shrinks as it is composed."""
    sizes = {"model.epochs": 1, "model.encoder": tiny_bert, "model.trainable_layers": 1, "model.learning_rates": [0.01]}
    sizes |= {
        "model.gloss_encoder": tiny_bert,
        "model.repeats": 1,
        "protocol.folds": 3,
        "protocol.trials": 1,
        "dataset.examples": 30,
        "max_uses": 40,
        "threshold.shuffles": 1,
        "control.words": 10,
    }
    compose = ConfigLoaderImpl.load_configuration

    def shrunk(self, *arguments, **options):
        config = compose(self, *arguments, **options)
        for key, value in sizes.items():
            if (own := OmegaConf.select(config, key)) is not None and not str(own).startswith("run:"):
                OmegaConf.update(config, key, value)
        if dim := OmegaConf.select(config, "model.dim"):
            config.model.dim = max(dim // 50, 2)
        if config.dataset._target_.endswith("read_sotu"):
            config.dataset.periods = ["1790-1800", "1978-1979"]
        return config

    monkeypatch.setattr(ConfigLoaderImpl, "load_configuration", shrunk)
    documented_files.write_all(project)


@pytest.mark.parametrize("page", [page for page in PAGES if commands(page)], ids=name_of)
def test_the_commands_of_a_page_run_in_order(page, small, senseshift, project):
    for name, code in re.findall(r"`(mine/\S+)`:\n\n```\w+\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL):
        (project / name).parent.mkdir(parents=True, exist_ok=True)
        (project / name).write_text(code)
    if page.stem == "reports":
        senseshift("wsd", "-m", "model=mfs", "seed=1,2")
    if page.stem == "induce":
        (project / "changed").mkdir()
        (project / "changed/candidates.txt").write_text("train\ngare\n")
    for command in commands(page):
        if "sweeper=optuna" in command and not find_spec("optuna"):
            continue
        command = re.sub(r"n_trials=\d+", "n_trials=2", command)
        command = re.sub(r"seed=1,[\d,]+", "seed=1", command)
        if not NOT_RUN.search(command) and page.stem != "results":
            ended = senseshift(*shlex.split(command, comments=True)[1:])
            assert ended.code == 0, f"{command}\n{ended.err}"
        elif command.split()[1] in TASKS and "hydra/launcher" not in command:
            assert planned(command)


@pytest.mark.parametrize(
    ("page", "models"),
    [("reference/api", {"collocation", "mfs", "ngram"}), ("guide/researcher", {"mfs", "ngram"})],
)
def test_the_python_examples_of_a_page_run_in_order(page, models, small):
    found = {}
    for code in blocks(ROOT / f"docs/{page}.md", "python"):
        exec(code, found)
    assert set(found["api"].load_runs()["model"].dropna()) == models


def test_mlflow_loads_a_model_as_the_manual_shows(project):
    run = api.run("wsd", model="ngram", dataset={"name": "table", "path": "uses.tsv"}, save_model=True)
    [code] = blocks(ROOT / "docs/reference/models.md", "python")
    # In a process of its own, since the example sets MLflow's store for the whole process.
    *setup, last = code.replace("RUN_ID", run.id).splitlines()
    program = "\n".join([*setup, f"print({last}['sense'].item())"])
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True)
    assert done.stdout.split()[-1] in {"river", "money"}


def test_the_settings_page_is_current():
    script = runpy.run_path(str(ROOT / "docs/write_settings.py"))
    assert script["PAGE"].read_text(encoding="utf-8") == script["page"](), "Run python docs/write_settings.py"


@pytest.mark.parametrize("task", TASKS)
def test_each_config_file_opens_with_a_command_that_composes(task):
    for file in (ROOT / "conf" / task).rglob("*.yaml"):
        command = re.match(r"(?:# @package _global_\n)?# (senseshift .*)", file.read_text(encoding="utf-8"))
        assert command, file
        assert planned(command[1])


@pytest.mark.parametrize("task", TASKS)
def test_the_reference_has_every_option_and_setting(task):
    reference = (ROOT / "docs/reference/settings.md").read_text(encoding="utf-8")
    names = {word.rstrip("=").rpartition("=")[2] for word in _task_words(task) if not word.startswith("dataset.")}
    assert sorted(name for name in names - {"default"} if f"`{name}`" not in reference) == []


@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def test_the_index_of_the_reference_lists_every_page():
    index = ROOT / "docs/reference/README.md"
    linked = set(re.findall(r"\]\((\w+\.md)\)", index.read_text(encoding="utf-8")))
    assert linked == {page.name for page in index.parent.glob("*.md")} - {index.name}


def test_the_pages_that_the_source_names_exist():
    files = [*(ROOT / "src").rglob("*.py"), *(ROOT / "conf").rglob("*.yaml"), *(ROOT / "benchmarks").glob("*.py")]
    named = {name for file in files for name in re.findall(r"\bdocs/[\w/]+\.md", file.read_text(encoding="utf-8"))}
    assert named
    assert sorted(name for name in named if not (ROOT / name).exists()) == []
