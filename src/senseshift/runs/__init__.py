"""A job's life cycle, from what was typed to a run in MLflow.

1. `config/` composes the config with Hydra, and `plan` turns it into jobs, each with the settings that it uses.
2. `preflight` checks the jobs of a sweep before any of them starts.
3. `launch/` hands them to Hydra's launcher, which calls a `Worker` for each.
4. The worker's `JobRunner`, in `job`, builds the task's job, and reuses its finished run or executes it. The results
   go to the job's folder, and through `tracking/` to MLflow.
5. The worker notes in the `ledger` how the job ended, and the command reads it there.
"""
