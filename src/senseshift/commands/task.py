"""The commands that Hydra composes, such as `senseshift change` and `senseshift wsd`."""

from collections.abc import Sequence

from senseshift.runs.config.composer import Composer, read_flags
from senseshift.runs.interrupts import interruptible


def run_task(task: str, arguments: Sequence[str]) -> int:
    """Carry out a task's command line, which may hold Hydra's own flags, and return the exit code."""
    flags = read_flags(task, arguments)
    composer = Composer(task, flags.config_dir, flags.config_name)
    if not flags.cfg and (flags.help or flags.hydra_help or flags.info):
        print(composer.describe(flags), end="")
        return 0

    from senseshift.commands.jobs import check_config, run_jobs  # it imports MLflow, which --help does not need

    if flags.cfg:
        check_config(composer, flags)
        print(composer.describe(flags), end="")
        return 0
    with interruptible():
        return run_jobs(composer, flags)
