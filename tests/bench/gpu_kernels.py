#!/usr/bin/env python3
"""gpu-bench beside its peers, as Markdown tables. Needs an NVIDIA GPU with 32 GB, and CuPy.

    gpu_kernels.py BIN [TABLE...]     TABLE is one of arrays, erosion, options, matrices, libraries; by default all
"""
import json
import os
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterable
from pathlib import Path

import cupy
import cupyx.scipy.ndimage
import cupyx.scipy.special

SIZES = [2**10, 100_003, 12_345_679, 2**26, 2**30]
# The kernel's work grows with the mask below 15, and from there with mask % 15, log(mask) and the tiles' overlap.
MASKS = [3, 14, 31, 100, 255, 509, 1019, 1023]

Row = dict[str, float]


def bench(kernel: str, size: int, *more: object, backend: str = "cuda") -> dict[str, Row]:
    """By the name of the variant. A wrong answer ends the benchmark."""
    argv = [Path(sys.argv[1]) / "gpu-bench", kernel, "--size", size, "--backend", backend, "--json", *more]
    lines = subprocess.run(list(map(str, argv)), check=True, stdout=subprocess.PIPE, text=True).stdout.splitlines()
    rows = [json.loads(line) for line in lines]
    assert all(row["device_type"] == "gpu" for row in rows)
    return {row["variant"]: row for row in rows}


def cupy_ms(work: Callable[[], object], runs: int = 7) -> float:
    times = []
    for _ in range(runs + 1):
        start, stop = cupy.cuda.Event(), cupy.cuda.Event()
        start.record()
        work()
        stop.record()
        stop.synchronize()
        times.append(cupy.cuda.get_elapsed_time(start, stop))
    return statistics.median(times[1:])


def line(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def heading(*cells: str) -> None:
    print()
    line(*cells)
    print("|---" * len(cells) + "|")


def micros(row: Row) -> str:
    return f"{1000 * row['median_ms']:,.1f}"


def speed_of(row: Row, other: Row) -> str:
    return f"{other['median_ms'] / row['median_ms']:.0%}"


def beside_peer(kernel: str, peer: str, sizes: Iterable[int]) -> None:
    for size in sizes:
        rows = bench(kernel, size, "--variant", f"kernel,{peer}")
        cuda, opencl = rows["kernel"], bench(kernel, size, backend="opencl")["kernel"]
        line(kernel, f"{size:,}", micros(cuda), f"{cuda['gb_per_s']:,.0f}", speed_of(cuda, rows[peer]), speed_of(opencl, cuda))


def arrays() -> None:
    heading("Kernel", "Size", "µs", "GB/s", "Of the peer", "OpenCL, of CUDA")
    for kernel, peer in (("copy", "memcpy"), ("add", "thrust"), ("reduce", "cub")):
        beside_peer(kernel, peer, SIZES)
    beside_peer("matvec", "cublas", [32, 1021, 5003, 16_384, 23_001, 32_768])
    heading("From the host, 256 MiB", "Pinned, GB/s", "Pageable, GB/s")
    for backend in ("cuda", "opencl"):
        rows = bench("copy", 2**26, "--variant", "from-host,from-pageable", "--runs", 7, backend=backend)
        line(backend, *(f"{row['gb_per_s']:.1f}" for row in rows.values()))


def matrices() -> None:
    heading("Side", "cuBLAS, TFLOP/s", "Tiled, CUDA", "Tiled, OpenCL")
    for side in (1021, 4096):
        rows = [*bench("matmul", side, "--variant", "all").values(), *bench("matmul", side, backend="opencl").values()]
        line(f"{side:,}", *(f"{row['gflop_per_s'] / 1000:.1f}" for row in rows))


def erosion() -> None:
    heading("Size", "Mask", "`tuned`, µs", "Times a copy", "Over CuPy", "OpenCL, of CUDA", "`local`, µs", "`global`, µs")
    for size, mask in [*((2**26, mask) for mask in MASKS), *((size, 1019) for size in SIZES if size != 2**26)]:
        rows = bench("erosion", size, "--mask", mask, *(["--variant", "all"] if size <= 2**26 else []))
        tuned, opencl = rows["tuned"], bench("erosion", size, "--mask", mask, backend="opencl")["tuned"]
        data = cupy.random.random(size, dtype=cupy.float32)
        out = cupy.empty_like(data)
        peer = cupy_ms(lambda: cupyx.scipy.ndimage.minimum_filter1d(data, mask, output=out, mode="nearest"), runs=3)
        line(f"{size:,}", mask, micros(tuned), f"{1 / tuned['share_of_copy']:.2f}", f"{peer / tuned['median_ms']:.1f}x",
             speed_of(opencl, tuned), *(micros(rows[name]) if name in rows else "" for name in ("local", "global")))


def libraries() -> None:
    heading("Size", "`scan`, µs", "Of a copy", "`compact`, µs", "Of a copy", "`scatter`, µs", "Of a copy")
    for size in SIZES:
        rows = [row for kernel in ("scan", "compact", "scatter") for row in bench(kernel, size, "--runs", 9).values()]
        line(f"{size:,}", *(cell for row in rows for cell in (micros(row), f"{row['share_of_copy']:.0%}")))


def option_prices(spot: cupy.ndarray, strike: cupy.ndarray, years: cupy.ndarray) -> tuple[cupy.ndarray, cupy.ndarray]:
    deviation, discounted = 0.25 * cupy.sqrt(years), strike * cupy.exp(-0.03 * years)
    d1 = cupy.log(spot / discounted) / deviation + deviation / 2
    call = spot * cupyx.scipy.special.ndtr(d1) - discounted * cupyx.scipy.special.ndtr(d1 - deviation)
    return call, call - spot + discounted


def options() -> None:
    heading("Options", "All, µs", "Of a copy", "Over CuPy", "10% kept, µs", "Of a copy", "Over CuPy")
    for size in SIZES:
        market = [cupy.random.random(size, dtype=cupy.float32) * width + least for least, width in ((10, 90), (10, 90), (0.25, 8))]

        def subset() -> object:
            places = cupy.flatnonzero(market[2] < 1.05)
            return option_prices(*(array[places] for array in market))

        peers = {100: cupy_ms(lambda: option_prices(*market)), 10: cupy_ms(subset)}
        market.clear()
        cupy.get_default_memory_pool().free_all_blocks()
        cells = []
        for keep, peer in peers.items():
            [row] = bench("black-scholes", size, "--keep", keep).values()
            cells += [micros(row), f"{row['share_of_copy']:.0%}", f"{peer / row['median_ms']:.1f}x"]
        line(f"{size:,}", *cells)


def main() -> None:
    tables = {table.__name__: table for table in (arrays, erosion, options, matrices, libraries)}
    if len(sys.argv) < 2 or not set(sys.argv[2:]) <= set(tables):
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as vendors:
        Path(vendors, "nvidia.icd").write_text("libnvidia-opencl.so.1\n")
        os.environ["OCL_ICD_VENDORS"] = vendors + "/"
        for name in sys.argv[2:] or tables:
            tables[name]()
            cupy.get_default_memory_pool().free_all_blocks()


if __name__ == "__main__":
    main()
