import inspect
import pkgutil

import pytest
from omegaconf import OmegaConf

from senseshift.runs.config.catalogue import catalogue
from senseshift.runs.config.composer import Composer


@pytest.mark.parametrize(
    ("task", "option"), [(task, one) for task in ("change", "wsd") for one in sorted(catalogue(task)["dataset"])]
)
def test_a_config_has_the_keys_of_its_reader(task, option):
    composer = Composer(task)
    config = OmegaConf.to_container(composer.compose(composer.read([f"dataset={option}"])[0]).dataset)
    assert config.keys() - {"_target_"} == {key.split(".")[1] for key in catalogue(task)["dataset"][option]}
    parameters = inspect.signature(pkgutil.resolve_name(config["_target_"])).parameters
    assert config.keys() - {"_target_"} == parameters.keys() - {"cache"}
