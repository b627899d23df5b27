import os
import re

import pytest

from senseshift.runs.tasks import TASKS
from senseshift.runs.tools import TOOLS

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
