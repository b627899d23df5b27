"""Hydra's records of a job and of a sweep. Hydra would write them over whatever has their names."""

from pathlib import Path
from typing import Any

from hydra.core.hydra_config import HydraConfig
from hydra.experimental.callback import Callback
from omegaconf import DictConfig, OmegaConf

from senseshift.output_files import OutputFolder


def job_records(config: DictConfig) -> dict[str, str]:
    """Return the files of the running job's `.hydra` by name, unless the user has set `hydra.output_subdir`."""
    hydra = HydraConfig.get()
    if hydra.output_subdir or any("hydra.output_subdir=" in override for override in hydra.overrides.hydra):
        return {}
    records = {"config": config, "hydra": HydraConfig.instance().cfg, "overrides": hydra.overrides.task}
    return {f".hydra/{name}.yaml": OmegaConf.to_yaml(record) for name, record in records.items()}


class SweepRecord(Callback):
    """Writes a sweep's `multirun.yaml`, and keeps an earlier one that was edited."""

    def on_multirun_start(self, config: DictConfig, **kwargs: Any) -> None:
        """Write the file, with the sweep's folder as an absolute path."""
        folder = Path(config.hydra.sweep.dir).expanduser().resolve()
        config.hydra.sweep.dir = str(folder)
        OutputFolder(folder).write_text("multirun.yaml", OmegaConf.to_yaml(config))
