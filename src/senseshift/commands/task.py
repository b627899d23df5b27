"""`senseshift change`, `wsd` and `timeline` at the command line, with Hydra's own flags."""

import io
from argparse import Namespace
from collections.abc import Sequence
from contextlib import redirect_stdout

from hydra.errors import HydraException
from omegaconf.errors import OmegaConfBaseException

from senseshift.errors import InputError
from senseshift.runs.config.composer import Composer, read_flags
from senseshift.runs.interrupts import interruptible
from senseshift.runs.tracking.password import without_password
from senseshift.terminal import say


def run_task(task: str, arguments: Sequence[str]) -> int:
    parser, flags = read_flags(task, arguments)
    composer = Composer(task, flags.config_dir, flags.config_name)
    if flags.help or flags.hydra_help or flags.cfg or flags.info:
        try:
            _show(composer, flags, parser)
        except (HydraException, OmegaConfBaseException, ValueError) as error:
            raise InputError(f"Cannot show the config: {str(error).splitlines()[0]}") from error
        return 0
    with interruptible():
        return _run(composer, flags)


def _show(composer: Composer, flags: Namespace, parser: object) -> None:
    if flags.cfg:
        _check(composer, flags)
    overrides = [values[0] for values in composer.read(flags.overrides)]
    overrides += composer.hidden_password(composer.compose(overrides))
    flags.overrides = [one.for_hydra for one in overrides]
    hydra, name = composer.hydra, composer.config_name
    # --resolve would spell out a password from the user's own environment variable.
    with redirect_stdout(io.StringIO()) as shown:
        if flags.cfg:
            hydra.show_cfg(name, flags.overrides, flags.cfg, flags.package, flags.resolve)
        elif flags.info:
            hydra.show_info(flags.info, name, flags.overrides)
        else:
            (hydra.app_help if flags.help else hydra.hydra_help)(name, parser, flags)  # type: ignore[arg-type]
    print(without_password(shown.getvalue()), end="")


def _check(composer: Composer, flags: Namespace) -> None:
    """A config that no run would accept must not look as if one did."""
    from senseshift.runs.building import check_settings
    from senseshift.runs.plan import make_plan

    jobs = make_plan(composer, flags.overrides, flags.multirun).jobs
    for job in jobs:
        check_settings(job.settings)
    if missing := [key for key, value in jobs[0].settings.params.items() if value == "???"]:
        say(f"A run also needs {' and '.join(missing)}.")


def _run(composer: Composer, flags: Namespace) -> int:
    # Imported late, so that --help answers at once.
    from senseshift.memory import keep_freed_memory
    from senseshift.runs.launch.sweep import launch_plan
    from senseshift.runs.plan import make_plan
    from senseshift.runs.preflight import check_jobs
    from senseshift.runs.summary import print_checks, print_job, print_links, print_sweep

    keep_freed_memory()
    plan = make_plan(composer, flags.overrides, flags.multirun)
    if plan.options.dry_run:
        faults = []
        for job, checks in check_jobs(plan):
            if checks.tables:
                print(f"\nDry run of {job.name}. Nothing was trained.")
                print_checks(checks)
            if checks.fault:
                faults.append(checks.fault)
                say(f"Error{f' in {job.label}' if plan.is_sweep else ''}: {checks.fault}")
        return int(bool(faults))
    launched = launch_plan(composer, plan)
    endings = launched.endings
    if plan.is_sweep:
        print_sweep(plan, endings)
    elif endings[0].succeeded:
        print_job(plan.jobs[0], endings[0])
    print_links(plan, launched.pages)
    if not plan.is_sweep and not endings[0].succeeded:
        say(f"Error: {endings[0].error}")
    if launched.stop:
        raise launched.stop
    return int(not all(ending.succeeded for ending in endings))
