import inspect
import pkgutil
from importlib.resources import files

import pytest
import yaml

CONFIGS = {
    f"{task}/{file.name}": yaml.safe_load(file.read_text(encoding="utf-8"))
    for task in ("change", "wsd")
    for file in sorted((files("senseshift.conf") / task / "dataset").iterdir(), key=str)
}


@pytest.mark.parametrize("config", CONFIGS.values(), ids=CONFIGS)
def test_a_config_has_the_keys_of_its_reader(config):
    parameters = inspect.signature(pkgutil.resolve_name(config["_target_"])).parameters
    assert config.keys() - {"_target_"} == parameters.keys() - {"cache"}
