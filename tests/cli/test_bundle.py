"""bundle and submit --snapshot."""
import shutil
import tarfile

import pytest
from support import wait_for

KEPT = ["main.c", "src/deep/ é'.txt", "-rf"]
LEFT_OUT = [".env", "src/.secret", "build/notes", "cmake-out/CMakeCache.txt", "venv/pyvenv.cfg", "main.o", "data/big", "src/x.tmp"]


def packed(user, *arguments):
    listed = user.json("jobkit", "bundle", *arguments)
    with tarfile.open(user.cwd / listed["archive"]) as archive:
        files = {member.name.partition("/")[2]: archive.extractfile(member).read() if member.isfile() else member.linkname
                 for member in archive if not member.isdir()}
    assert sorted(files) == sorted(listed["files"])
    return files


@pytest.mark.parametrize("is_repository", [True, False])
def test_a_bundle_has_the_sources_the_script_and_the_reports(user, is_repository):
    for name in KEPT + LEFT_OUT:
        user.write(name, name)
    shutil.copy("/bin/true", user.cwd / "program")
    (user.cwd / "link").symlink_to(user.write(user.home / "private", "key"))
    user.write(".gitignore", "data/\n*.tmp\n")
    if is_repository:
        user.run("git", "init")
    user.run("jobkit", "run", "--run", "./missing", "--force", status=127)
    user.env["LOADEDMODULES"] = "gcc/12:openmpi/4"
    for name in "ab":
        files = packed(user, "-o", f"w-bundle-{name}.tar.gz")
    about = {f"jobkit-bundle/{name}" for name in ("job.sh", "modules.txt", "env-check.txt", "explain.txt")}
    assert set(files) == {*KEPT, "link", "job-1.out", *about}
    assert files["link"] == str(user.home / "private") and files["jobkit-bundle/modules.txt"] == b"gcc/12\nopenmpi/4\n"
    assert b"path-missing" in files["jobkit-bundle/explain.txt"] and files["jobkit-bundle/env-check.txt"]


def test_the_log_of_what_failed_goes_in_even_if_git_ignores_it(user):
    user.write(".gitignore", "*.out\n")
    user.run("jobkit", "run", "--sweep", "n=0,3", "--run", "echo {n}; exit {n}", status=3)
    assert {name: text for name, text in packed(user).items() if name.endswith(".out")} == {"jobkit-bundle/logs/job-1_1.out": b"3\n"}


def test_a_job_file_gives_the_script_and_no_file_is_replaced(user):
    user.write("a.toml", 'run = ["echo", "hi"]\n')
    assert packed(user, "a.toml", "--site", "slurm")["jobkit-bundle/a.sh"].endswith(b"echo hi\n")
    assert user.finding("jobkit", "bundle", "-o", "a.toml", status=2)["id"] == "file-unwritable"
    assert (user.cwd / "a.toml").read_text().startswith("run")


@pytest.mark.parametrize("command", [["bundle"], ["submit", "--snapshot", "--", "true"]])
def test_too_much_is_refused(user, command):
    user.run("truncate", "-s", "101M", "results.h5")
    assert "results.h5" in user.finding("jobkit", *command)["evidence"]
    for user.cwd in (user.home, user.home.parent):
        assert "all of your home" in user.finding("jobkit", *command)["message"]


def queue_behind_a_gate(user, *arguments):
    gate = user.submit("--run", "until [[ -e ~/open ]]; do sleep .02; done", "-o", "/dev/null")
    return user.submit("--snapshot", "--after", gate, *arguments)


def test_a_snapshot_is_frozen_sees_its_data_and_brings_its_results_back(user):
    for name in ("input", "data/big", "../beside", "kept", "both"):
        user.write(name, f"{name} then\n")
    user.write(".gitignore", "data\nbuild\n")
    user.write("build/tool", "#!/bin/sh\ncat input data/* ../beside; echo tool then\n", executable=True)
    queue_behind_a_gate(user, "--sweep", "n=1,2", "--run", "mkdir -p new; build/tool >'new/out {n}'; chmod +x input; echo job >both; echo job >kept")
    for name in ("input", "data/big", "both"):
        user.write(name, f"{name} now\n")
    user.write("build/tool", "#!/bin/sh\nexit 1\n")
    user.write(user.home / "open", "")
    user.run("jobkit", "wait")
    for point in "12":
        assert (user.cwd / f"new/out {point}").read_text() == "input then\ndata/big now\n../beside then\ntool then\n"
    assert [(user.cwd / name).read_text() for name in ("input", "both", "kept")] == ["input now\n", "both now\n", "job\n"]
    assert [path.read_text() for path in user.cwd.glob("both.job-*")] == ["job\n"]
    assert not list(user.cwd.glob(".jobkit-*")) and (user.cwd / "data/big").exists() and (user.cwd / "../beside").exists()


def test_a_killed_job_still_gives_its_results_and_its_retry_runs_in_the_same_copy(user):
    user.write("input", "then\n")
    user.submit("--snapshot", "--run", "cat input >>out; [[ -e ~/mended ]] || kill -9 $$")
    user.run("jobkit", "wait", status=137)
    assert (user.cwd / "out").read_text() == "then\n"
    user.write("input", "now\n")
    user.write(user.home / "mended", "")
    user.run("jobkit", "retry")
    wait_for(lambda: (user.cwd / "out").read_text() == "then\nthen\n")
