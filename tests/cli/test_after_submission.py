"""status, logs, wait, cancel, explain and retry on site local, and what was stored by earlier releases."""
import json
import shutil

import pytest
from support import ROOT, toml, wait_for


def test_with_no_id_the_latest_job_is_meant_but_not_by_cancel(user):
    assert user.finding("jobkit", "wait", status=2)["id"] == "job-unknown"
    user.submit("--", "echo", "first")
    user.submit("--run", "echo second; exit 6")
    user.run("jobkit", "wait", status=6)
    assert user.run("jobkit", "logs").stdout == "second\n"
    for nothing in ([], [""]):
        assert user.finding("jobkit", "cancel", *nothing, status=2)["id"] == "usage"


@pytest.mark.parametrize("job, fault", [("99", "job-unknown"), ("1_5", "job-unknown"), ("1;2", "usage"), ("1_x", "usage")])
def test_an_id_that_names_nothing(user, job, fault):
    user.run("jobkit", "run", "--", "true")
    assert user.finding("jobkit", "logs", job, status=2)["id"] == fault


def test_wait_takes_several_jobs_and_fails_if_one_does(user):
    jobs = [user.submit("--run", f"exit {status}") for status in (0, 4, 0)]
    lines = user.run("jobkit", "wait", "--json", *jobs, status=4).stdout.splitlines()
    assert [json.loads(line)["state"] for line in lines] == ["succeeded", "failed", "succeeded"]


def test_cancel_stops_every_shape_of_a_study(user):
    job = user.submit("--sweep", "cpus=1,2", "--sweep", "n=a,b", "--run", "touch {cpus}{n}; sleep 99")
    wait_for((user.cwd / "1a").exists)
    assert "[>>>.......] 1 running, 3 queued" in user.run("jobkit", "status").stdout
    assert user.json("jobkit", "cancel", job)["cancelled"] == 4
    user.run("jobkit", "wait", job, status=143)
    assert user.jobs()[0]["counts"]["cancelled"] == 4 and not (user.cwd / "2a").exists()


def test_a_flag_beats_a_swept_shape_and_a_script_has_one_shape(user):
    user.write("s.toml", toml(run="echo {cpus} $OMP_NUM_THREADS {n}", sweep={"n": ["a", "b"], "cpus": [1, 2]}))
    assert user.run("jobkit", "run", "s.toml").stdout == "[0] 1 1 a\n[1] 1 1 b\n[2] 2 2 a\n[3] 2 2 b\n"
    assert user.run("jobkit", "run", "s.toml", "-c3").stdout == "[0] 3 3 a\n[1] 3 3 b\n"
    assert user.finding("jobkit", "script", "s.toml")["id"] == "not-expressible"
    assert user.finding("jobkit", "submit", "--sweep", "tasks=1,x", "--", "true", status=2)["id"] == "value-invalid"


def test_retry_doubles_the_time_where_it_ran_out_and_keeps_bytes_that_are_no_text(user):
    odd = b"caf\xe9".decode(errors="surrogateescape")
    user.run("jobkit", "run", "-t", "1s", "--sweep", "nap=0,1.3", "--run", f"sleep {{nap}}; echo {odd} >out{{nap}}", status=124)
    assert user.json("jobkit", "retry")["changes"] == ["time 1s -> 2s for point 1"]
    user.run("jobkit", "wait")
    assert (user.cwd / "out1.3").read_bytes() == b"caf\xe9\n"


def test_a_log_that_is_no_utf8_is_shown_as_it_is_and_explained(user):
    user.run("jobkit", "run", "--run", r"printf '\xff\xfd\0 write: Disk quota exceeded \xe9\n'; false", status=1)
    assert user.causes()[0] == "disk-quota"
    assert user.run("sh", "-c", "jobkit logs | cmp - job-1.out").stdout == ""


def test_a_log_that_appears_late_is_waited_for(user):
    user.command("sbatch", '(SLURM_JOB_ID=5 bash "${@: -1}" >late; sleep 1; mv late job-5.out) >/dev/null 2>&1 & echo 5')
    user.command("scontrol", "[[ -e $(echo $HOME/.local/state/jobkit/jobs/*/exit) ]] && echo Invalid job id >&2; exit 1")
    assert user.run("jobkit", "run", "--site", "slurm", "--run", "echo hello").stdout == "hello\n"


def test_another_jobs_log_of_the_same_name_is_not_blamed(user):
    log = user.write("log", "CUDA out of memory\n")
    user.run("touch", "-d", "1 hour ago", log)
    failing = user.submit("--run", "sleep .3; false")
    user.run("jobkit", "wait", user.submit("--after", failing, "-o", "log", "--", "true"), status=143)
    assert user.causes() == ["dependency-failed"]


def test_a_failure_without_a_known_cause_quotes_the_log(user):
    ran = user.run("jobkit", "run", "--run", "echo step 1; echo mesh is twisted; exit 9", status=9)
    assert "no known cause: it ended with status 9" in ran.stderr and "job-1.out:2: mesh is twisted" in ran.stderr


def test_a_success_is_doubted_only_on_proof(user):
    quiet = user.run("jobkit", "run", "--run", "echo 'CUDA out of memory'")
    assert "gpu-oom" not in quiet.stderr and user.json("jobkit", "explain")["findings"][0]["severity"] == "warning"
    twice = ["--run", "echo rank 0 of 1; echo rank 0 of 1"]
    assert "mpi-mismatch" not in user.run("jobkit", "run", *twice).stderr
    assert "warning[mpi-mismatch]" in user.run("jobkit", "run", "-n2", *twice).stderr
    assert user.causes()[:2] == ["mpi-mismatch", "failure-masked"]


def test_usage_adds_up_the_processes(user):
    eat = "python3 -c 'import time; x = bytearray(100 << 20); time.sleep(1.5)'"
    user.run("jobkit", "run", "--run", f"{eat} & {eat}; wait")
    assert 200 << 20 < user.json("jobkit", "explain")["usage"]["memory_bytes"] < 280 << 20


@pytest.mark.parametrize("damage", [b"", b"\xff\x00", b"x\ty\n", None])
def test_the_caches_can_be_damaged_without_harm(user, damage):
    user.run("jobkit", "run", "--", "false", status=1)
    before = user.jobs()
    for cache in (user.folders()[0] / "endings.json", user.home / ".local/state/jobkit/index.1"):
        cache.write_bytes(cache.read_bytes()[:-9] if damage is None else damage)
    assert user.jobs() == before


def test_old_jobs_are_counted_and_not_listed(user):
    for _ in range(22):
        user.run("jobkit", "run", "--", "true")
    assert user.run("jobkit", "status").stdout.splitlines()[21:] == ["2 older jobs are not shown; --all shows them"]
    assert len(user.run("jobkit", "status", "--all").stdout.splitlines()) == 23 == len(user.jobs()) + 1


def test_records_of_format_1_open_whole(user):
    """tests/released/format-1 was written by the first release, on Slurm and on site local."""
    shutil.copytree(ROOT / "tests/released/format-1", user.home / ".local/state/jobkit/jobs")
    for record in user.home.glob(".local/state/jobkit/jobs/*/record.json"):
        record.write_text(record.read_text().replace("/home/alice/work", str(user.cwd)))
    user.command("squeue", "")
    user.command("scontrol", "echo Invalid job id >&2; exit 1")
    user.command("sacct", "exit 1")
    user.write("sweep-1_1.out", '{"answer": 42}\n')
    assert [(job["id"], job["name"], job["points"], job["exit_status"]) for job in user.jobs()] == [
        ("1", "sweep", 3, 2), ("4", "plain", 1, 0), ("1", "here", 1, 5)]
    rows = user.json("jobkit", "report", "--site", "slurm", 1)["rows"]
    assert [(row["exit_status"], row["answer"]) for row in rows] == [(0, None), (0, 42), (2, None)]
    user.command("sbatch", 'echo "$*" >asked; echo 9')
    assert user.json("jobkit", "retry", "--site", "slurm", 1)["points"] == [2]
    assert "--array 2 " in (user.cwd / "asked").read_text()
