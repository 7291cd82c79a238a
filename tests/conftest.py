import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest

pytest.register_assert_rewrite("support")
from support import HAS_GPU, ROOT, SANDBOX_TOOL, User, need  # noqa: E402


def pytest_addoption(parser):
    parser.addoption("--bin", type=Path, default=ROOT / "build/bin", help="the folder with the built programs")
    parser.addoption("--seed", type=int, default=1, help="of the random headers and arguments")
    parser.addoption("--headers", type=int, default=600, help="how many random headers go to sbatch")


def pytest_runtest_setup(item):
    if item.get_closest_marker("gpu") and not HAS_GPU:
        pytest.skip("needs a GPU")


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport(item):
    report = (yield).get_result()
    if report.skipped and os.environ.get("JOBKIT_NO_SKIPS") and not item.get_closest_marker("gpu"):
        report.outcome, report.longrepr = "failed", f"only GPU tests may skip here. {report.longrepr[2]}"


@pytest.fixture
def user(tmp_path, pytestconfig):
    return User(tmp_path, pytestconfig.getoption("bin").resolve())


def private_slurm(**settings):
    need("slurmctld", "slurmd", "munged", "ip")
    if os.geteuid() != 0:
        pytest.skip("a private Slurm needs root")
    folder = Path(tempfile.mkdtemp(prefix="slurm-"))
    subprocess.run([SANDBOX_TOOL, "up", folder], check=True, env={**os.environ, "ACCOUNTING": "0", **settings})
    yield folder
    subprocess.run([SANDBOX_TOOL, "down", folder], check=True)
    shutil.rmtree(folder)


def logged_in(user, sandbox):
    user.env.update(PATH=f"{sandbox}/bin:{user.env['PATH']}", SLURM_CONF=f"{sandbox}/slurm.conf", JOBKIT_SITE=None)
    user.sandbox = sandbox
    yield user
    user.run(sandbox / "bin/scancel", "--me")


@pytest.fixture(scope="session")
def sandbox():
    yield from private_slurm()


@pytest.fixture(scope="module")
def small_sandbox():
    yield from private_slurm(EXTRA_CONF="MessageTimeout=2\nMaxArraySize=5")


@pytest.fixture(scope="module")
def accounted_sandbox():
    need("slurmdbd", "mariadbd")
    yield from private_slurm(ACCOUNTING="1")


@pytest.fixture
def cluster(user, sandbox):
    """The user, on the login node of a real Slurm with the nodes c1, c2 and g1. The site is left to detection."""
    yield from logged_in(user, sandbox)


@pytest.fixture
def small_cluster(user, small_sandbox):
    """One that takes arrays of five, whose clients give up after two seconds, and whose controller may be stopped."""
    yield from logged_in(user, small_sandbox)


@pytest.fixture
def accounted_cluster(user, accounted_sandbox):
    yield from logged_in(user, accounted_sandbox)
