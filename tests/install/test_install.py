"""From the archive and from a clone, as a user without root and far from the checkout."""
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest
from support import ROOT, need

LMOD = "/usr/share/lmod/lmod/init/bash"
FIRST_STEPS = """module load jobkit
    env-check
    jobkit init mpi
    jobkit run --site local mpi.toml
"""


class Newcomer:
    def __init__(self, home):
        self.home = home

    def bash(self, script):
        subprocess.run(["chown", "-R", "nobody", self.home], check=True)
        done = subprocess.run(["setpriv", "--reuid=nobody", "--regid=nogroup", "--clear-groups", "bash", "-c", f"source {LMOD}; set -e\n{script}"],
                              cwd=self.home, env={"HOME": self.home, "PATH": "/usr/bin:/bin", "SLURM_CONF": "/dev/null", "LMOD_IGNORE_CACHE": "1"},
                              capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout


@pytest.fixture
def newcomer():
    need("setpriv", "mpirun")
    if os.geteuid() != 0 or not Path(LMOD).exists():
        pytest.skip("needs root and Lmod")
    with tempfile.TemporaryDirectory() as home:
        yield Newcomer(Path(home))


@pytest.fixture(scope="module")
def archive(pytestconfig, tmp_path_factory):
    folder = tmp_path_factory.mktemp("package")
    subprocess.run(["cpack", "--config", pytestconfig.getoption("bin").resolve().parent / "CPackConfig.cmake", "-B", folder], check=True)
    [packed] = folder.glob("*.tar.gz")
    return packed


@pytest.fixture
def prefix(archive, tmp_path):
    subprocess.run(["tar", "-xf", archive, "-C", tmp_path, "--strip-components=1"], check=True)
    return tmp_path


def test_the_archive_works_wherever_it_is_put_and_builds_its_programs_there(newcomer, archive):
    need("man")
    shutil.copy(archive, newcomer.home)
    # Without the system's CLI11, and without the count3s that it came with.
    out = newcomer.bash(f"""mkdir tools; tar -xf {archive.name} -C tools --strip-components=1; rm tools/bin/count3s
        module use "$HOME/tools/share/modulefiles"
        {FIRST_STEPS}
        man jobkit-retry
        jobkit run --site local --cmake-option=-DCMAKE_IGNORE_PATH=/usr/include "$JOBKIT_JOBS/count3s.toml"
        cmake -S "$JOBKIT_JOBS/../src/programs" -B plain -DCMAKE_IGNORE_PATH=/usr/include >/dev/null; grep CLI11_INC plain/CMakeCache.txt""")
    assert out.split().count(os.uname().nodename) >= 2 and "count of 3: 27264365" in out
    assert "jobkit retry 48213" in out and "tools/share/jobkit/include" in out


def test_a_clone_is_built_and_installed(newcomer):
    need("git")
    origin = newcomer.home / "origin"
    shutil.copytree(ROOT, origin, ignore=lambda folder, names: [name for name in names if Path(folder) == ROOT and name.startswith((".", "build"))])
    out = newcomer.bash(f"""git -C origin init -q; git -C origin add .; git -C origin -c user.name=a -c user.email=a@b commit -qm all
        git clone -q "file://$HOME/origin" jobkit
        jobkit/env/setup -DJOBKIT_PROGRAMS=OFF -DCMAKE_BUILD_TYPE=None >/dev/null
        (module use "$HOME/jobkit/modules"; module load jobkit; jobkit --version)
        cmake --install jobkit/build --prefix "$HOME/opt" >/dev/null; rm -rf jobkit origin
        module use "$HOME/opt/share/modulefiles"
        {FIRST_STEPS}""")
    assert out.startswith("jobkit 0.") and out.split()[-2:] == [os.uname().nodename] * 2


def test_the_tools_run_in_a_bare_chroot(user):
    if os.geteuid() != 0:
        pytest.skip("needs root")
    for tool in ("jobkit", "env-check"):
        shutil.copy(user.bin / tool, user.cwd)
    user.write("job.log", "write: Disk quota exceeded\n")
    inside = ["/usr/sbin/chroot", user.cwd]
    assert "#SBATCH --time=01:00:00" in user.run(*inside, "/jobkit", "script", "--site", "slurm", "-t", "1h", "--", "a").stdout
    assert "disk-quota" in user.run(*inside, "/jobkit", "explain", "job.log", status=1).stdout
    assert "path-entry-missing" in user.run(*inside, "/env-check", "/jobkit", status=None).stdout


@pytest.mark.parametrize("typed, offered", [
    ("jobkit re", "retry report"), ("jobkit site ", "list show probe"), ("jobkit run a.toml --sn", "--snapshot"),
    ("jobkit site probe --y", "--yes"), ("jobkit script --site hy", "hydra-pbs hydra"), ("jobkit init mpi", "mpi-gpu mpi"),
    ("jobkit explain host-o", "host-oom"), ("jobkit run -- ./a re", ""), ("env-check --req", "--require"),
])
def test_completion(user, prefix, typed, offered):
    need("zsh")
    words = typed.split(" ")
    bash = (f'source {prefix}/share/bash-completion/completions/$1; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); '
            '"_${1/-/_}"; echo "${COMPREPLY[*]}"')
    assert user.run("bash", "-c", bash, "bash", *words).stdout.strip() == offered
    zsh = (f'fpath=({prefix}/share/zsh/site-functions); autoload _$1; compadd() {{ shift; echo ${{(M)@:#$PREFIX*}}; }}; '
           'words=("$@"); CURRENT=$#; PREFIX=$words[-1]; _$1')
    assert user.run("zsh", "-fc", zsh, "zsh", *words).stdout.strip() == offered


def test_the_man_pages_have_no_faults_of_form(user, prefix):
    need("man")
    pages = list((prefix / "share/man/man1").iterdir())
    assert len(pages) > 20 and all(user.run("man", "--warnings", "-l", page).stderr == "" for page in pages)


def test_the_programs_build_with_gcc_8_and_cmake_3_15(user):
    need("micromamba", "mpirun")
    tools = user.home / "old"
    subprocess.run(["micromamba", "create", "-qy", "-p", tools, "-c", "conda-forge", "gxx_linux-64=8", "cmake=3.15", "openmpi=4"], check=True)
    compiler = next(tools.glob("bin/x86_64-conda*-g++"))
    old = {"PATH": f"{tools}/bin:/usr/bin:/bin", "CXX": compiler, "OMPI_CXX": compiler}
    assert "GNU 8." in user.run("cmake", "-S", ROOT / "src/programs", "-B", "b", f"-DCLI11_INCLUDE_DIR={user.bin.parent}/include",
                                "-DCMAKE_BUILD_TYPE=None", env=old).stdout
    user.run("cmake", "--build", "b", "--parallel", "2", env=old)
    assert "count of 3: 27264365" in user.run("b/bin/count3s", "--size", "256M", env=old).stdout
