"""The commands that Hydra composes. Their code is named and not imported, so that --help need not wait for it."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Task:
    name: str
    summary: str
    #: A dataclass with `check` and `execute`. Its fields are the config's groups and top-level settings.
    job: str
    #: Writes a result's tables, figures and page.
    writer: str
    #: The metrics for a sweep's table, as far as its jobs have them.
    headline: tuple[str, ...]


TASKS = {
    task.name: task
    for task in (
        Task(
            "change",
            "find the words whose meaning changed between periods",
            "senseshift.change.pipeline.ChangeJob",
            "senseshift.report.change_page.write_change_report",
            ("threshold", "coverage", "accuracy", "f1", "average_precision", "spearman", "false_alarm_rate"),
        ),
        Task(
            "wsd",
            "train and test word sense disambiguation",
            "senseshift.wsd.pipeline.WsdJob",
            "senseshift.report.wsd_page.write_wsd_report",
            ("accuracy_micro", "accuracy_macro", "mfs_micro", "mfs_macro", "document_accuracy_micro", "p_vs_mfs"),
        ),
        Task(
            "timeline",
            "trace each sense's share of a word's uses through time",
            "senseshift.timeline.pipeline.TimelineJob",
            "senseshift.report.timeline_page.write_timeline_report",
            ("uses", "coverage", "score_mean", "senses_gained", "senses_lost", "distance_to_annotated", "spearman"),
        ),
    )
}
