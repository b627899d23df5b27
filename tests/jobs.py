"""Jobs built from the shipped configs, without tracking."""

from senseshift.cache import Cache
from senseshift.runs.building import build_job
from senseshift.runs.config.composer import Composer
from senseshift.runs.plan import make_plan


def job(task, workspace, *overrides):
    return build_job(make_plan(Composer(task), overrides, False).jobs[0].settings, Cache(workspace.cache.root), "")


def result(task, workspace, *overrides):
    built = job(task, workspace, *overrides)
    assert built.check(workspace).fault is None
    return built.execute(workspace)
