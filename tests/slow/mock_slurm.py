"""sbatch, srun, sacct and scancel, as far as submitit uses them. Jobs run at once, on this machine."""

import json
import os
import re
import shlex
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import psutil


def install(folder):
    """The folder goes on PATH, and keeps the queue."""
    folder.mkdir()
    for name in ("sbatch", "srun", "sacct", "scancel"):
        command = shlex.join([sys.executable, __file__, str(folder), name])
        (folder / name).write_text(f'#!/bin/sh\nexec {command} "$@"\n')
        (folder / name).chmod(0o755)


def queue(folder):
    """Each submitted job's process id."""
    return {file.stem: int(file.read_text()) for file in folder.glob("*.job")}


def is_running(pid):
    with suppress(psutil.NoSuchProcess):
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    return False


def sbatch(folder, script):
    options = dict(re.findall(r"#SBATCH --([\w-]+)=(.*)", Path(script).read_text()))
    number = str(1000 + 100 * len(queue(folder)))
    (folder / f"{number}.json").write_text(json.dumps(options))
    # A job on another machine is beyond the reach of the command's reaper.
    shared = {name: value for name, value in os.environ.items() if name != "SENSESHIFT_WORKER_OF"}
    shared |= {"SLURM_NTASKS": "1", "SLURM_JOB_NUM_NODES": "1", "SLURM_JOB_NODELIST": "localhost"}
    shared |= {f"SLURM_{name}": "0" for name in ("PROCID", "LOCALID", "NODEID")}
    shared["SLURM_CPUS_PER_TASK"] = options.get("cpus-per-task", "1")
    last = re.match(r"0-(\d+)", options.get("array", ""))
    for task in range(int(last[1]) + 1 if last else 1):
        own = {"SLURM_JOB_ID": str(int(number) + task)}
        if last:
            own |= {"SLURM_ARRAY_JOB_ID": number, "SLURM_ARRAY_TASK_ID": str(task)}
        quiet = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
        job = subprocess.Popen(["bash", script], env=shared | own, start_new_session=True, **quiet)
        (folder / (f"{number}_{task}.job" if last else f"{number}.job")).write_text(str(job.pid))
    print(f"Submitted batch job {number}")


def srun(folder, *arguments):
    slots = {"%j": "SLURM_JOB_ID", "%A": "SLURM_ARRAY_JOB_ID", "%a": "SLURM_ARRAY_TASK_ID", "%t": "SLURM_PROCID"}
    for stream, flag in ((1, "--output"), (2, "--error")):
        path = re.sub("%[jAat]", lambda slot: os.environ[slots[slot[0]]], arguments[arguments.index(flag) + 1])
        Path(path).parent.mkdir(parents=True, exist_ok=True)
        os.dup2(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o644), stream)
    command = arguments[arguments.index("--error") + 2 :]
    os.execv(command[0], command)


def sacct(folder, *arguments):
    print("JobID|State|NodeList")
    for job, pid in queue(folder).items():
        print(f"{job}|{'RUNNING' if is_running(pid) else 'COMPLETED'}|localhost")


def scancel(folder, *numbers):
    for job, pid in queue(folder).items():
        if job.partition("_")[0] in numbers and is_running(pid):
            os.killpg(pid, signal.SIGKILL)


if __name__ == "__main__":
    globals()[sys.argv[2]](Path(sys.argv[1]), *sys.argv[3:])
