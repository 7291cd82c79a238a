"""A user to run commands as, and references that share no code with the product."""
import json
import os
import shutil
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest

ROOT = Path(__file__).resolve().parents[1]
SANDBOX_TOOL = ROOT / "tests/cluster/slurm-sandbox"
HAS_GPU = Path("/dev/nvidiactl").exists()


def need(*programs):
    for program in programs:
        if not shutil.which(program, path=os.environ["PATH"] + ":/usr/sbin"):
            pytest.skip(f"needs {program}")


def wait_for(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.02)


class User:
    """Has a home and a working directory of their own, and nothing of this shell's modules or scheduler."""

    def __init__(self, folder, binaries):
        self.home, self.cwd, self.bin = folder / "home", folder / "work", binaries
        self.home.mkdir()
        self.cwd.mkdir()
        self.env = {
            "HOME": str(self.home),
            "PATH": f"{binaries}:{os.environ['PATH']}",
            "JOBKIT_SITE": "local",
            # With no configuration a Slurm client would search the network for one.
            "SLURM_CONF": "/dev/null",
        }
        self.env.update({name: os.environ[name] for name in ("LD_LIBRARY_PATH", "CCACHE_DIR") if name in os.environ})

    def environment(self, changes):
        return {name: str(value) for name, value in {**self.env, **(changes or {})}.items() if value is not None}

    def start(self, *argv, env=None):
        return subprocess.Popen(list(map(str, argv)), cwd=self.cwd, env=self.environment(env), text=True,
                                stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.PIPE)

    def run(self, *argv, status=0, env=None, stdin=""):
        """`status` None takes any."""
        done = subprocess.run(list(map(str, argv)), cwd=self.cwd, env=self.environment(env), input=stdin,
                              capture_output=True, text=True, errors="replace", timeout=600)
        assert status in (None, done.returncode), f"{argv} exited with {done.returncode}\n{done.stdout}{done.stderr}"
        return done

    def json(self, program, *arguments, **options):
        at = arguments.index("--") if "--" in arguments else len(arguments)
        return json.loads(self.run(program, *arguments[:at], "--json", *arguments[at:], **options).stdout)

    def finding(self, *argv, status=1, **options):
        [found] = self.json(*argv, status=status, **options)["findings"]
        return found

    def submit(self, *arguments, **options):
        return self.run("jobkit", "submit", *arguments, **options).stdout.strip()

    def jobs(self, *arguments, **options):
        return self.json("jobkit", "status", *arguments, **options)["jobs"]

    def causes(self, *arguments, status=1):
        return [found["id"] for found in self.json("jobkit", "explain", *arguments, status=status)["findings"]]

    def folders(self):
        """Of the recorded jobs, oldest first."""
        return sorted(self.home.glob(".local/state/jobkit/jobs/*"))

    def count_calls(self, *programs):
        """Returns a function that tells which of them were called since it was last asked."""
        log = self.write(self.home / "calls", "")
        for program in programs:
            real = shutil.which(program, path=self.env["PATH"])
            self.command(program, f'echo {program} >>{log}; exec {real} "$@"')

        def calls():
            called = log.read_text().split()
            log.write_text("")
            return called
        return calls

    def forget_jobs(self):
        """The controller starts afresh, and hands out the same ids again."""
        self.run(SANDBOX_TOOL, "stop", self.sandbox)
        self.run(SANDBOX_TOOL, "resume", self.sandbox, "-c")

    def write(self, name, content, executable=False):
        path = self.cwd / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        if executable:
            path.chmod(0o755)
        return path

    def command(self, name, body):
        """Puts a shell script first on PATH."""
        path = self.write(self.home / "bin" / name, f"#!/bin/bash\n{body}\n", executable=True)
        if not self.env["PATH"].startswith(f"{path.parent}:"):
            self.env["PATH"] = f"{path.parent}:{self.env['PATH']}"
        return path

    def use_lmod(self, modules):
        """Makes these Tcl modulefiles, and no others, available through the real Lmod."""
        lmod = Path("/usr/share/lmod/lmod")
        if not lmod.exists():
            pytest.skip("needs Lmod")
        for name, text in modules.items():
            self.write(self.home / "modules" / name, f"#%Module\n{text}\n")
        self.env.update(MODULESHOME=str(lmod), MODULEPATH=str(self.home / "modules"), LMOD_IGNORE_CACHE="1")

    def count3s(self, *arguments, ranks=None, **options):
        anywhere = ["--allow-run-as-root", "--oversubscribe", "--bind-to", "none", "--mca", "plm_rsh_agent", "false"]
        mpirun = ["mpirun", *anywhere, "-np", ranks] if ranks else []
        if "status" in options:
            return self.run(*mpirun, "count3s", *arguments, **options)
        return self.json(*mpirun, "count3s", *arguments, **options)


def generated_count(items, value=3, seed=1):
    """Of the digits that docs/programs.md defines."""
    count, step = 0, 1 << 20
    for first in range(0, (items + 7) // 8, step):
        bits = np.arange(first + 1, first + step + 1, dtype=np.uint64) * np.uint64(0x9E3779B97F4A7C15) + np.uint64(seed)
        for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB), (31, 1)):
            bits = (bits ^ (bits >> np.uint64(shift))) * np.uint64(factor)
        digits = bits.astype("<u8").view(np.uint8)[: items - 8 * first].astype(np.uint16) * 10 // 256
        count += int(np.count_nonzero(digits == value))
    return count


# Text that must reach a program unchanged, and run nothing on its way.
AWKWARD = ["", " ", "a b", "it's", '"q"', "$HOME", "${x}", "$(touch pwned)", "`touch pwned`", "; touch pwned", "*", "~",
           "back\\slash", "line\n#SBATCH --hold\n#PBS -h", "cr\r\n", "é☃", "-n", "%j", "{other}", "a,b", ":", "!!", "#x"]

# Prints its arguments as JSON.
SHOW_ARGUMENTS = ["python3", "-c", "import json, sys; print(json.dumps(sys.argv[1:]))"]


def toml(**keys):
    """JSON's strings and lists are TOML too."""
    def lines(table, prefix):
        for key, value in table.items():
            if isinstance(value, dict):
                yield from lines(value, f"{prefix}{key}.")
            else:
                yield f"{prefix}{key} = {json.dumps(value, ensure_ascii=False)}\n"
    return "".join(lines(keys, ""))
