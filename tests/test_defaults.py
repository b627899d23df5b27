import dataclasses
import doctest
import importlib
import inspect
import subprocess
import sys
from importlib.resources import files
from pathlib import Path

import pytest
from hydra import compose, initialize_config_module
from hydra.utils import get_object
from omegaconf import OmegaConf

from senseshift.change.controls import Planted
from senseshift.change.models.contextual import Contextual
from senseshift.change.models.sgns import model as sgns
from senseshift.change.models.vectors import Vectors
from senseshift.defaults import FROM_YAML, defaults_from, option_settings
from senseshift.runs.config.catalogue import config_packages
from senseshift.runs.config.instantiate import build

CONF = Path(str(files("senseshift.conf")))
GROUPS = ["model", "threshold", "measure", "alignment", "control", "clustering", "protocol"]
OPTIONS = sorted(
    file.relative_to(CONF).with_suffix("").as_posix() for group in GROUPS for file in CONF.glob(f"*/{group}/*.yaml")
)
#: These only give other values to the class of another option.
VARIANTS = ("sgns_500", "xl_lexeme", "xl_durel")


def composed_by_hydra(option):
    task, group, name = option.split("/")
    with initialize_config_module(f"senseshift.conf.{task}", version_base="1.3"):
        shared = ",".join(f"pkg://{package}" for package in config_packages(task)[1:])
        config = compose(task, [f"{group}={name}", f"hydra.searchpath=[{shared}]"])
    return OmegaConf.to_container(config[group])


@pytest.mark.parametrize("option", OPTIONS)
def test_a_class_made_in_python_has_the_settings_that_hydra_composes(option):
    settings = composed_by_hydra(option)
    target = get_object(settings.pop("_target_"))
    required = {name: "1" for name, value in settings.items() if value == "???"}
    assert option_settings(option) | required == settings | required
    if dataclasses.is_dataclass(target) and not option.endswith(VARIANTS):
        made = build(target, settings | required, "group")
        assert target(**{name: getattr(made, name) for name in required}) == made


def test_the_example_of_sgns_runs():
    found = doctest.testmod(sgns)
    assert found.attempted and not found.failed


@pytest.mark.parametrize(
    "module", ["wsd.model", "wsd.models.linear", "wsd.models.neural", "wsd.models.gloss.model", "training.settings"]
)
def test_the_examples_of_wsd_models_run(module):
    found = doctest.testmod(importlib.import_module(f"senseshift.{module}"))
    assert found.attempted and not found.failed


def test_defaults_show_in_the_signature():
    assert inspect.signature(sgns.Sgns).parameters["dim"].default == 300
    assert inspect.signature(Contextual).parameters["layer"].default == "auto"


def test_a_setting_that_the_user_must_give_has_no_default():
    with pytest.raises(TypeError, match="'old' and 'new'"):
        Vectors()


def test_instances_share_no_list():
    Planted().rates.clear()
    assert Planted().rates


def test_a_subclass_takes_its_own_values_for_inherited_fields():
    @dataclasses.dataclass(frozen=True, kw_only=True)
    @defaults_from("change/model/xl_lexeme")
    class XlLexeme(Contextual):
        pass

    assert XlLexeme().markers == ("<t>", "</t>")
    assert XlLexeme().max_uses == Contextual().max_uses
    assert Contextual().markers is None


def test_a_default_that_the_file_lacks_is_refused():
    class Mistyped:
        min_cuont: int = FROM_YAML

    with pytest.raises(TypeError, match=r"frequency\.yaml gives Mistyped\.min_cuont no value"):
        defaults_from("change/model/frequency")(Mistyped)


def test_making_a_model_imports_neither_hydra_nor_omegaconf():
    program = "import sys; from senseshift.change.models.sgns.model import Sgns; Sgns(); print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True).stdout.split()
    assert "yaml" in modules
    assert not {"hydra", "omegaconf", "mlflow"} & set(modules)
