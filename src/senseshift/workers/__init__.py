"""Works through tasks in this process, joined by worker processes where there is enough work for them.

A `Team` does a list of slow tasks, and judges by its speed when to start workers. `in_processes` does a stream of them.

A worker asks for a task only when it is ready, so a slow start holds nothing up. What it fails at is done again here,
so an error comes from this process, with its traceback. It ends when its pipe closes, even after a SIGKILL here.

joblib cannot take this over. When one of its workers is killed, as for lack of memory, it abandons the tasks of all
others. When the parent is killed, its workers live on and start further tasks.
"""
