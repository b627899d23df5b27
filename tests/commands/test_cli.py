import io
import os
import re
import sys
from contextlib import ExitStack
from pathlib import Path

import pytest

from senseshift.cli import main
from senseshift.commands import TOOLS
from senseshift.runs.tasks import TASKS
from tests.runs.jobs import MFS

HEAVY = {"numpy", "pandas", "scipy", "sklearn", "torch", "transformers", "gensim", "mlflow", "matplotlib", "numba"}


@pytest.mark.parametrize(("command", "also"), [([], {"hydra", "rich"}), (["change"], set())])
def test_help_imports_no_heavy_library(shell, command, also):
    ended = shell(*command, "--help", env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"})
    imported = set(re.findall(r"\| +(\w+)", ended.err))
    assert (ended.code, "senseshift" in imported, imported & (HEAVY | also)) == (0, True, set())


@pytest.mark.parametrize("command", [*TASKS, *TOOLS])
def test_each_command_is_listed_and_has_help(senseshift, command):
    ended = senseshift(command, "--help")
    assert (ended.code, ended.err) == (0, "")
    assert f"senseshift {command}" in ended.out
    assert f"\n  {command} " in senseshift().out


def test_a_tasks_help_lists_only_its_own_options(senseshift):
    change, wsd = senseshift("change", "--help").out, senseshift("wsd", "--help").out
    assert ("sgns" in change, "sgns" in wsd, "bert_frozen" in change, "bert_frozen" in wsd) == (
        True,
        False,
        False,
        True,
    )
    assert "__pycache__" not in change


@pytest.mark.parametrize(("setting", "message"), [("port=http", "not valid"), ("tracking.uri=a.db", "no runs here")])
def test_ui_refuses_a_bad_setting(senseshift, setting, message):
    ended = senseshift("ui", setting)
    assert ended.code == 1
    assert message in ended.err


def test_a_terminal_that_lacks_a_letter_escapes_it_and_piped_data_stays_utf_8(senseshift, monkeypatch):
    Path("uses.tsv").write_text(Path("uses.tsv").read_text().replace("bank", "café"), encoding="utf-8")
    senseshift(*MFS, "save_model=true", "tracking.name=m")

    def printed(*arguments):
        monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(io.BytesIO(), "ascii", write_through=True))
        assert main(arguments) == 0
        return sys.stdout.buffer.getvalue()

    assert rb"caf\xe9" in printed(*MFS, "dry_run=true")
    assert "\tcafé\t".encode() in printed("predict", "run=m", "input=uses.tsv")


def test_a_reader_that_leaves_early_costs_no_run_and_no_file(project, monkeypatch):
    for command in ([*MFS, "model=ngram", "-m"], ["report", "output=paper"]):
        with ExitStack() as pipes:
            for name in ("stdout", "stderr"):
                reading, writing = os.pipe()
                os.close(reading)
                monkeypatch.setattr(sys, name, pipes.enter_context(os.fdopen(writing, "w")))
            assert main(command) == 0
    assert Path("paper/table.tex").exists()
