"""The OpenCL kernels run on whatever device there is, PoCL in CI. Tests marked gpu run both back ends on the GPU."""
import json
from pathlib import Path

import numpy as np
import pytest
from support import HAS_GPU, ROOT, need

OPENCL = ["--backend", "opencl"]
BACKENDS = ["opencl", pytest.param("cuda", marks=pytest.mark.gpu), pytest.param("opencl-gpu", marks=pytest.mark.gpu)]
SIZES = [0, 1, 7, 4099, 1_000_003]


@pytest.fixture(scope="session")
def opencl_settings(tmp_path_factory):
    """The compiled kernels are kept between tests."""
    folder = tmp_path_factory.mktemp("opencl")
    settings = {"POCL_CACHE_DIR": folder / "pocl", "CUDA_CACHE_PATH": folder / "cuda"}
    if HAS_GPU:
        (folder / "nvidia.icd").write_text("libnvidia-opencl.so.1\n")
        settings["OCL_ICD_VENDORS"] = f"{folder}/"
    return settings


@pytest.fixture
def user(user, opencl_settings, request):
    user.env.update(opencl_settings)
    if request.node.get_closest_marker("gpu"):
        return user
    if not (user.bin / "gpu-bench").exists() or user.run("gpu-bench", "query", *OPENCL, status=None).returncode != 0:
        pytest.skip("needs gpu-bench and an OpenCL device")
    return user


@pytest.fixture(params=BACKENDS)
def backend(request):
    return request.param.removesuffix("-gpu")


def rows(user, *arguments, **options):
    return [json.loads(line) for line in user.run("gpu-bench", *arguments, "--json", **options).stdout.splitlines()]


def verified(user, backend, kernel, size, *more):
    """The rows of all variants."""
    found = rows(user, kernel, "--backend", backend, "--size", size, "--runs", 1, "--variant", "all", *more)
    assert found and all(row["verified"] and row["size"] == size for row in found)
    assert all(row["device_type"] == "gpu" for row in found) or not HAS_GPU
    return found


def random_bits(count, array=0, seed=1):
    """As docs/gpu-bench.md defines the data."""
    bits = np.arange(1, count + 1, dtype=np.uint64) * np.uint64(0x9E3779B97F4A7C15) + np.uint64(seed + array)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB), (31, 1)):
        bits = (bits ^ (bits >> np.uint64(shift))) * np.uint64(factor)
    return bits


def fractions(count, **which):
    return (random_bits(count, **which) >> np.uint64(40)).astype(np.float32) / np.float32(2**24)


def ints(count, **which):
    return (random_bits(count, **which) >> np.uint64(33)).astype(np.int32) - np.int32(2**30)


def assert_result_is(found, *outputs):
    total = 0
    for output in outputs:
        words = output.view(np.uint32).astype(np.uint64)
        total += int((words * (2 * np.arange(len(words), dtype=np.uint64) + np.uint64(1))).sum())
    assert {row["checksum"] for row in found} == {str(total % 2**64)}


@pytest.mark.parametrize("size", SIZES)
def test_copy_add_and_reduce_agree_with_numpy(user, backend, size):
    assert_result_is(verified(user, backend, "copy", size, "--seed", 5), 2 * fractions(size, seed=5) - 1)
    assert_result_is(verified(user, backend, "add", size), ints(size) + ints(size, array=1))
    assert_result_is(verified(user, backend, "reduce", size), np.array([ints(size).sum(dtype=np.int64)]))


# Around the run of 15 that a thread makes, around the longest single passes, and longer than the array.
@pytest.mark.parametrize("size, mask", [
    *((20_011, mask) for mask in (1, 2, 3, 14, 15, 16, 29, 30, 46, 256, 1023, 3840, 3841, 4097, 12_000, 40_021)),
    (0, 3), (1, 1), (1, 4), (7, 8), (7, 12), (1009, 2**62)])
def test_erosion_agrees_with_scipy(user, backend, size, mask):
    ndimage = pytest.importorskip("scipy.ndimage")
    found = verified(user, backend, "erosion", size, "--mask", mask)
    assert [row["variant"] for row in found] == ["tuned", "local", "global"]
    assert_result_is(found, ndimage.minimum_filter1d(2 * fractions(size) - 1, min(mask, 10**5), mode="nearest"))


@pytest.mark.parametrize("side", [0, 1, 67, 331])
@pytest.mark.parametrize("kernel", ["matvec", "matmul"])
def test_matrices(user, backend, kernel, side):
    for row in verified(user, backend, kernel, side):
        operations = 2 * side ** (2 if kernel == "matvec" else 3)
        assert row["gflop_per_s"] * row["median_ms"] * 1e6 == pytest.approx(operations, rel=1e-4)


@pytest.mark.parametrize("kernel, size, more", [("reduce", 70_001, []), ("matvec", 521, []), ("matmul", 131, []),
                                                ("erosion", 70_001, ["--mask", 1000])])
def test_a_block_that_is_no_power_of_two(user, backend, kernel, size, more):
    assert {row["block"] for row in verified(user, backend, kernel, size, "--block", 96, *more)} - {None} == {96}


@pytest.mark.gpu
@pytest.mark.parametrize("size", SIZES)
def test_the_kernels_of_cuda_alone(user, size):
    assert_result_is(verified(user, "cuda", "scan", size), random_bits(size).astype(np.uint32).cumsum(dtype=np.uint32))
    kept = fractions(size)[fractions(size) < 0.25]
    assert_result_is(verified(user, "cuda", "compact", size, "--keep", 25), kept, np.array([len(kept)]))
    verified(user, "cuda", "scatter", size)
    for keep in (0, 10, 100):
        verified(user, "cuda", "black-scholes", size, "--keep", keep)


@pytest.mark.gpu
@pytest.mark.parametrize("backend, kernel, more", [
    *((backend, kernel, []) for backend in ("cuda", "opencl") for kernel in ("copy", "add", "reduce", "matvec", "erosion")),
    ("cuda", "scan", []), ("cuda", "compact", []), ("cuda", "scatter", []),
    ("cuda", "black-scholes", []), ("cuda", "black-scholes", ["--keep", 10])])
def test_beyond_two_to_the_31_elements(user, backend, kernel, more):
    if rows(user, "query", "--backend", "cuda")[0]["memory_bytes"] < 70e9:
        pytest.skip("needs 70 GB on the GPU")
    verified(user, backend, kernel, 46_349 if kernel == "matvec" else 2**31 + 100_003, *more)


@pytest.mark.gpu
@pytest.mark.parametrize("tool", ["memcheck", "racecheck", "initcheck", "synccheck"])
@pytest.mark.parametrize("arguments", [
    "copy", "add", "reduce", "scan", "compact", "scatter", "black-scholes", "black-scholes --keep 30", "erosion --mask 6",
    "erosion --mask 500 --block 32", "matvec --size 131", "matmul --size 131"])
def test_clean_under_the_sanitizer(user, tool, arguments):
    size = [] if "--size" in arguments else ["--size", 20_011]
    checked = user.run("compute-sanitizer", "--tool", tool, "--error-exitcode=1", "gpu-bench", *arguments.split(), *size,
                       "--variant", "all", "--runs", 1)
    assert " ok " in checked.stdout


LOSES_A_LAUNCH = r"""
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>
int clGetKernelInfo(void*, unsigned, size_t, void*, size_t*);
int clEnqueueMarkerWithWaitList(void*, unsigned, void*, void*);
int clEnqueueNDRangeKernel(void* queue, void* kernel, unsigned a, void* b, void* c, void* d, unsigned e, void* f, void* event) {
    static int launches;
    char name[64];
    clGetKernelInfo(kernel, 0x1190, sizeof name, name, 0);
    if (strcmp(name, getenv("KERNEL")) == 0 && launches++ == atoi(getenv("LOST")))
        return clEnqueueMarkerWithWaitList(queue, 0, 0, event);
    return ((__typeof__(&clEnqueueNDRangeKernel))dlsym(RTLD_NEXT, __func__))(queue, kernel, a, b, c, d, e, f, event);
}
"""


@pytest.mark.parametrize("kernel, launched, lost, message", [
    ("add", "add_ints", 0, "word 0 of the result is 0xffffffff"), ("matvec", "matvec", 0, "nan, and the CPU has"),
    ("add", "add_ints", 3, "timed run 3 differs")])
def test_one_wrong_run_fails_all_and_has_no_speed(user, kernel, launched, lost, message):
    user.run("cc", "-shared", "-fPIC", user.write("lose.c", LOSES_A_LAUNCH), "-o", "lose.so")
    failed = user.run("gpu-bench", kernel, *OPENCL, "--size", 331, "--runs", 5, "--json", status=1,
                      env={"LD_PRELOAD": user.cwd / "lose.so", "KERNEL": launched, "LOST": lost})
    row = json.loads(failed.stdout)
    assert (row["verified"], row["median_ms"], row["gb_per_s"]) == (False, None, None)
    assert "wrong answer" in failed.stderr and message in failed.stderr


def test_the_figures_follow_from_each_other(user, backend):
    [row] = rows(user, "add", "--backend", backend, "--size", "64K", "--runs", 5)
    assert (row["kernel"], row["size"], row["runs"]) == ("add", 65536, 5) and row["min_ms"] <= row["median_ms"]
    assert row["gb_per_s"] == pytest.approx(12 * 65536 / row["median_ms"] / 1e6, rel=1e-4)
    assert row["share_of_copy"] == pytest.approx(row["gb_per_s"] / row["copy_gb_per_s"], rel=1e-4)
    assert row["speedup"] == pytest.approx(row["cpu_ms"] / row["median_ms"], rel=1e-4)


def test_tune_prints_a_row_for_each_block_and_the_fastest(user, backend):
    lines = user.run("gpu-bench", "add", "--backend", backend, "--size", 4099, "--runs", 1, "--tune").stdout.splitlines()
    blocks = [line.split()[1] for line in lines if line.startswith("kernel ")]
    assert blocks == "32 64 128 192 256 384 512 768 1024".split()
    assert lines[-1] in [f"Fastest: --variant kernel --block {block}" for block in blocks]


def test_a_block_that_the_device_cannot_run(user):
    small = {"POCL_MAX_WORK_GROUP_SIZE": 32}
    erosion = ["gpu-bench", "erosion", *OPENCL, "--size", 7]
    assert "too large" in user.run(*erosion, "--block", 1024, status=2, env=small).stderr
    assert "1024   does not fit" in user.run(*erosion, "--tune", env=small).stdout


def test_query_and_the_report_name_the_device_and_its_kind(user, backend):
    [device] = rows(user, "query", "--backend", backend, "--device", 0)
    assert device["device_type"] == ("gpu" if HAS_GPU else "cpu")
    assert min(device[key] for key in ("multiprocessors", "memory_bytes", "max_block", "shared_bytes_per_block")) > 0
    assert {"platform", "dynamic_parallelism", "gpudirect_rdma"} <= set(device)
    heading = user.run("gpu-bench", "copy", "--backend", backend, "--size", 7).stdout.splitlines()[0]
    assert device["device"] in heading and ("NOT A GPU" in heading) != HAS_GPU


@pytest.mark.gpu
def test_query_agrees_with_nvidia_smi(user):
    cuda, opencl = (rows(user, "query", "--backend", backend)[0] for backend in ("cuda", "opencl"))
    listed = user.run("nvidia-smi", "--query-gpu=name,compute_cap", "--format=csv,noheader").stdout
    assert f"{cuda['device']}, {cuda['capability']}" in listed.splitlines()
    assert cuda["multiprocessors"] == opencl["multiprocessors"] and cuda["dynamic_parallelism"]


@pytest.mark.parametrize("arguments, message", [
    (["add", "--size", "1T"], "needs 13194.1 GB of memory"), (["matmul", "--size", 2**40], "Choose a smaller --size"),
    (["add", "--device", 99], "there is no device 99")])
def test_what_the_device_cannot_do(user, backend, arguments, message):
    failed = user.run("gpu-bench", *arguments, "--backend", backend, status=1)
    assert message in failed.stderr and failed.stdout == ""


def test_a_back_end_without_a_device_is_never_replaced_by_the_other(user):
    need("nvcc")
    failed = user.run("gpu-bench", "copy", status=1, env={"CUDA_VISIBLE_DEVICES": ""})
    assert ("no GPU is visible" if HAS_GPU else "no NVIDIA driver") in failed.stderr and failed.stdout == ""
    assert "no OpenCL device" in user.run("gpu-bench", "copy", *OPENCL, status=1, env={"OCL_ICD_VENDORS": user.cwd}).stderr


@pytest.mark.parametrize("arguments, message", [
    ("", "KERNEL is required"), ("sort", "sort not in"), ("add --size -1", "--size"), ("add --size 4GB", "elements"),
    ("add --size 1.5", "--size"), ("add --runs 0", "--runs"), ("add --mask 3", "add takes no --mask"),
    ("erosion --mask 0", "--mask"),
    ("add --block 100", "multiple of 32"), ("add --block 64 --tune", "excludes"), ("scan", "cuda only"),
    ("erosion --size 7 --variant x", "tuned, local, global, or all"), ("copy --size 7 --variant memcpy --tune", "a library")])
def test_wrong_usage(user, arguments, message):
    failed = user.run("gpu-bench", *arguments.split(), *OPENCL, status=2)
    assert message in failed.stderr and failed.stdout == ""


def test_without_a_toolkit_it_is_built_with_opencl_alone(user):
    user.command("nvcc", "exit 1")
    build = ["jobkit", "build", "--source", ROOT / "src/programs", "--target", "gpu-bench"]
    program = Path(user.run(*build, "--cmake-option=-DCMAKE_BUILD_TYPE=None").stdout.strip())
    assert user.json(program, "add", "--size", 7)["backend"] == "opencl"
    assert "this build has no cuda back end" in user.run(program, "scan", status=1).stderr
    failed = user.run(*build, "--cmake-option=-DCMAKE_DISABLE_FIND_PACKAGE_OpenCL=ON", status=1)
    assert "gpu-bench is not built: it needs either CUDA 11" in failed.stderr
