// out[i] is the least of the `mask` elements that start at in[i - before]. Beyond its ends the array repeats
// its first and last element. Three kernels give the same answer; docs/gpu-tutorial.md goes through them.

static __device__ float nearest(GLOBAL const float* __restrict__ in, Index n, Index i) {
    return in[clamp(i, (Index)0, n - 1)];
}

/// Each thread reads its whole window from global memory.
__global__ void erode_global(GLOBAL const float* __restrict__ in, GLOBAL float* __restrict__ out, Index n, int before,
                             int mask) {
    const Index i = thread_index();
    if (i < n) {
        float least = INFINITY;
        for (int k = 0; k < mask; ++k) {
            least = fminf(least, nearest(in, n, i - before + k));
        }
        out[i] = least;
    }
}

/// The block fetches all its windows into shared memory once, and the threads read them there.
__global__ void erode_local(GLOBAL const float* __restrict__ in, GLOBAL float* __restrict__ out, Index n, int before,
                            int mask WITH_SHARED) {
    LOCAL float* tile = (LOCAL float*)shared_memory;
    const Index first = (Index)blockIdx.x * blockDim.x;
    for (int k = threadIdx.x; k < (int)blockDim.x + mask - 1; k += blockDim.x) {
        tile[k] = nearest(in, n, first - before + k);
    }
    __syncthreads();
    const Index i = first + threadIdx.x;
    if (i < n) {
        float least = INFINITY;
        for (int k = 0; k < mask; ++k) {
            least = fminf(least, tile[threadIdx.x + k]);
        }
        out[i] = least;
    }
}

/// Fills the tile, a run for each thread, with the elements from `start` on. All loads are under way at once.
static __device__ void load_tile(GLOBAL const float* __restrict__ in, Index n, Index start, LOCAL float* tile) {
    // Counted from here the places fit in 32 bits, which halves the arithmetic.
    const Index origin = max(start, (Index)0);
    const int own = (int)(start - origin) + (int)threadIdx.x;
    const int last = (int)min(n - 1 - origin, (Index)blockDim.x * erosion_run);
    GLOBAL const float* from = in + origin;
    float loaded[erosion_run];
#pragma unroll
    for (int j = 0; j < erosion_run; ++j) {
        loaded[j] = from[clamp(own + j * (int)blockDim.x, 0, last)];
    }
#pragma unroll
    for (int j = 0; j < erosion_run; ++j) {
        tile[threadIdx.x + j * blockDim.x] = loaded[j];
    }
}

/// The least of `own` over the next `count` threads. Each step doubles the stretch that an entry of the table covers,
/// and two stretches that overlap then cover any count. The table has two entries a thread.
static __device__ float least_of_next(float own, int count, LOCAL float* table) {
    const int thread = threadIdx.x;
    const int last = blockDim.x - 1;
    int written = 0;
    int stretch = 1;
    table[thread] = own;
    __syncthreads();
    for (; 2 * stretch <= count; stretch *= 2) {
        own = fminf(own, table[written + min(thread + stretch, last)]);
        written = blockDim.x - written; // the other half, which nobody is reading
        table[written + thread] = own;
        __syncthreads();
    }
    return count < 1 ? INFINITY
                     : fminf(table[written + min(thread + 1, last)],
                             table[written + min(thread + 1 + count - stretch, last)]);
}

/// For windows shorter than a run. Unrolled, it reads each element once and then finds it in a register.
static __device__ void widen_in_registers(LOCAL const float* run, int mask, float* least) {
#pragma unroll
    for (int k = 1; k < erosion_run - 1; ++k) {
        if (k >= mask) {
            return;
        }
#pragma unroll
        for (int j = 0; j < erosion_run; ++j) {
            least[j] = fminf(least[j], run[j + k]);
        }
    }
}

/// For the others: a window is the end of its thread's run, then whole runs, then the start of what follows.
/// Both ends are running minima, so the length of the window costs nothing.
static __device__ void widen_by_parts(LOCAL const float* run, int mask, float whole_runs, float* least) {
#pragma unroll
    for (int j = erosion_run - 2; j >= 0; --j) {
        least[j] = fminf(least[j], least[j + 1]);
    }
    float rest = whole_runs;
    for (int k = mask - mask % erosion_run; k < mask; ++k) {
        rest = fminf(rest, run[k]);
    }
#pragma unroll
    for (int j = 0; j < erosion_run; ++j) {
        rest = j > 0 ? fminf(rest, run[mask - 1 + j]) : rest;
        least[j] = fminf(least[j], rest);
    }
}

/// A thread makes a run of neighbouring outputs, whose windows share nearly all their elements.
/// A block makes `per_block` outputs: those whose windows lie in its tile.
__global__ void erode_tuned(GLOBAL const float* __restrict__ in, GLOBAL float* __restrict__ out, Index n, int before,
                            int mask, int per_block WITH_SHARED) {
    LOCAL float* tile = (LOCAL float*)shared_memory;
    LOCAL float* run = tile + threadIdx.x * erosion_run;
    const Index first = (Index)blockIdx.x * per_block;
    const int outputs = (int)min((Index)per_block, n - first);
    load_tile(in, n, first - before, tile);
    __syncthreads();

    float least[erosion_run];
    float of_run = INFINITY;
#pragma unroll
    for (int j = 0; j < erosion_run; ++j) {
        least[j] = run[j];
        of_run = fminf(of_run, least[j]);
    }
    const float whole_runs = least_of_next(of_run, mask / erosion_run - 1, tile + blockDim.x * erosion_run);
    if ((int)threadIdx.x * erosion_run < outputs) {
        if (mask < erosion_run) {
            widen_in_registers(run, mask, least);
        } else {
            widen_by_parts(run, mask, whole_runs, least);
        }
    }
    __syncthreads();

    // Back through the tile, so that neighbouring threads write neighbouring addresses.
#pragma unroll
    for (int j = 0; j < erosion_run; ++j) {
        run[j] = least[j];
    }
    __syncthreads();
    GLOBAL float* to = out + first;
#pragma unroll
    for (int j = 0; j < erosion_run; ++j) {
        const int k = threadIdx.x + j * blockDim.x;
        if (k < outputs) {
            to[k] = tile[k];
        }
    }
}

/// For masks too long for one tile: joins two windows of an earlier pass into one up to twice as long.
__global__ void join_windows(GLOBAL const float* __restrict__ in, GLOBAL float* __restrict__ out, Index n, Index back,
                             Index ahead) {
    const Index i = thread_index();
    if (i < n) {
        out[i] = fminf(nearest(in, n, i - back), nearest(in, n, i + ahead));
    }
}
