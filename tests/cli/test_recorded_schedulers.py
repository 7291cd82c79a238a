"""Replays what Slurm 22.05.8, Torque 6.1.3 and OpenPBS 23.06.06 answered, from tests/recorded."""
import json
import shlex

import pytest
from support import ROOT

CLIENTS = {"slurm": ("sbatch", "scontrol"), "torque": ("qsub", "qstat"), "openpbs": ("qsub", "qstat")}


def recorded(scheduler, case):
    records = map(json.loads, (ROOT / f"tests/recorded/{scheduler}.jsonl").read_text().splitlines())
    return next(record for record in records if record["case"] == case)


def replay(user, scheduler, case):
    """Shell text that gives the recorded answer, with the user's own directory for the recorded home."""
    record = recorded(scheduler, case)
    out = record["stdout"].replace("/home/alice", str(user.cwd))
    return f"printf %s {shlex.quote(out)}; printf %s {shlex.quote(record['stderr'])} >&2; exit {record['exit']}"


def run(user, scheduler, cases, logs, status):
    """Runs a job that goes through the recorded states in turn."""
    submit, query = CLIENTS[scheduler]
    job_id = shlex.split(recorded(scheduler, cases[-1])["command"])[-1]
    user.command(submit, f"echo {job_id}" + "".join(f"; echo from {log} >{log}" for log in logs))
    turns = "".join(f"{turn}) {replay(user, scheduler, case)} ;;\n" for turn, case in enumerate(cases[:-1], 1))
    user.command(query, f"""echo "$*" >>asked
        case $(wc -l <asked) in\n{turns} *) {replay(user, scheduler, cases[-1])} ;; esac""")
    user.command("sacct", "exit 1")
    user.write("old.sh", "#!/bin/bash\ntrue\n")
    return user.run("jobkit", "run", "--site", scheduler, "old.sh", status=status)


@pytest.mark.parametrize("scheduler, case, log, status, words", [
    ("slurm", "scontrol-ok", "slurm-6.out", 0, "submitted job 6"),
    ("slurm", "scontrol-failed", "slurm-7.out", 3, "exit status 3"),
    ("slurm", "scontrol-segv", "slurm-8.out", 139, "exit status 139"),
    ("slurm", "scontrol-timeout", "slurm-1.out", 124, "time limit"),
    ("slurm", "scontrol-cancelled-pending", "slurm-29.out", 143, "cancelled"),
    ("torque", "qstat-f-ok", "ok.o2", 0, "submitted job 2.login1"),
    ("torque", "qstat-f-failed", "failed.o3", 3, "exit status 3"),
    ("torque", "qstat-f-timeout", "timeout.o0", 124, "time limit"),
    ("torque", "qstat-f-deleted", "running.o24", 143, "exit status 143"),
    ("torque", "qstat-f-deleted-queued", "queued.o33", 2, "left no exit status"),
    ("torque", "qstat-f-output-variable", "out-20.login1.txt", 0, "submitted"),
    ("openpbs", "qstat-xf-ok", "ok.o2", 0, "submitted job 2.login1"),
    ("openpbs", "qstat-xf-not-found", "not-found.o7", 127, "exit status 127"),
    ("openpbs", "qstat-xf-timeout", "timeout.o0", 124, "time limit"),
    ("openpbs", "qstat-xf-dep-never", "dep-never.o5", 2, "left no exit status"),
])
def test_the_ending_becomes_the_exit_status(user, scheduler, case, log, status, words):
    ran = run(user, scheduler, [case], [log], status)
    assert ran.stdout == f"from {log}\n" and words in ran.stderr


@pytest.mark.parametrize("scheduler, case, log", [
    ("slurm", "scontrol-array", "slurm-14_{}.out"), ("torque", "qstat-tf-array", "array.o10-{}"),
    ("openpbs", "qstat-tf-array", "array.o10.{}"),
])
def test_an_array_fails_if_one_task_does(user, scheduler, case, log):
    ran = run(user, scheduler, [case], [log.format(task) for task in range(1, 5)], 1)
    assert "point 2, failed" in ran.stderr and len(ran.stdout.splitlines()) == 4


def test_torque_job_is_followed_from_running_to_its_end(user):
    assert "is running on login1" in run(user, "torque", ["qstat-f-running", "qstat-f-deleted"], ["running.o24"], 143).stderr


def test_openpbs_history_is_asked_for_once_the_job_has_finished(user):
    run(user, "openpbs", ["qstat-f-ok", "qstat-xf-ok"], ["ok.o2"], 0)
    assert (user.cwd / "asked").read_text() == "-f 2.login1\n-x -f 2.login1\n"


@pytest.mark.parametrize("scheduler, case", [
    ("slurm", "scontrol-unknown"), ("torque", "qstat-f-unknown"), ("openpbs", "qstat-f-unknown"),
])
def test_a_forgotten_job_is_not_a_success(user, scheduler, case):
    assert "outcome-unknown" in run(user, scheduler, [case], [], 2).stderr


@pytest.mark.parametrize("scheduler", ["torque", "openpbs"])
def test_a_generated_script_outlives_the_schedulers_memory(user, scheduler):
    user.command("qsub", f'(export PBS_O_WORKDIR=$PWD PBS_JOBID=2.login1; cd; bash "$1"); {replay(user, scheduler, "submit-ok")}')
    user.command("qstat", replay(user, scheduler, "qstat-f-unknown"))
    assert user.run("jobkit", "run", "--site", scheduler, "--run", "pwd; exit 9", status=9).stdout == f"{user.cwd}\n"


@pytest.mark.parametrize("scheduler, case, words", [
    ("slurm", "submit-bad-queue", "invalid partition"), ("torque", "submit-bad-queue", "Unknown queue"),
    ("torque", "submit-bad-option", "invalid option"), ("torque", "submit-too-many-cpus", "feasible nodes"),
    ("openpbs", "submit-over-walltime", "resource limits"),
])
def test_a_refusal_is_quoted(user, scheduler, case, words):
    user.command(CLIENTS[scheduler][0], replay(user, scheduler, case))
    found = user.finding("jobkit", "submit", "--site", scheduler, "--", "true")
    assert found["id"] == "request-rejected" and words in found["evidence"]


@pytest.mark.parametrize("answer, fault", [
    ("exit 0", "outcome-unknown"),
    ("echo 'sbatch: error: Socket timed out on send/recv operation' >&2; exit 1", "outcome-unknown"),
    ("echo 'sbatch: error: Unable to contact slurm controller' >&2; exit 1", "scheduler-silent"),
])
def test_a_lost_answer_is_no_success_and_is_not_retried(user, answer, fault):
    user.command("sbatch", f"echo called >>calls; {answer}")
    assert user.finding("jobkit", "run", "--site", "slurm", "--", "touch", "ran", status=2)["id"] == fault
    assert (user.cwd / "calls").read_text() == "called\n" and not (user.cwd / "ran").exists()
