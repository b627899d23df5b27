"""The list of tasks. Their code is named and not imported, so that --help need not wait for it."""

import pkgutil
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from senseshift.task import Task


class TaskEntry(NamedTuple):
    """What is known of a task before it is imported."""

    #: What --help says of the task.
    summary: str
    #: Where its `Task` record is, as `module:name`.
    record: str


#: The tasks by name. Each also has a folder of that name under conf/.
TASKS = {
    "change": TaskEntry("find the words whose meaning changed between periods", "senseshift.change.report.task:TASK"),
    "wsd": TaskEntry("train and test word sense disambiguation", "senseshift.wsd.report.task:TASK"),
    "induce": TaskEntry("find the senses of words without labels, by clustering", "senseshift.induce.report.task:TASK"),
    "timeline": TaskEntry(
        "trace each sense's share of a word's uses through time", "senseshift.timeline.report.task:TASK"
    ),
}


def load_task(name: str) -> "Task":
    """Import a task, and return its record."""
    return pkgutil.resolve_name(TASKS[name].record)
