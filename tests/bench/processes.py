#!/usr/bin/env python3
"""Times whole processes beside their peers, and prints medians in milliseconds.

    processes.py all BIN       all of the following, in this order
    processes.py shell BIN     env-check, alone and on programs. Needs cc and a CUDA toolkit
    processes.py check BIN     jobkit check and convert. Needs ShellCheck and a shell with modules
    processes.py tools BIN     jobkit. Submits some hundred held jobs to Slurm, then cancels them
    processes.py jobs BIN      sweeps, status, report and bundle. Submits held jobs to Slurm, then cancels them
    processes.py logs BIN      explain on logs of 1 GB in the page cache, beside grep and ripgrep
    processes.py files BIN     count3s on files of 1 GiB in the page cache, with 1 to 16 ranks
    processes.py programs BIN  the other programs, as whole processes. gpu_kernels.py times their kernels
"""

import importlib.util
import json
import os
import random
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

JOBS = Path(__file__).resolve().parents[2] / "jobs"
NAME = "jobkit-bench"
GIB = 1 << 30


def milliseconds(command: list[str]) -> float:
    program = shutil.which(command[0])
    start = time.perf_counter()
    subprocess.run(command, executable=program, check=True, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    return 1000 * (time.perf_counter() - start)


def table(rows: dict[str, list[str]], rounds: int) -> None:
    """The commands take turns, so that a busy spell or a growing queue slows all alike."""
    times = [[milliseconds(command) for command in rows.values()] for _ in range(rounds)]
    for label, samples in zip(rows, zip(*times)):
        print(f"| {label} | {statistics.median(samples):.1f} |", flush=True)


def python(code: str) -> list[str]:
    return [sys.executable, "-c", code]


def shell() -> None:
    folder = Path(shutil.which("nvcc") or sys.exit("needs nvcc")).resolve().parents[1] / "lib64"
    libraries = [min(folder.glob(f"lib{name}.so.*")) for name in ("cublas", "cufft", "cusolver", "cusparse", "curand", "nvrtc")]
    Path("main.c").write_text("int main(void) { return 0; }")
    subprocess.run(["cc", "main.c", "-o", "large", f"-Wl,--no-as-needed,-rpath,{folder}", *libraries], check=True)
    rows = {"env-check": ["env-check"], "env-check --json": ["env-check", "--json"], "env-check --fix": ["env-check", "--fix"]}
    for program in ("/usr/bin/ls", str(shutil.which("count3s")), "./large"):
        rows[f"env-check {Path(program).name}"] = ["env-check", program]
        rows[f"ldd -r {Path(program).name}"] = ["ldd", "-r", program]
    if shutil.which("nvidia-smi"):
        rows["nvidia-smi"] = ["nvidia-smi"]
    table(rows, rounds=51)
    table({" ".join(peer): peer for peer in (["env-doctor", "check"], ["numba", "-s"]) if shutil.which(peer[0])}, rounds=5)


def check() -> None:
    shapes = [path.read_text() for path in sorted(JOBS.iterdir()) if path.suffix != ".toml"]
    names = [f"{number}.sh" for number in range(1000)]
    for number, name in enumerate(names):
        Path(name).write_text(shapes[number % len(shapes)])
    for megabytes in (1, 4):
        line = 'if [ -f "in$x" ]; then srun -n 1 ./prog "in$x" | tee "out$x"; fi\n'
        Path(f"{megabytes}.big").write_text("#!/bin/bash\n#SBATCH -t 5\n" + line * (megabytes * 10**6 // len(line)))
    Path("modules/x").mkdir(parents=True)
    Path("modules/x/1").write_text("#%Module\nprepend-path PATH /opt/x\n")
    os.environ["MODULEPATH"] = str(Path("modules").resolve())
    commands = "module purge\nmodule load x\n"
    Path("job.sh").write_text(f"#!/bin/bash\n#SBATCH -t 5 --gpus=1\n{commands}mpirun count3s\n")
    table({
        "jobkit check --static, 1,000 scripts": ["sh", "-c", "jobkit check --static *[0-9].sh || true"],
        "ShellCheck, 1,000 scripts": ["shellcheck", *names],
    }, rounds=3)
    table({
        "jobkit check --static, one script": ["jobkit", "check", "--static", "0.sh"],
        "ShellCheck, one script": ["shellcheck", "0.sh"],
        "jobkit check --static, 1 MB": ["jobkit", "check", "--static", "1.big"],
        "jobkit check --static, 4 MB": ["jobkit", "check", "--static", "4.big"],
        "jobkit check --offline, two module commands": ["jobkit", "check", "--offline", "job.sh"],
        "those commands in bash": ["bash", "-c", commands],
        "jobkit convert": ["jobkit", "convert", "0.sh", "--to", "torque"],
    }, rounds=21)


def tools() -> None:
    Path("raw.sh").write_text(f"#!/bin/bash\n#SBATCH --time=10 --hold --job-name={NAME}\ntrue\n")
    Path("sweep.toml").write_text(f'run = ["echo", "{{n}}"]\n[sweep]\nn = {list(range(1000))}\n')
    rows = {
        "true (the cost of starting a process)": ["true"],
        "jobkit script, flags": ["jobkit", "script", "-t", "10m", "--", "true"],
        "jobkit script, job file": ["jobkit", "script", "--site", "hydra", str(JOBS / "count3s.toml")],
        "jobkit script, 1,000 points": ["jobkit", "script", "sweep.toml"],
        "sbatch": ["sbatch", "raw.sh"],
        "jobkit submit, command": ["jobkit", "submit", "-J", NAME, "-t", "10m", "--directive=--hold", "--", "true"],
        "jobkit submit, existing script": ["jobkit", "submit", "raw.sh"],
    }
    if importlib.util.find_spec("simple_slurm"):
        job = f"from simple_slurm import Slurm; job = Slurm(time='0:10:00', job_name='{NAME}', begin='now+1day'); "
        rows["simple_slurm, script"] = python(job + "print(job)")
        rows["simple_slurm, submit"] = python(job + "job.sbatch('true')")
    job_file = str(JOBS / "count3s.toml")
    subprocess.run(["jobkit", "build", job_file], check=True, capture_output=True)
    subprocess.run(["cmake", "-S", JOBS.parent / "src/programs", "-B", "plain"], check=True, capture_output=True)
    hold = f"$(jobkit submit -J {NAME} --directive=--hold -- true)"
    others = {
        "jobkit init": ["sh", "-c", "rm -f mpi.toml; jobkit init mpi"],
        "jobkit site list": ["jobkit", "site", "list"],
        "jobkit site show": ["jobkit", "site", "show"],
        "jobkit build, nothing to do": ["jobkit", "build", job_file],
        "cmake --build, nothing to do": ["cmake", "--build", "plain", "--target", "count3s"],
        "jobkit submit and cancel": ["sh", "-c", f"jobkit cancel {hold}"],
        "sbatch and scancel": ["sh", "-c", "scancel $(sbatch --parsable raw.sh)"],
        "jobkit submit, cancel and retry": ["sh", "-c", f"jobkit cancel {hold}; jobkit retry"],
        "jobkit run": ["jobkit", "run", "--", "true"],
        "sbatch --wait": ["sbatch", "--wait", "--wrap=true"],
        "jobkit run --site local": ["jobkit", "run", "--site", "local", "--", "true"],
        "jobkit shell": ["sh", "-c", "jobkit shell </dev/null"],
        "salloc, srun and bash -i": ["sh", "-c", "salloc srun bash -i </dev/null"],
    }
    try:
        table(others, rounds=5)
        table({"jobkit site probe": ["jobkit", "site", "probe", "--yes"]}, rounds=1)
        table(rows, rounds=51)
    finally:
        subprocess.run(["scancel", "--me", f"--name={NAME}"], check=True)


def recorded_jobs(count: int) -> None:
    """Copies of the record of one real job, under ids that the scheduler has forgotten."""
    subprocess.run(["jobkit", "run", "-J", NAME, "--", "true"], check=True, capture_output=True)
    original = max(Path("jobkit/jobs").iterdir())
    record = json.loads((original / "record.json").read_text())
    for number in range(count):
        copy = Path(shutil.copytree(original, original.with_name(f"20200101-000000.{number:06}-copied")))
        record["parts"][0]["id"] = str(9_000_000 + number)
        (copy / "record.json").write_text(json.dumps(record))


def jobs() -> None:
    Path("raw.sh").write_text(f"#!/bin/bash\n#SBATCH --time=10 --hold --job-name={NAME} --array=0-999\ntrue\n")
    Path("sweep.toml").write_text(f'run = ["echo", "{{\\"n\\": {{n}}}}"]\n[sweep]\nn = {list(range(1000))}\n')
    rows = {"sbatch, 1,000 tasks": ["sbatch", "raw.sh"],
            "jobkit submit, 1,000 points": ["jobkit", "submit", "-J", NAME, "--directive=--hold", "sweep.toml"]}
    if importlib.util.find_spec("submitit"):
        rows["submitit, 1,000 points"] = python(
            f"import submitit; e = submitit.SlurmExecutor('submitit'); e.update_parameters(job_name='{NAME}', "
            "additional_parameters={'hold': True}); e.map_array(abs, range(1000))")
    try:
        table(rows, rounds=3)
    finally:
        subprocess.run(["scancel", "--me", f"--name={NAME}"], check=True)
    shutil.rmtree("jobkit")
    recorded_jobs(10_000)
    table({"jobkit status, 10,000 records, the first time": ["jobkit", "status"]}, rounds=1)
    table({
        "squeue": ["squeue", "--me", "--states=all"],
        "jobkit status": ["jobkit", "status"],
        "jobkit status --all": ["jobkit", "status", "--all"],
        "jobkit status --json": ["jobkit", "status", "--json"],
        "jobkit wait, the oldest": ["jobkit", "wait", "9000000"],
        "jobkit wait, the latest": ["jobkit", "wait"],
    }, rounds=21)
    shutil.rmtree("jobkit")
    shutil.copytree(JOBS.parent / "src", "project")
    os.chdir("project")
    table({"jobkit bundle, this project's src": ["sh", "-c", "jobkit bundle -o ../b.tar.gz; rm ../b.tar.gz"],
           "tar -czf": ["tar", "-czf", "../t.tar.gz", "."]}, rounds=11)
    subprocess.run(["jobkit", "run", "--site", "local", "../sweep.toml"], check=True, capture_output=True)
    table({f"jobkit {' '.join(words)}, 1,000 points": ["jobkit", *words]
           for words in (["logs"], ["explain"], ["report"], ["report", "--csv"], ["report", "--html"])}, rounds=11)


def signatures() -> list[str]:
    """As extended regular expressions, without their conditions on other lines."""
    def choices(pattern: str) -> list[str]:
        inner = re.search(r"\{([^{}]*)\}", pattern)
        return [one for choice in inner[1].split("|") for one in choices(pattern.replace(inner[0], choice, 1))] if inner else [pattern]

    text = "".join(path.read_text() for path in (JOBS.parent / "src/base/faults").iterdir())
    lines = re.findall(r"(?m)^(?:proof|fatal|slip|clue|crash|traceback|late|echo): (.*)", text)
    patterns = {one.split(" ... ")[0].strip("*") for line in lines for one in choices(re.split(" && | !! ", line)[0])}
    marks = {"*": ".*", "<n>": "[0-9]+", "<a>": "[a-z]+", "<w>": "[^ /]+"}
    return [re.sub(r"\*|<[naw]>|[][(){}.+?|\\]|(?<=.)\^|\$(?=.)", lambda mark: marks.get(mark[0], "\\" + mark[0]), one) for one in patterns]


def logs() -> None:
    Path("signatures").write_text("\n".join(signatures()) + "\n")
    chance = random.Random(1)
    prose = "".join(path.read_text() for path in sorted((JOBS.parent / "src").rglob("*.?pp")))
    examples = JOBS.parent / "tests/explain/logs"
    kinds = {
        "solver": "".join(f"step {step} t = {chance.random():.6f} residual error = {chance.random():.3e}\n" for step in range(10**5)),
        "alarming but healthy": "".join((examples / f"{number}.log").read_text() for number in range(31, 36)),
        "source code": prose,
        "one error over and over": "write: Disk quota exceeded\n",
    }
    peers = {"grep -E": ["grep", "-Ei"], "ripgrep": ["rg", "-i"]}
    for kind, text in kinds.items():
        Path("big.log").write_text(text * (10**9 // len(text)))
        rows = {f"jobkit explain, {kind}": ["sh", "-c", "ulimit -d 16000; jobkit explain big.log; [ $? -lt 2 ]"], "cat": ["cat", "big.log"]}
        table(rows, rounds=3)
        table({name: ["sh", "-c", f"LC_ALL=C {' '.join(peer)} -c -f signatures big.log | cat"]
               for name, peer in peers.items() if shutil.which(peer[0])}, rounds=1)
    small = str(examples / "31.log")
    table({"jobkit explain, 8 lines": ["jobkit", "explain", small],
           "grep -E": ["sh", "-c", f"LC_ALL=C grep -Eic -f signatures {small} | cat"]}, rounds=5)


def files() -> None:
    numbers = np.random.default_rng(1)
    numbers.integers(0, 10, GIB, dtype=np.uint8).tofile("data.u8")
    lines = "".join(",".join(map(str, row)) + "\n" for row in numbers.integers(-50, 1000, (1 << 15, 8))).encode()
    Path("data.csv").write_bytes(lines * (GIB // len(lines)))
    Path("small.u8").write_bytes(bytes(range(256)) * 1024)
    rows = {
        "count3s, 256 KiB": ["count3s", "--type", "u8", "small.u8"],
        "NumPy, 256 KiB": python("import numpy as np; print(np.count_nonzero(np.fromfile('small.u8', 'u1') == 3))"),
        "count3s, u8": ["count3s", "--type", "u8", "data.u8"],
        "NumPy memmap, u8": python("import numpy as np; print(np.count_nonzero(np.memmap('data.u8', mode='r') == 3))"),
        "wc -l, u8": ["wc", "-l", "data.u8"],
        "count3s, text": ["count3s", "data.csv"],
        "tr and grep, text": ["sh", "-c", r"tr , '\n' <data.csv | LC_ALL=C grep -cxF 3"],
    }
    for ranks in (1, 2, 4, 8, 16):
        mpirun = ["mpirun", "--allow-run-as-root", "--oversubscribe", "--bind-to", "none", "-np", str(ranks)]
        rows[f"mpirun -np {ranks} count3s, u8"] = [*mpirun, "count3s", "--type", "u8", "data.u8"]
        rows[f"mpirun -np {ranks} count3s, no data"] = [*mpirun, "count3s", "--size", "0"]
    table(rows, rounds=3)


def programs() -> None:
    rows = {f"gpu-bench add, {size} elements, OpenCL": ["gpu-bench", "add", "--backend", "opencl", "--size", size] for size in ("1K", "16M")}
    rows["selftest --no-gpu"] = ["selftest", "--no-gpu"]
    if shutil.which("nvidia-smi"):
        rows.update({"gpu-add": ["gpu-add"], "selftest": ["selftest"], "gpu-bench query": ["gpu-bench", "query"]})
    table(rows, rounds=3)


if __name__ == "__main__":
    groups = {group.__name__: group for group in (shell, check, tools, jobs, logs, files, programs)}
    if len(sys.argv) != 3 or sys.argv[1] not in (*groups, "all"):
        sys.exit(__doc__)
    os.environ["PATH"] = f"{Path(sys.argv[2]).resolve()}:{os.environ['PATH']}"
    for name in groups if sys.argv[1] == "all" else sys.argv[1:2]:
        print(f"\n{name}")
        with tempfile.TemporaryDirectory() as scratch:
            os.environ["XDG_STATE_HOME"] = scratch
            os.chdir(scratch)
            groups[name]()
