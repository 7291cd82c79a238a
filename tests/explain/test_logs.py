"""explain on bare logs. The logs in logs/ are written after public reports, and their causes are model-labelled."""
import csv
import gzip
import json
import re
from pathlib import Path

import pytest
from support import ROOT

LOGS = Path(__file__).parent / "logs"
EXPECTED = [(row["file"], row["fault"]) for row in csv.DictReader((LOGS / "expected.tsv").open(), delimiter="\t")]
PROGRESS = "".join(f"step {step} of 9000, residual error = 1e-9\n" for step in range(400))
EXIT = "srun: error: n1: task 0: Exited with exit code 1\n"


def cause(user, log):
    """The id of the error that explain puts first, or "none"."""
    findings = user.json("jobkit", "explain", user.write("job.log", log), status=None)["findings"]
    errors = [found for found in findings if found["severity"] == "error"]
    assert errors == findings[:len(errors)] and len(errors) <= 1
    return errors[0]["id"] if errors else "none"


@pytest.mark.parametrize("name, fault", EXPECTED)
def test_examples_however_they_were_saved(user, name, fault):
    log = (LOGS / name).read_bytes()
    coloured = re.sub(rb"(?m)^(?=.)", b"\x1b[0m", log.replace(b"\n", b"\x1b[0m\n"))
    for saved in (log, b"\xef\xbb\xbf" + log.replace(b"\n", b"\r\n"), b"\xff\0\xfe\n" + log.rstrip(), PROGRESS.encode() * 20 + log, coloured):
        assert cause(user, saved) == fault


def table(name):
    """Lines of an id, a tab, and a log with \\n for its line ends."""
    lines = (Path(__file__).parent / name).read_text().splitlines()
    return [(line.split("\t")[0], line.split("\t")[1].replace("\\n", "\n") + "\n") for line in lines if line and line[0] != "#"]


def explain_all(user, cases):
    files = [user.write(f"{number}.log", log) for number, (_, log) in enumerate(cases)]
    answers = map(json.loads, user.run("jobkit", "explain", "--json", *files, status=None).stdout.splitlines())
    return [next((found["id"] for found in answer["findings"] if found["severity"] == "error"), "none") for answer in answers]


def test_every_fault_with_a_signature_fires_on_its_wording():
    texts = "".join(path.read_text() for path in (ROOT / "src/base/faults").iterdir())
    signed = {entry.split("]")[0] for entry in texts.split("\n[") if re.search("(?m)^(proof|fatal|slip|clue|crash|late|echo): ", entry)}
    assert signed == {fault for fault, _ in table("fires.tsv")} | {fault for _, fault in EXPECTED} - {"none"}
    assert signed == {fault for fault, _ in table("silent.tsv")}


def test_wordings(user):
    cases = table("fires.tsv")
    assert [(fault, log) for (fault, log), found in zip(cases, explain_all(user, cases), strict=True) if found != fault] == []


def test_lookalikes(user):
    cases = table("silent.tsv")
    assert [(fault, log, found) for (fault, log), found in zip(cases, explain_all(user, cases), strict=True) if found == fault] == []


TRACEBACK = 'Traceback (most recent call last):\n  File "a.py", line 1, in <module>\n    go()\n'
TIME_LIMIT = "slurmstepd: error: *** JOB 1 ON n1 CANCELLED AT 2026-01-01T00:00:00 DUE TO TIME LIMIT ***\n"


@pytest.mark.parametrize("log, fault", [
    (TRACEBACK + "ValueError: bad mesh\n" + TIME_LIMIT, "app-error"),
    (TRACEBACK + "ValueError: bad mesh\n" + PROGRESS + TIME_LIMIT, "time-limit"),
    (TRACEBACK + "KeyError: 'x'\n" + TIME_LIMIT, "app-error"),
    (TIME_LIMIT + TRACEBACK + "RuntimeError: interrupted\n", "time-limit"),
    ("job.sh: line 3: figlet: command not found\n" + PROGRESS + TIME_LIMIT, "time-limit"),
    ("job.sh: line 3: figlet: command not found\n" + PROGRESS, "none"),
    (TRACEBACK + "RuntimeError: DataLoader worker exited\nslurmstepd: error: Detected 1 oom-kill event(s) in StepId=1.0\n", "host-oom"),
    ("ERROR:105: Unable to locate a modulefile for 'fftw'\n" + PROGRESS + "./a: error while loading shared libraries: libfftw3.so: cannot open shared object file\n", "module-unknown"),
    ("CUDA out of memory. Tried to allocate 2 GiB\nretrying with batch 8\nepoch 1\nepoch 2\ntraining finished\n", "none"),
    ("*** JOB 1 ON n1 CANCELLED AT 2026-01-01T00:00:00 DUE TO PREEMPTION ***\nrestart\nstep 8\nstep 9\ndone\n", "none"),
    ("solver: ERROR negative density\n" + EXIT, "app-error"),
    ("step 1\n" + EXIT, "no-known-cause"),
    ("job.sh: line 9: 4242 Killed    ./solver\n", "no-known-cause"),
    (EXIT + "all steps done\n", "failure-masked"),
    ("*** STEP 1.0 ON n1 CANCELLED AT 2026-01-01T00:00:00 ***\nsrun: error: n1: task 0: Terminated\nfinished\n", "none"),
    ("#!/bin/bash\ncd run\n#SBATCH --time=20:00:00\nstep 1\n" + TIME_LIMIT, "directive-ignored"),
    ("#!/bin/bash\ncd run\n#SBATCH --mail-type=END\nstep 1\n" + TIME_LIMIT, "time-limit"),
    ("#SBATCH --mem=16\nslurmstepd: error: Detected 1 oom-kill event(s) in StepId=1.0\n", "unit-slip"),
    ("#SBATCH --mem=16G\nslurmstepd: error: Detected 1 oom-kill event(s) in StepId=1.0\n", "host-oom"),
    ("", "none"),
])
def test_causes_are_told_from_consequences_and_from_what_was_survived(user, log, fault):
    assert cause(user, log) == fault


def test_the_line_is_right_wherever_it_falls_in_a_large_log(user):
    for padding in (*range(262_100, 262_180, 9), *range(294_870, 294_930, 7), 3_000_001):
        log = "a\nb\n" + "x" * padding + "\nwrite: NO SPACE left on device\n" + PROGRESS * 30
        [found] = user.json("jobkit", "explain", user.write("big.log", log), status=1)["findings"]
        assert (found["id"], found["line"], found["evidence"]) == ("disk-full", 4, "write: NO SPACE left on device")


def test_a_log_far_larger_than_the_memory_comes_through_a_pipe(user):
    flood = "yes 'write: Disk quota exceeded' | head -c 100M; head -c 100M /dev/zero"
    assert "-:1: error[disk-quota]" in user.run("bash", "-c", f"({flood}) | (ulimit -d 16000; jobkit explain -)", status=1).stdout


@pytest.mark.parametrize("saved", ["oom".encode("utf-16"), gzip.compress(b"oom")])
def test_a_log_that_is_no_plain_text_is_not_called_healthy(user, saved):
    assert user.finding("jobkit", "explain", user.write("job.log", saved), status=2)["id"] == "file-encoding"


def test_every_fault_id_is_explained(user):
    ids = re.findall(r'Fault \w+\{"(.*)"\}', (ROOT / "src/base/faults.hpp").read_text())
    explained = user.run("jobkit", "explain", *ids).stdout
    assert re.findall(r"(?m)^([a-z-]+): .+\n(?:[^\n]+\.\n)?fix: .+$", explained) == ids
    assert user.finding("jobkit", "explain", "host-om", status=2)["fix"] == "did you mean `host-oom`?"
