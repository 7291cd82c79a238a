"""The commands that the manual and --help show, on a real Slurm, and the layout that the manual describes."""
import re

import pytest
from support import HAS_GPU, ROOT, need

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
OURS = ("jobkit ", "env-check", "eval ", "first=", "mpirun ", "gpu-bench ")
# On sites as the pages describe them. A GPU is in a queue of its own here.
SURROUNDINGS = {"first-gpu-job.md": {"CC_CLUSTER": "fir"}, "first-mpi-job.md": {"VSC_INSTITUTE_CLUSTER": "hydra"}}
MODULES = "gcc/12 cmake/3 cuda/12.2 openmpi/4 foss/2024a CMake/3.29.3-GCCcore-13.3.0 old/1".split()
# These show a failure on purpose.
FAILING = ("jobkit explain tests", "jobkit check old.sbatch", "jobkit check --static *.sh")
NEEDING_A_GPU = ("selftest.toml", "gpu-add.toml", "gpu-bench erosion", "--require gpu")


def shown_in(page):
    """Each command, with the output that the page shows for it."""
    for kind, block in re.findall(r"(?ms)^```(sh|console)\n(.*?)^```", page.read_text()):
        for entry in re.split(r"(?m)^\$ ", block)[1:] if kind == "console" else block.splitlines():
            command, _, output = entry.partition("\n")
            if command.startswith(OURS):
                yield command, output


@pytest.fixture
def reader(cluster):
    """Has the files that the manual speaks of."""
    need("nvcc", "mpirun")
    cluster.use_lmod(dict.fromkeys(MODULES, ""))
    for name in ("jobs", "src", "tests"):
        (cluster.cwd / name).symlink_to(ROOT / name)
    for name in ("train", "solver", "post.py", "plot-results"):
        cluster.write(name, "#!/bin/sh\n", executable=True)
    cluster.command("nvidia-smi", "" if not HAS_GPU else 'exec /usr/bin/nvidia-smi "$@"')
    cluster.write("train.sbatch", "#!/bin/bash\n#SBATCH -t 5\n./train\n")
    cluster.write("old.pbs", '#!/bin/bash\n#PBS -l nodes=1:ppn=2,walltime=00:10:00\ncd "$PBS_O_WORKDIR"\nmpirun ./solver\n')
    cluster.write("old.sbatch", "#!/bin/bash\n#SBATCH --mem=16\nset -e\n#SBATCH --time=2:00:00\nmodule load cude\nsrun ./train\n")
    cluster.write("broken.sh", "#!/bin/bash\n#SBATCH --tiem=5\n")
    cluster.env.update(JOBKIT_JOBS=ROOT / "jobs", CUDAARCHS="90", OMPI_ALLOW_RUN_AS_ROOT="1", OMPI_ALLOW_RUN_AS_ROOT_CONFIRM="1",
                       OMPI_MCA_plm_rsh_agent="false")
    return cluster


def type_in(reader, command, surroundings):
    """Returns what it printed. $first lasts from one command to the next."""
    queue = {"SBATCH_PARTITION": "gpu", "SALLOC_PARTITION": "gpu"} if re.search("gpu|train.toml", command) else {}
    text = f"source /usr/share/lmod/lmod/init/bash; first=$(cat first 2>/dev/null)\n{command}\nstatus=$?; echo $first >first; exit $status"
    lacks_gpu = not HAS_GPU and any(mark in command for mark in NEEDING_A_GPU)
    done = reader.run("bash", "-c", text, env={**surroundings, **queue}, status=1 if lacks_gpu or command.startswith(FAILING) else 0)
    assert not lacks_gpu or re.search("no NVIDIA driver|no-gpu-driver|gpu-missing", done.stdout + done.stderr), done
    return None if lacks_gpu else done.stdout


@pytest.mark.parametrize("page", [page for page in PAGES if list(shown_in(page))], ids=lambda page: page.name)
def test_the_commands_of_a_page(reader, page):
    job = reader.submit("--", "true")
    for command, output in shown_in(page):
        # These take minutes to build or to run, and have tests of their own at a smaller size.
        if re.search("selftest.toml|scaling.toml", command):
            assert "error" not in reader.run("bash", "-c", re.sub("jobkit (run|submit|shell)", "jobkit check --static", command)).stdout
            continue
        printed = type_in(reader, command.replace("48213", job), SURROUNDINGS.get(page.name, {}))
        if printed is not None and not command.startswith(("jobkit status", "jobkit submit", "gpu-bench")):
            assert printed.startswith(output), command


def test_every_help_has_an_example_that_works(reader):
    commands = re.findall(r"(?m)^  ([a-z]+) ", reader.run("jobkit", "--help").stdout.partition("Subcommands")[2])
    assert len(commands) == 17
    job = reader.submit("--", "true")
    reader.run("jobkit", "wait")
    for words in [["env-check"], ["jobkit"], *(["jobkit", name] for name in commands), *(["jobkit", "site", name] for name in ("list", "show", "probe"))]:
        [example] = re.findall("(?m)^Example: (.*)", reader.run(*words, "--help").stdout)
        if words[-1] != "build":
            type_in(reader, "yes | " * (words[-1] == "probe") + example.replace("48213", job), {})
    for program in ("count3s", "gpu-add", "gpu-bench", "selftest"):
        assert "Example: " in reader.run(program, "--help").stdout


def test_every_link_leads_somewhere():
    for page in PAGES:
        for target, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", re.sub(r"(?s)```.*?```", "", page.read_text())):
            linked = page.parent / target if target else page
            assert linked.exists(), (page, target)
            headings = re.findall("(?m)^#+ (.*)", linked.read_text()) if anchor else []
            assert not anchor or anchor in [re.sub(r"[^\w -]", "", one.lower()).replace(" ", "-") for one in headings], (page, anchor)


def test_the_fault_reference_is_in_step(user):
    assert (ROOT / "docs/faults.md").read_text() == (user.bin.parent / "share/doc/jobkit/faults.md").read_text(), "run env/update-docs"


def test_a_part_includes_only_those_that_it_uses():
    reach = {}
    for part, uses in re.findall(r"(?m)^add_part\((\w+)(?: USES ([a-z ]+))?", (ROOT / "src/CMakeLists.txt").read_text()):
        reach[part] = {part}.union(*(reach[used] for used in uses.split()))
        text = "".join(path.read_text() for path in (ROOT / "src" / part).glob("*.?pp"))
        assert set(re.findall(r'#include "(\w+)/', text)) <= reach[part], part
        assert ("<CLI/" in text) == (part == "cli")
    assert set(reach) | {"programs"} == {path.name for path in (ROOT / "src").iterdir() if path.is_dir()}
