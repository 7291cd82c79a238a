"""Against a real Slurm and a real Lmod."""
import json
import os
import random
import shutil
import signal

import pytest
from support import AWKWARD, HAS_GPU, ROOT, SHOW_ARGUMENTS, generated_count, need, toml


def shown(cluster, job_id):
    return cluster.run("scontrol", "show", "job", job_id).stdout.split()


def test_count3s_built_after_module_load_counts_on_two_nodes(cluster):
    # The MPI compiler fails until its module is loaded, so the build cannot have done without.
    cluster.write("mpi/mpicxx", f'#!/bin/sh\nexec {shutil.which("mpicxx")} "$@"\n', executable=True)
    cluster.command("mpicxx", "exit 1")
    cluster.command("nvcc", "exit 1")
    cluster.use_lmod({"openmpi/4": f"prepend-path PATH {cluster.cwd}/mpi"})
    ran = cluster.run("jobkit", "run", ROOT / "jobs/count3s.toml", "-N2", "-n4", "-c2")
    assert f"count of 3: {generated_count(256 << 20)}\n" in ran.stdout
    assert "4 ranks x 2 threads" in ran.stdout and "on 2 nodes" in ran.stdout
    [cache] = cluster.home.glob(".local/state/jobkit/builds/*/cmake/CMakeCache.txt")
    assert f"MPI_CXX_COMPILER:FILEPATH={cluster.cwd}/mpi/mpicxx" in cache.read_text()


def test_a_misspelt_module_fails_the_job_and_is_named(cluster):
    cluster.use_lmod({"openmpi/4": "setenv WHICH four"})
    assert cluster.run("jobkit", "run", "--module", "openmpi", "--", "printenv", "WHICH").stdout == "four\n"
    failed = cluster.run("jobkit", "run", "--module", "opnempi", "--", "touch", "ran", status=1)
    assert "opnempi" in failed.stdout + failed.stderr and "unknown" in failed.stdout + failed.stderr
    assert not (cluster.cwd / "ran").exists()


def plain_sbatch(cluster, script, *options):
    """In a copy of the checkout, with no jobkit on PATH."""
    for folder in ("src/programs", "jobs"):
        shutil.copytree(ROOT / folder, cluster.cwd / folder)
    shutil.copytree(cluster.bin.parent / "include", cluster.cwd / "build/include")
    cluster.env["PATH"] = cluster.env["PATH"].replace(f"{cluster.bin}:", "")
    cluster.run("sbatch", "--wait", "--output=log", *options, script, status=None)
    return (cluster.cwd / "log").read_text()


def test_the_shipped_count3s_script_runs_under_plain_sbatch(cluster):
    cluster.command("nvcc", "exit 1")
    cluster.use_lmod({"gcc/12": "", "cmake/3": "", "openmpi/4": ""})
    assert "count of 3: 27264365\n" in plain_sbatch(cluster, "jobs/count3s.alliance.sbatch")


def test_the_shipped_gpu_add_script_builds_within_its_400_megabytes(cluster):
    need("nvcc")
    assert ("2+7=9" if HAS_GPU else "gpu-add: no NVIDIA driver") in plain_sbatch(cluster, "jobs/gpu-add.slurm.sbatch", "-pgpu")


@pytest.mark.gpu
def test_gpu_jobs(cluster):
    assert cluster.run("jobkit", "run", ROOT / "jobs/gpu-add.toml", "-p", "gpu").stdout == "2+7=9\n"
    ran = cluster.run("jobkit", "run", ROOT / "jobs/count3s.toml", "-p", "gpu", "--gpus", 1, "--", "count3s", "--device", "gpu")
    assert f"count of 3: {generated_count(256 << 20)}\n" in ran.stdout and "2 ranks x 1 GPU" in ran.stdout


def test_slurm_understands_the_request_whatever_the_shell_exports(cluster):
    job = cluster.run("jobkit", "submit", "-J", "it's #1", "-t", "90m", "--mem", "1.5G", "-n2", "-c3", "--gpus", "h100:1",
                      "-p", "gpu", "--directive=--hold", "--", "true",
                      env={"SBATCH_TIMELIMIT": "1", "SBATCH_PARTITION": "cpu"}).stdout
    assert job.strip().isdigit()
    assert {"JobName=it's", "#1", "TimeLimit=01:30:00", "MinMemoryNode=1.50G", "NumTasks=2", "CPUs/Task=3",
            "Partition=gpu", "TresPerNode=gres:gpu:h100:1"} <= set(shown(cluster, job.strip()))


def test_arguments_reach_every_rank_as_text(cluster):
    ran = cluster.run("jobkit", "run", "-n2", "--", *SHOW_ARGUMENTS, *AWKWARD)
    assert [json.loads(line) for line in ran.stdout.splitlines()] == [AWKWARD, AWKWARD]
    assert not (cluster.cwd / "pwned").exists()


@pytest.mark.parametrize("name", ["with space", "100%j é'\""])
def test_the_job_starts_and_logs_in_an_oddly_named_directory(cluster, name):
    cluster.cwd /= name
    cluster.cwd.mkdir()
    assert cluster.run("jobkit", "run", "-o", "logs/%j.txt", "--run", "pwd; exit 3", status=3).stdout == f"{cluster.cwd}\n"


def test_a_sweep_is_one_array_and_fails_if_a_task_does(cluster):
    cluster.write("s.toml", toml(run="echo {v}; [[ {v} != b ]]", sweep={"v": ["a a", "b", "$c"]}))
    ran = cluster.run("jobkit", "run", "s.toml", status=1)
    assert sorted(ran.stdout.splitlines()) == ["[0] a a", "[1] b", "[2] $c"] and "point 1, failed" in ran.stderr


def test_a_script_saved_on_windows_is_submitted_as_a_cleaned_copy(cluster):
    cluster.write("old.sh", "\ufeff#!/bin/bash\r\n#SBATCH -J from-header\r\necho $SLURM_JOB_NAME $SLURM_NTASKS\r\n")
    cluster.run("sbatch", "old.sh", status=1)
    ran = cluster.run("jobkit", "run", "old.sh", "-n3")
    assert ran.stdout == "from-header 3\n" and "cleaned copy" in ran.stderr


def test_ctrl_c_leaves_the_job_alone_and_says_how_to_cancel_it(cluster):
    running = cluster.start("jobkit", "run", "--directive=--hold", "--", "true")
    job = running.stderr.readline().split()[3]
    assert "is queued: you have put it on hold" in running.stderr.readline()
    running.send_signal(signal.SIGINT)
    assert running.wait(30) == 130
    assert f"jobkit cancel {job}" in running.stderr.read()
    assert "JobState=PENDING" in shown(cluster, job)


def test_a_cancelled_job_is_a_failure_though_slurm_reports_0(cluster):
    running = cluster.start("jobkit", "run", "--run", "trap 'exit 0' TERM; echo started; sleep 99 & wait")
    job = running.stderr.readline().split()[3]
    assert running.stdout.readline() == "started\n"
    cluster.run("scancel", job)
    assert running.wait(60) == 143


def test_a_refusal_submits_nothing(cluster):
    found = cluster.finding("jobkit", "submit", "-p", "nosuch", "--", "true")
    assert found["id"] == "request-rejected" and "nosuch" in found["evidence"]
    assert cluster.finding("jobkit", "submit", "--after", "999999", "--", "true")["id"] == "dependency-failed"
    assert not list(cluster.home.glob(".local/state/jobkit/jobs/*"))


def test_shell_opens_on_a_compute_node_with_the_modules(cluster):
    cluster.use_lmod({"tool/1": "setenv WHICH one"})
    ran = cluster.run("jobkit", "shell", "-p", "gpu", "--module", "tool", stdin='echo "$(hostname) $WHICH"\n')
    assert "g1 one\n" in ran.stdout


@pytest.mark.gpu
def test_env_check_knows_whether_its_job_has_a_gpu(cluster):
    srun = ["srun", "-p", "gpu", "-t", "1"]
    report = cluster.json(*srun, "--gres=gpu:1", "env-check", "gpu-add", "--require=gpu")
    assert (report["facts"]["place"], report["facts"]["gpus_visible"]) == ("job", 1)
    hidden = cluster.json(*srun, "--gres=gpu:1", "env", "CUDA_VISIBLE_DEVICES=", "env-check", status=1)
    assert "gpu-hidden" in [found["id"] for found in hidden["findings"]]


def test_env_check_in_a_job_and_on_the_login_node(cluster):
    facts = cluster.json("env-check", "count3s")["facts"]
    assert (facts["scheduler"], facts["place"]) == ("slurm", "login-node")
    assert cluster.json("srun", "-t", "1", "env-check")["facts"]["place"] == "job"


def test_random_bytes_arrive_as_arguments_and_as_swept_values(cluster, pytestconfig):
    chance = random.Random(pytestconfig.getoption("seed"))
    alphabet = [*range(1, 256), *b"'\"$`\\{}()!#~*= \n\r;&%:" * 8]
    texts = [bytes(chance.choices(alphabet, k=chance.randrange(40))) for _ in range(60)]
    arguments, values = texts[:50], [text.replace(b",", b".") for text in texts[50:]]
    show = ["python3", "-c", "import os, sys; print(*('x' + os.fsencode(word).hex() for word in sys.argv[1:]))"]
    ran = cluster.run("jobkit", "run", "--sweep", os.fsdecode(b"swept=" + b",".join(values)), "--", *show, "{swept}", *map(os.fsdecode, arguments))
    assert sorted(ran.stdout.splitlines()) == [f"[{point}] " + " ".join("x" + text.hex() for text in [value, *arguments])
                                               for point, value in enumerate(values)]


def test_a_whole_life_in_oddly_named_folders(cluster):
    name = "é \"50%j\" it's $x"
    cluster.cwd, cluster.env["HOME"] = cluster.cwd / name / name, str(cluster.cwd / name)
    cluster.cwd.mkdir(parents=True)
    cluster.run("jobkit", "run", "--snapshot", "--sweep", "n=0,1", "--run", 'echo {n} >out{n}; [[ {n} == 0 || -e ~/ok ]]', status=1)
    cluster.write("../ok", "")
    cluster.run("jobkit", "retry")
    cluster.run("jobkit", "wait")
    assert [row["state"] for row in cluster.json("jobkit", "report")["rows"]] == ["succeeded"] * 2
    assert {"out0", "out1"} <= set(cluster.json("jobkit", "bundle")["files"])
