"""The commands that Hydra composes. Their code is named and not imported, so that --help need not wait for it."""

import pkgutil
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from senseshift.task import Task

#: Each has a root under conf/, and here a summary and the place of its record.
TASKS = {
    "change": ("find the words whose meaning changed between periods", "senseshift.change.report.task:TASK"),
    "wsd": ("train and test word sense disambiguation", "senseshift.wsd.report.task:TASK"),
    "induce": ("find the senses of words without labels, by clustering", "senseshift.induce.report.task:TASK"),
    "timeline": ("trace each sense's share of a word's uses through time", "senseshift.timeline.report.task:TASK"),
}


def load_task(name: str) -> "Task":
    return pkgutil.resolve_name(TASKS[name][1])
