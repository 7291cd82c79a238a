"""status, logs, wait, cancel, explain, retry and sweeps, against a real Slurm without accounts."""
import json
import shutil

from support import AWKWARD, ROOT, SHOW_ARGUMENTS, toml, wait_for

HOLD = "--directive=--hold"
EAT = "python3 -c 'import time; x = bytearray({} << 20); time.sleep(2)'"


def sbatch(cluster, *arguments):
    return cluster.run("sbatch", "--parsable", *arguments).stdout.strip()


def test_status_is_one_table_from_two_calls_at_most(cluster):
    failed = cluster.submit("-J", "failed", "--run", "exit 3")
    cluster.run("jobkit", "wait", status=3)
    held = cluster.submit("-J", "held", HOLD, "--sweep", "n=1,2,3", "--", "true")
    later = cluster.submit("-J", "later", "--directive=--begin=now+1day", "--", "true")
    stranger = sbatch(cluster, "-J", "a|b c", "--hold", "--array=1-7:2", "--wrap=true")
    calls = cluster.count_calls("squeue", "scontrol", "sacct", "sinfo")
    # The user's own settings for squeue must hide nothing.
    jobs = {job["id"]: job for job in cluster.jobs(env={"SQUEUE_STATES": "R", "SQUEUE_PARTITION": "gpu"})}
    assert calls() == ["squeue"]
    assert (jobs[failed]["state"], jobs[failed]["exit_status"]) == ("failed", 3)
    assert jobs[held]["counts"]["queued"] == 3 and "you have put it on hold" in jobs[held]["detail"]
    assert jobs[later]["expected_start"] > jobs[later]["submitted"]
    assert (jobs[stranger]["name"], jobs[stranger]["points"]) == ("a|b c", 4)
    assert "[..........] 3 queued" in cluster.run("jobkit", "status").stdout
    assert "expected to start" in cluster.run("jobkit", "explain", later).stdout


def test_a_job_that_jobkit_did_not_submit_is_waited_for_explained_and_retried(cluster):
    cluster.write("old.sh", "#!/bin/bash\necho on $SLURM_JOB_PARTITION with $SLURM_CPUS_PER_TASK\n./missing\n")
    job = sbatch(cluster, "-p", "gpu", "-c3", "-o", "fixed.log", "old.sh")
    cluster.run("jobkit", "wait", job, status=127)
    first = cluster.run("jobkit", "logs", job).stdout
    [found, _] = cluster.json("jobkit", "explain", job, status=1)["findings"]
    assert found["id"] == "path-missing" and "line 3 of the script: ./missing" in found["evidence"]
    cluster.write("missing", "#!/bin/sh\n", executable=True)
    again = cluster.run("jobkit", "retry", job).stdout.strip()
    cluster.run("jobkit", "wait", again)
    assert cluster.run("jobkit", "logs").stdout == "on gpu with 3\n"
    assert (cluster.cwd / "fixed.log").read_text() == first


def test_the_record_in_somebody_elses_folder_is_not_read(cluster):
    job = cluster.submit("--snapshot", HOLD, "--", "true")
    cluster.run("scancel", job)
    [script] = cluster.cwd.glob(".jobkit-snapshot-*/return")
    script.write_text(f"touch {cluster.cwd}/ran\n")
    assert cluster.jobs(job, env={"HOME": cluster.cwd})[0]["state"] == "cancelled"
    assert not (cluster.cwd / "ran").exists()
    cluster.jobs(job)
    assert (cluster.cwd / "ran").exists()


def test_a_completed_job_that_really_failed_is_flagged(cluster):
    cluster.use_lmod({"tool/1": ""})
    cluster.write("masked.sh", "#!/bin/bash\nsource /usr/share/lmod/lmod/init/bash\nmodule load nosuch/1\necho done\n")
    job = cluster.submit("--force", "masked.sh")
    cluster.run("jobkit", "wait", job)
    assert cluster.causes(job)[:2] == ["module-unknown", "failure-masked"]


def test_the_script_is_blamed_for_what_its_ignored_directive_caused(cluster):
    cluster.write("late.sh", f"#!/bin/bash\n#SBATCH --mem=20M\ncd .\n#SBATCH --mem=1G\n{EAT.format(200)}\n")
    cluster.run("jobkit", "run", "--force", "late.sh", status=137)
    [cause, effect, *_] = cluster.json("jobkit", "explain", status=1)["findings"]
    assert (cause["id"], cause["line"], effect["id"]) == ("directive-ignored", 4, "host-oom")


def test_retry_runs_only_the_failed_points_and_raises_memory_only_where_it_ran_out(cluster):
    run = f"echo {{mb}} >>ran; [[ {{mb}} != 2 || -e mended ]]; {EAT.format('{mb}')}"
    cluster.write("s.toml", toml(run=run, memory="60M", output="out-%a.txt", sweep={"mb": [1, 150, 2, 3]}))
    ran = cluster.run("jobkit", "run", "s.toml", status=137)
    assert "error[host-oom]: point 1 (mb=150)" in ran.stderr
    before = {log: log.read_bytes() for log in cluster.cwd.glob("out-*")}
    cluster.write("mended", "")
    cluster.write("ran", "")
    cluster.cwd, work = cluster.home, cluster.cwd
    retried = cluster.json("jobkit", "retry")
    assert retried["points"] == [1, 2] and "memory 60M -> 240M for point 1" in retried["changes"]
    cluster.run("jobkit", "wait")
    assert sorted((work / "ran").read_text().split()) == ["150", "2"]
    assert before == {log: log.read_bytes() for log in before}
    assert [row["state"] for row in cluster.json("jobkit", "report")["rows"]] == ["succeeded"] * 4
    assert cluster.json("jobkit", "retry", ran.stderr.split()[3])["id"] is None


def test_retry_of_an_array_script_takes_the_failed_indices(cluster):
    cluster.write("a.sh", "#!/bin/bash\n#SBATCH -a 3-9:3\necho $SLURM_ARRAY_TASK_ID\n[[ $SLURM_ARRAY_TASK_ID == 6 || -e ok ]]\n")
    cluster.run("jobkit", "run", "a.sh", status=1)
    cluster.write("ok", "")
    assert cluster.json("jobkit", "retry", "-t", "7m")["points"] == [3, 9]
    assert sorted(cluster.run("jobkit", "logs", "-f").stdout.splitlines()) == ["[3] 3", "[9] 9"]


def test_a_thousand_points_are_one_call(cluster):
    calls = cluster.count_calls("sbatch", "scontrol", "squeue")
    job = cluster.submit(HOLD, "--max-running", 7, "--sweep", "n=" + ",".join(map(str, range(1000))), "--", "echo", "{n}")
    assert calls() == ["sbatch"]
    assert "ArrayTaskId=0-999%7" in cluster.run("scontrol", "show", "job", job).stdout
    cluster.run("jobkit", "cancel", f"{job}_500")
    assert cluster.jobs(job)[0]["counts"] == dict(queued=999, cancelled=1, running=0, succeeded=0, failed=0, unknown=0)
    cluster.run("jobkit", "cancel", job)
    cluster.run("jobkit", "wait", job, status=143)


def test_a_sweep_over_the_array_limit_is_split_and_keeps_its_cap_and_its_numbers(small_cluster):
    values = AWKWARD[:11]
    run = [*SHOW_ARGUMENTS, "{v}"]
    small_cluster.write("s.toml", toml(run=run, output="logs/%a.txt", sweep={"v": values}, **{"max-running": 5}))
    submitted = small_cluster.json("jobkit", "submit", "s.toml")
    assert len(submitted["ids"]) == 3
    assert f"afterany:{submitted['ids'][1]}" in small_cluster.run("scontrol", "show", "job", submitted["ids"][2]).stdout
    small_cluster.run("jobkit", "wait", submitted["id"])
    logs = small_cluster.cwd / "logs"
    assert [json.loads((logs / f"{point}.txt").read_text()) for point in range(11)] == [[value] for value in values]
    assert len(list(logs.iterdir())) == 11


def test_the_shipped_scaling_study(cluster):
    cluster.command("nvcc", "exit 1")
    submitted = cluster.json("jobkit", "submit", ROOT / "jobs/count3s-scaling.toml", "--sweep", "tasks=1,2", "--sweep", "size=1M,4M")
    assert len(submitted["ids"]) == 2
    cluster.run("jobkit", "wait", submitted["ids"][1])
    rows = cluster.json("jobkit", "report")["rows"]
    assert [(row["ranks"], row["bytes"] >> 20) for row in rows] == [(1, 1), (1, 4), (2, 1), (2, 4)]
    assert rows[3]["speedup"] == round(rows[1]["seconds"] / rows[3]["seconds"], 2)


def test_a_dependent_never_runs_after_any_part_has_failed(cluster):
    study = cluster.submit("--sweep", "cpus=1,2", "--run", "until [[ -e go ]]; do sleep .1; done; [[ {cpus} == 1 || -e ok ]]")
    dependent = cluster.submit("--after", study, "--", "touch", "ran")
    cluster.write("go", "")
    cluster.run("jobkit", "wait", dependent, status=143)
    assert cluster.causes(dependent) == ["dependency-failed"]
    assert cluster.finding("jobkit", "retry", dependent)["id"] == "dependency-failed"
    assert not (cluster.cwd / "ran").exists()
    cluster.write("ok", "")
    cluster.run("jobkit", "retry", study)
    cluster.run("jobkit", "wait", cluster.run("jobkit", "retry", dependent).stdout.strip())
    assert (cluster.cwd / "ran").exists()


def test_wait_does_not_wait_for_a_job_that_will_never_start(cluster):
    stuck = sbatch(cluster, f"--dependency=afterok:{sbatch(cluster, '--wrap=false')}", "--wrap=true")
    assert cluster.finding("jobkit", "wait", stuck)["id"] == "dependency-failed"
    assert cluster.causes(stuck) == ["dependency-failed"]


def test_a_snapshot_of_a_script_runs_what_was_submitted(cluster):
    cluster.write("input", "then\n")
    cluster.write("old.sh", "#!/bin/bash\n#SBATCH --hold -o old.log\ncd $SLURM_SUBMIT_DIR\nmkdir out; cp input out/result\n")
    job = cluster.submit("--snapshot", "old.sh")
    cluster.write("input", "now\n")
    cluster.run("scontrol", "release", job)
    cluster.run("jobkit", "wait")
    assert [(cluster.cwd / name).read_text() for name in ("out/result", "input", "old.log")] == ["then\n", "now\n", ""]


def test_a_log_that_a_requeue_truncates_is_followed_from_its_new_start(cluster):
    run = 'if [[ $SLURM_RESTART_COUNT ]]; then echo the second run, which is longer; else echo first; sleep 99; fi'
    job = cluster.submit("--run", run)
    following = cluster.start("jobkit", "logs", "-f")
    assert following.stdout.readline() == "first\n"
    cluster.run("scontrol", "requeue", job)
    wait_for(lambda: cluster.jobs(job)[0]["state"] == "queued")
    # The node refuses a new run within the second in which it ended the old one.
    cluster.run("scontrol", "update", f"job={job}", "starttime=now+3")
    assert following.communicate(timeout=60)[0].endswith("the second run, which is longer\n")
    cluster.run("jobkit", "wait", job)


def test_usage_counts_every_task_and_the_accounts_outlast_the_controller(accounted_cluster):
    user = accounted_cluster
    job = user.submit("-n4", "-N2", "--mem", "4G", "-t", "2h", "--", "python3", "-c",
                      "import time; x = bytearray(100 << 20); time.sleep(3)")
    user.write("old.sh", "#!/bin/bash\nexit 7\n")
    script = user.submit("old.sh")
    user.run("jobkit", "wait", job)
    wait_for(lambda: (user.json("jobkit", "explain", job)["usage"]["memory_bytes"] or 0) > 200 << 20)
    explained = user.json("jobkit", "explain", job)
    assert explained["usage"]["memory_bytes"] < 300 << 20 and explained["usage"]["asked"]["cpus"] == 4
    assert "--time 5m, --mem 384M" in explained["findings"][0]["fix"]

    user.forget_jobs()
    assert sbatch(user, "--wait", "--wrap=true") == job
    assert sbatch(user, "--wait", "-J", "old.sh", "--wrap=true") == script
    user.forget_jobs()
    calls = user.count_calls("squeue", "scontrol", "sacct")
    assert [one["exit_status"] for one in user.jobs()] == [0, 7] and calls() == ["squeue", "sacct"]
    shutil.rmtree(user.home / ".local")
    assert user.jobs(job)[0]["name"] == "wrap"
