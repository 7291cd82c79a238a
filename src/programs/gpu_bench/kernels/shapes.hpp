// How the kernels divide their work. The host needs the same numbers to size their launches.
#ifndef GPU_BENCH_SHAPES // OpenCL reads this as part of one text, where #pragma once draws a warning
#define GPU_BENCH_SHAPES

enum {
    /// Elements in one 16-byte access, the widest that a thread can make.
    quad = 4,
    /// Reads that a thread starts before it waits for the first.
    loads_in_flight = 4,

    /// Neighbouring outputs of one thread. Odd, so that the threads of a warp hit different banks of shared memory.
    erosion_run = 15,

    /// Options that a thread looks at, when only some are priced.
    options_per_thread = 16,

    matvec_rows = 4,

    /// A block is rows of `matmul_lanes` threads, and a thread sums `matmul_rows` x `matmul_columns` outputs.
    matmul_lanes = 16,
    matmul_rows = 8,
    matmul_columns = 4,
    matmul_width = matmul_lanes * matmul_columns,
    /// Terms of the sums that are in shared memory at a time.
    matmul_depth = matmul_lanes,
};

#endif
