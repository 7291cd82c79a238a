// Three levels: a thread sums its elements, a block its threads, and atomic additions join the blocks.

/// The upper 32 bits of `tally` sum and the lower count the blocks, so one atomic step also tells which block is
/// last. That one stores the result and clears the tally, which saves a second launch. Returns the carry.
static __device__ unsigned add_half(unsigned part, GLOBAL Sum* tally, GLOBAL unsigned* result) {
    const Sum step = ((Sum)part << 32) + 1;
    const Sum after = atomicAdd(tally, step) + step;
    if ((unsigned)after == gridDim.x) {
        *result = (unsigned)(after >> 32);
        *tally = 0;
    }
    return after >> 32 < part ? 1 : 0;
}

/// Every thread of the grid calls this. `total` gets the sum of their values, as its low and its high half.
static __device__ void grid_sum(Sum own, LOCAL Sum* of_thread, GLOBAL Sum* tallies, GLOBAL unsigned* total) {
    of_thread[threadIdx.x] = own;
    BLOCK_SUM(of_thread)
    if (threadIdx.x == 0) {
        const unsigned carry = add_half((unsigned)of_thread[0], tallies, total);
        add_half((unsigned)(of_thread[0] >> 32) + carry, tallies + 1, total + 1);
    }
}

__global__ void sum_ints(GLOBAL const int* __restrict__ in, GLOBAL Sum* tallies, GLOBAL unsigned* total,
                         Index n WITH_SHARED) {
    GLOBAL const int4* quads = (GLOBAL const int4*)in;
    const Index stretch = (Index)blockDim.x * loads_in_flight;
    Sum own = thread_index() < n % quad ? in[n - 1 - thread_index()] : 0;
    for (Index first = blockIdx.x * stretch + threadIdx.x; first < n / quad; first += gridDim.x * stretch) {
        int4 loaded[loads_in_flight];
#pragma unroll
        for (int load = 0; load < loads_in_flight; ++load) {
            const int4 nothing = {0, 0, 0, 0};
            const Index i = first + load * blockDim.x;
            loaded[load] = i < n / quad ? quads[i] : nothing;
        }
#pragma unroll
        for (int load = 0; load < loads_in_flight; ++load) {
            own += (Sum)loaded[load].x + loaded[load].y + loaded[load].z + loaded[load].w;
        }
    }
    grid_sum(own, (LOCAL Sum*)shared_memory, tallies, total);
}

/// The checksum of a result. An odd weight for each place makes any one wrong word change it.
__global__ void sum_weighted(GLOBAL const unsigned* __restrict__ words, GLOBAL Sum* tallies, GLOBAL unsigned* total,
                             Index n WITH_SHARED) {
    Sum own = 0;
    for (Index i = thread_index(); i < n; i += thread_count()) {
        own += words[i] * (Sum)(2 * i + 1);
    }
    grid_sum(own, (LOCAL Sum*)shared_memory, tallies, total);
}
