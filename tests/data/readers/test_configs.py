import inspect
import pkgutil
import re
import shlex

import pytest
from omegaconf import OmegaConf

from senseshift.runs.config.catalogue import catalogue, option_files
from senseshift.runs.config.composer import Composer
from senseshift.runs.plan import make_plan
from senseshift.runs.tasks import TASKS


@pytest.mark.parametrize(
    ("task", "option"), [(task, one) for task in ("change", "wsd") for one in sorted(catalogue(task)["dataset"])]
)
def test_a_config_has_the_keys_of_its_reader(task, option):
    composer = Composer(task)
    config = OmegaConf.to_container(composer.compose(composer.read([f"dataset={option}"])[0]).dataset)
    assert config.keys() - {"_target_"} == {key.split(".")[1] for key in catalogue(task)["dataset"][option]}
    parameters = inspect.signature(pkgutil.resolve_name(config["_target_"])).parameters
    assert config.keys() - {"_target_"} == parameters.keys() - {"cache"}


@pytest.mark.parametrize("task", TASKS)
def test_each_dataset_of_a_task_shows_a_command_of_that_task(task):
    for (group, option), file in option_files(task).items():
        if group == "dataset":
            command = re.search(rf"^# senseshift {task} (.*)", file.read_text(encoding="utf-8"), re.MULTILINE)
            assert command, file
            [job] = make_plan(Composer(task), shlex.split(command[1]), False).jobs
            assert job.settings.choices["dataset"] == option
