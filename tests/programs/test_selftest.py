"""On the two CPU nodes of a real Slurm. Stand-ins for the programs make a node slow or broken."""
import json
import re

import pytest
from support import HAS_GPU, ROOT, generated_count, need


def table(output):
    """The cells of each node, which must be the last thing printed."""
    *rows, total = output[output.rindex("node  "):].splitlines()[1:]
    cells = {name: rest for name, *rest in (re.split(r"  +", row) for row in rows)}
    assert total == f"Nodes that pass: {sum(row[-1] == 'pass' for row in cells.values())} of {len(cells)}"
    return cells


def on_two_nodes(cluster, *flags, ranks=2, status=0):
    return cluster.run("srun", "--mpi=pmix", "-N2", "-n", ranks, "selftest", *flags, status=status).stdout


@pytest.fixture
def nodes(cluster):
    """Returns a function that gives each program's shell text on c2. On c1 all is well."""
    def stand_in(**on_c2):
        healthy = {"env-check": "true", "gpu-add": "echo 2+7=9", "gpu-bench": copies(3000), "count3s": counts(20)}
        for name, body in healthy.items():
            cluster.command(name, f"if [[ $HOSTNAME == c2 ]]; then {on_c2.get(name.replace('-', '_'), body)}; else {body}; fi")
    return stand_in


def copies(speed, device="A100", kind="gpu"):
    return f"echo '{json.dumps({'device': device, 'device_type': kind, 'gb_per_s': speed})}'"


def counts(speed, count=generated_count(256 << 20)):
    return f"echo '{json.dumps({'count': count, 'hardware': 'AVX2', 'gb_per_s': speed})}'"


@pytest.mark.parametrize("on_c2, row, reason", [
    ({"gpu_bench": copies(2100)}, ["ok", "ok", "2100.0", "2100.0", "20.0", "pass"], ""),
    ({"gpu_bench": copies(700, "P100")}, ["ok", "ok", "700.0", "700.0", "20.0", "pass"], ""),
    ({"gpu_bench": copies(3000, kind="cpu")}, ["ok", "ok", "FAIL", "FAIL", "20.0", "FAIL"], "did not print"),
    ({"count3s": counts(9)}, ["ok", "ok", "3000.0", "3000.0", "9.0 SLOW", "SLOW"], "c2: count3s GB/s is 9.0"),
    ({"gpu_add": "echo 2+7=0", "count3s": counts(20, count=5)}, ["ok", "FAIL", "3000.0", "3000.0", "FAIL", "FAIL"], "2+7=0"),
    ({"env_check": "echo no driver; exit 1", "gpu_bench": "kill -SEGV $$"}, ["FAIL", "ok", "FAIL", "FAIL", "20.0", "FAIL"],
     "ended with status 1\nno driver")])
def test_the_table_marks_the_node(cluster, nodes, on_c2, row, reason):
    nodes(**on_c2)
    output = on_two_nodes(cluster, ranks=3, status=0 if row[-1] == "pass" else 1)
    assert table(output) == {"c1": ["ok", "ok", "3000.0", "3000.0", "20.0", "pass"], "c2": row}
    assert reason in output


def test_the_real_programs_run_on_each_node(cluster):
    rows = table(on_two_nodes(cluster, "--no-gpu", status=None))
    assert list(rows) == ["c1", "c2"]
    assert all(row[0] == "ok" and float(row[1].split()[0]) > 0 for row in rows.values())


def test_a_node_without_a_gpu_fails_and_says_why(user):
    need("nvcc")
    output = user.run("selftest", status=1, env={"CUDA_VISIBLE_DEVICES": ""}).stdout
    [row] = table(output).values()
    assert row[:4] == ["FAIL"] * 4 and float(row[4]) > 0
    assert ("no GPU is visible" if HAS_GPU else "no NVIDIA driver") in output


def test_it_never_passes_nodes_that_it_was_not_started_on(user):
    assert "the job has 4 nodes" in user.run("selftest", status=2, env={"SLURM_JOB_NUM_NODES": 4}).stderr


def test_wrong_usage(user):
    assert "--no-gpu" in user.run("selftest", "--gpu", status=2).stderr


@pytest.mark.gpu
def test_the_job_files(cluster):
    jobkit = [cluster.bin / "jobkit", "run", "-p", "gpu"]
    cluster.env["PATH"] = cluster.env["PATH"].replace(f"{cluster.bin}:", "")
    output = cluster.run(*jobkit, ROOT / "jobs/selftest.toml").stdout
    print(output)
    assert table(output)["g1"][-1] == "pass"
    lines = cluster.run(*jobkit, ROOT / "jobs/occupancy.toml").stdout.splitlines()
    rows = [json.loads(line[line.index("{"):]) for line in lines]
    assert len({row["size"] for row in rows}) == 9 and all(row["verified"] for row in rows)
