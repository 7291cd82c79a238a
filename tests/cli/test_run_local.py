import json
import os
import signal

import pytest
from support import AWKWARD, HAS_GPU, SHOW_ARGUMENTS, toml, wait_for


def is_alive(pid):
    try:
        with open(f"/proc/{pid}/stat") as stat:
            return stat.read().split()[2] != "Z"
    except FileNotFoundError:
        return False


def test_run_streams_the_log_and_exits_with_the_jobs_status(user):
    assert user.run("jobkit", "run", "--run", "pwd; echo err >&2; exit 7", status=7).stdout == f"{user.cwd}\nerr\n"
    assert (user.cwd / "job-1.out").read_text() == f"{user.cwd}\nerr\n"


def test_the_log_is_shown_while_the_job_runs(user):
    running = user.start("jobkit", "run", "--run", "echo first; until [[ -e go ]]; do sleep 0.02; done")
    assert running.stdout.readline() == "first\n"
    user.write("go", "")
    assert running.wait(30) == 0


def test_shell_text_stops_at_the_first_failure(user):
    assert user.run("jobkit", "run", "--run", "false | cat\necho reached", status=1).stdout == ""


def test_submit_prints_the_id_alone_and_leaves_a_versioned_record(user):
    assert user.run("jobkit", "submit", "-o", "logs/%x.txt", "--", "echo", "hi").stdout == "1\n"
    [record] = (user.home / ".local/state/jobkit/jobs").glob("*/record.json")
    assert json.loads(record.read_text()).items() >= {"format": 2, "id": "1", "site": "local"}.items()
    log = user.cwd / "logs/echo.txt"
    wait_for(lambda: log.exists() and log.read_text() == "hi\n")


def test_arguments_and_variables_stay_text(user):
    assert json.loads(user.run("jobkit", "run", "--", *SHOW_ARGUMENTS, *AWKWARD).stdout) == AWKWARD
    value = "".join(AWKWARD)
    shown = user.run("jobkit", "run", "--env", f"V={value}", "--run", f'{SHOW_ARGUMENTS[0]} -c "{SHOW_ARGUMENTS[2]}" "$V"')
    assert json.loads(shown.stdout) == [value]
    assert not (user.cwd / "pwned").exists()


@pytest.mark.parametrize("run", [["bash", "-c", 'printf %s "$0"', "<{v}>"], "printf %s '<'{v}'>'", "printf %s '<{v}>'",
                                 'printf %s "<{v}>"', "head -c -1 <<END\n<{v}>\nEND"])
def test_swept_values_stay_text(user, run):
    user.write("s.toml", toml(run=run, sweep={"v": AWKWARD}))
    user.run("jobkit", "run", "s.toml")
    logs = [(user.cwd / f"s-1_{point}.out").read_bytes().decode() for point in range(len(AWKWARD))]
    assert logs == [f"<{value}>" for value in AWKWARD]
    assert not (user.cwd / "pwned").exists()


def test_a_sweep_runs_every_combination_and_fails_if_one_does(user):
    ran = user.run("jobkit", "run", "--sweep", "a=0,5", "--sweep", "b=x,y", "--run", "echo {a}{b}; exit {a}", status=5)
    assert sorted(ran.stdout.splitlines()) == ["[0] 0x", "[1] 0y", "[2] 5x", "[3] 5y"]


def test_ranks_and_threads(user):
    log = user.run("jobkit", "run", "-n3", "-c2", "--", "count3s", "--size", "1K", "--json").stdout
    report = json.loads(log.splitlines()[-1])  # the launcher may warn first
    assert (report["ranks"], report["threads"]) == (3, 2)


def test_the_time_limit_ends_the_job_and_all_it_started(user):
    ran = user.run("jobkit", "run", "-t", "1s", "--run", "setsid sleep 99 & echo $!; sleep 99", status=124)
    assert "time limit" in ran.stderr
    assert not is_alive(ran.stdout.split()[0])


def test_ctrl_c_cancels_a_local_job(user):
    running = user.start("jobkit", "run", "--run", "echo $$; sleep 99")
    pid = running.stdout.readline().strip()
    running.send_signal(signal.SIGINT)
    assert running.wait(30) == 130
    assert not is_alive(pid)


def test_after(user):
    first = user.run("jobkit", "submit", "--run", "sleep 0.3; echo made >file").stdout.strip()
    assert user.run("jobkit", "run", "--after", first, "--", "cat", "file").stdout == "made\n"
    failing = user.run("jobkit", "submit", "--run", "sleep 0.3; false").stdout.strip()
    assert user.run("jobkit", "run", "--after", failing, "--", "touch", "ran", status=None).returncode != 0
    assert not (user.cwd / "ran").exists()


@pytest.mark.parametrize("mark, end, is_noted", [("", "\n", False), ("", "\r\n", True), ("\ufeff", "\n", True)])
def test_an_existing_script_runs_as_a_cleaned_copy(user, mark, end, is_noted):
    text = f"{mark}#!/bin/sh{end}echo ok{end}".encode()
    path = user.write("old.sh", text)
    ran = user.run("jobkit", "run", "old.sh")
    assert (ran.stdout, "note[crlf]" in ran.stderr, path.read_bytes()) == ("ok\n", is_noted, text)


def test_a_script_for_another_scheduler_is_refused(user):
    user.write("old.sh", "#!/bin/bash\n#SBATCH -t 10\ntrue\n")
    found = user.finding("jobkit", "script", "--site", "torque", "old.sh")
    assert (found["id"], found["line"]) == ("directive-ignored", 2)
    assert user.json("jobkit", "script", "--site", "slurm", "old.sh")["findings"] == []


@pytest.mark.parametrize("flags, fault", [(["--mem", "900T"], "site-limit"), (["--gpus", 99 if HAS_GPU else 1], "gpu-missing")])
def test_what_this_machine_lacks_is_refused(user, flags, fault):
    assert user.finding("jobkit", "run", *flags, "--", "true")["id"] == fault


@pytest.mark.parametrize("home", [None, "/proc/read-only"])
def test_a_job_runs_without_a_place_for_records(user, home):
    assert user.run("jobkit", "run", "--", "echo", "ok", env={"HOME": home, "TMPDIR": user.cwd}).stdout == "ok\n"


def test_shell_has_the_jobs_variables_and_status(user):
    assert user.run("jobkit", "shell", "-c3", "--env", "A=b", stdin='echo "$A$OMP_NUM_THREADS"; exit 4', status=4).stdout == "b3\n"


def test_the_tools_start_under_a_broken_library_path(user):
    user.write("lib/libc.so.6", os.urandom(999))
    for tool in ("jobkit", "env-check"):
        assert user.run(tool, "--version", env={"LD_LIBRARY_PATH": user.cwd / "lib"}).stdout.startswith(tool)
