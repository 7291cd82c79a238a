"""Whatever goes wrong, no job is lost, doubled or wrongly called a success. Against a real Slurm without accounts."""
import os
import signal
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from support import SANDBOX_TOOL, wait_for

HOLD = "--directive=--hold"


@pytest.fixture
def user_of_slurm(small_cluster):
    small_cluster.forget_jobs()
    return small_cluster


def in_queue(user):
    return sorted(set(user.run("squeue", "-h", "-t", "all", "-o", "%F").stdout.split()), key=int)


def test_the_outcome_outlives_the_controllers_memory_and_a_reused_id_is_a_new_job(user_of_slurm):
    user = user_of_slurm
    user.write("old.sh", "#!/bin/bash\n")
    ids = [user.submit("--run", run) for run in ("exit 3", "trap : EXIT; exec true", "kill -9 $$")] + [user.submit("old.sh")]
    wait_for(lambda: not user.run("squeue", "-h").stdout)
    user.forget_jobs()
    assert user.submit(HOLD, "--", "true") == ids[0]
    assert user.run("sbatch", "--parsable", "--hold", "--wrap=true").stdout.strip() == ids[1]
    assert sorted((job["id"], job["state"]) for job in user.jobs()) == sorted(
        [*zip(ids, ("failed", "succeeded", "unknown", "unknown")), (ids[0], "queued"), (ids[1], "queued")])
    assert [user.jobs(job)[0]["state"] for job in ids[:2]] == ["queued", "queued"]
    for job in ids[2:]:
        assert user.finding("jobkit", "wait", job, status=2)["id"] == "outcome-unknown"
    assert user.finding("jobkit", "retry", ids[3], status=2)["id"] == "outcome-unknown"
    assert len(in_queue(user)) == 2


def test_the_controller_is_down(user_of_slurm):
    user = user_of_slurm
    job = user.submit("--run", "touch began; until [[ -e go ]]; do sleep .1; done")
    held = user.submit(HOLD, "--", "true")
    wait_for((user.cwd / "began").exists)
    user.run(SANDBOX_TOOL, "stop", user.sandbox)
    try:
        waiting = user.start("jobkit", "wait", job)
        assert user.finding("jobkit", "submit", "--", "touch", "ran", status=2)["id"] == "scheduler-silent"
        assert [one["state"] for one in user.jobs(status=2)] == ["running", "queued"]
        assert user.finding("jobkit", "cancel", held, status=2)["id"] == "scheduler-silent"
        assert "does not answer" in waiting.stderr.readline()
    finally:
        user.run(SANDBOX_TOOL, "resume", user.sandbox)
    user.write("go", "")
    assert waiting.wait(60) == 0
    assert in_queue(user) == [job, held] and len(user.folders()) == 2


def test_sbatch_times_out_after_the_job_was_accepted(user_of_slurm):
    user = user_of_slurm
    controller = int((user.sandbox / "slurmctld.pid").read_text())
    calls = user.count_calls("sbatch")
    os.kill(controller, signal.SIGSTOP)
    try:
        submitting = user.start("jobkit", "submit", HOLD, "--", "true")
        assert "answer was lost" in submitting.stderr.readline()
    finally:
        os.kill(controller, signal.SIGCONT)
    assert submitting.communicate(timeout=60)[0].split() == in_queue(user) == ["1"]
    assert submitting.returncode == 0 and calls() == ["sbatch"]


def test_killed_between_two_parts_the_rest_is_found_and_submitted_once(user_of_slurm):
    user = user_of_slurm
    user.command("sbatch", f'{user.sandbox}/bin/sbatch "$@"; [[ $* != *part-2* || -e killed ]] || {{ touch killed; kill -9 $PPID; }}')
    user.run("jobkit", "submit", "--sweep", "cpus=1,2,3", "--run", "echo {cpus} >>ran", status=-9)
    assert user.jobs()[0]["ids"] == ["1", "2"]
    user.run("jobkit", "wait", status=1)
    assert user.causes()[0] == "not-submitted"
    assert user.json("jobkit", "retry")["points"] == [2]
    user.run("jobkit", "wait")
    assert sorted((user.cwd / "ran").read_text().split()) == ["1", "2", "3"]


def test_killed_at_any_moment(user_of_slurm):
    user = user_of_slurm
    for step in range(40):
        submitting = user.start("jobkit", "submit", HOLD, "--", "true")
        time.sleep(step / 1500)
        submitting.kill()
        submitting.communicate()
    wait_for(lambda: subprocess.run(["pgrep", "-f", f"{user.home}/.local"], stdout=subprocess.DEVNULL).returncode != 0)
    status = user.json("jobkit", "status")
    assert sorted((job["id"] for job in status["jobs"] if job["id"]), key=int) == in_queue(user) and not status["findings"]
    assert {job["state"] for job in status["jobs"]} <= {"queued", "failed"}


def test_fifty_submits_and_ten_retries_at_once(user_of_slurm):
    user = user_of_slurm
    with ThreadPoolExecutor(50) as pool:
        ids = list(pool.map(lambda number: user.submit("-J", f"n{number}", HOLD, "--", "true"), range(50)))
        assert {job["id"]: job["name"] for job in user.jobs()} == {job: f"n{number}" for number, job in enumerate(ids)}
        user.run("jobkit", "cancel", ids[0])
        list(pool.map(lambda _: user.run("jobkit", "retry", ids[0], status=None), range(10)))
    assert len(in_queue(user)) == len(user.folders()) == 51


def test_a_full_disk_loses_no_job(user_of_slurm):
    user = user_of_slurm
    state = user.home / ".local"
    state.mkdir()
    user.env["TMPDIR"] = str(user.cwd)
    user.run("mount", "-t", "tmpfs", "-o", "size=64k", "tmpfs", state)
    try:
        earlier = user.submit(HOLD, "--", "true")
        user.run("dd", "if=/dev/zero", f"of={state}/filler", "bs=512", status=1)
        job = user.submit("--run", "exit 5")
        user.run("jobkit", "wait", status=5)
        assert [(one["id"], one["state"]) for one in user.jobs()] == [(earlier, "queued"), (job, "failed")]
    finally:
        user.run("umount", "--lazy", state)


def test_a_corrupt_record_is_named_and_its_job_stays_in_reach(user_of_slurm):
    user = user_of_slurm
    user.submit("--", "true")
    job = user.submit("--run", "exit 4")
    (user.folders()[-1] / "record.json").write_text('{"format": 2, "parts": [{"id')
    assert user.finding("jobkit", "wait", status=2)["id"] == "record-corrupt"
    user.run("jobkit", "wait", job, status=4)
    status = user.json("jobkit", "status")
    assert len(status["jobs"]) == 2 and [found["id"] for found in status["findings"]] == ["record-corrupt"]


def test_a_refused_part_leaves_the_earlier_ones_known(user_of_slurm):
    user = user_of_slurm
    refused = user.json("jobkit", "submit", HOLD, "--sweep", "cpus=1,99", "--", "true", status=1)["findings"]
    assert [found["id"] for found in refused] == ["not-submitted", "request-rejected"]
    [job] = user.jobs()
    assert (job["counts"]["queued"], job["counts"]["failed"]) == (1, 1)
