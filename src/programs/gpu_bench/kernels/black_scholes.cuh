// European options, for CUDA alone. The GPU's own approximations of exp, log and division, and a polynomial for the
// normal distribution, make the arithmetic cheap enough to hide behind the memory traffic.

/// Abramowitz and Stegun's formula 26.2.17, good to 7.5e-8.
static __device__ float normal_cdf(float x) {
    const float t = __fdividef(1, 1 + 0.2316419F * fabsf(x));
    const float series =
        t * (0.31938153F + t * (-0.356563782F + t * (1.781477937F + t * (-1.821255978F + t * 1.330274429F))));
    const float tail = 0.39894228F * __expf(-0.5F * x * x) * series;
    return x > 0 ? 1 - tail : tail;
}

/// The prices of the call and the put.
static __device__ float2 price_option(float spot, float strike, float years, float rate, float volatility) {
    const float deviation = volatility * years * rsqrtf(years);
    const float discounted = strike * __expf(-rate * years);
    const float d1 = __fdividef(__logf(__fdividef(spot, discounted)), deviation) + deviation / 2;
    const float call = spot * normal_cdf(d1) - discounted * normal_cdf(d1 - deviation);
    return make_float2(call, call - spot + discounted);
}

/// Two options a thread, whose four prices make one 16-byte store.
__global__ void price_all(const float* __restrict__ spot, const float* __restrict__ strike,
                          const float* __restrict__ years, float2* __restrict__ prices, Index n, float rate,
                          float volatility) {
    const Index i = thread_index();
    if (i < n / 2) {
        const float2 s = ((const float2*)spot)[i];
        const float2 k = ((const float2*)strike)[i];
        const float2 t = ((const float2*)years)[i];
        const float2 first = price_option(s.x, k.x, t.x, rate, volatility);
        const float2 second = price_option(s.y, k.y, t.y, rate, volatility);
        ((float4*)prices)[i] = make_float4(first.x, first.y, second.x, second.y);
    }
    if (i < n % 2) {
        prices[n - 1] = price_option(spot[n - 1], strike[n - 1], years[n - 1], rate, volatility);
    }
}

/// How many options the earlier blocks keep. A block has published its own count, and here adds its running total,
/// so one warp only has to add up counts back to the nearest total: Merrill and Garland's decoupled look-back.
/// An entry of `progress` starts with all bits set, and then holds a number times two, plus one for a total.
static __device__ Sum kept_before(Sum own, volatile Sum* progress) {
    const unsigned lane = threadIdx.x;
    Sum before = 0;
    unsigned totals = 0;
    for (Index other = (Index)blockIdx.x - 1 - lane; totals == 0; other -= warpSize) {
        Sum entry = 1;
        // Blocks start in order, so the one that is waited for is running.
        while (other >= 0 && (entry = progress[other]) == ~0ULL) {
        }
        totals = __ballot_sync(~0U, (int)(entry % 2));
        before += (totals & ((1U << lane) - 1)) == 0 ? entry / 2 : 0;
    }
    for (int distance = warpSize / 2; distance > 0; distance /= 2) {
        before += __shfl_xor_sync(~0U, before, distance);
    }
    if (lane == 0) {
        progress[blockIdx.x] = 2 * (before + own) + 1;
    }
    return before;
}

/// Lists in shared memory, in order, the places of the block's options that expire before `horizon`.
/// Returns their number.
static __device__ unsigned list_expiring(const float* __restrict__ years, Index left, float horizon,
                                         unsigned short* list) {
    __shared__ unsigned of_warp[32];
    const unsigned lane = threadIdx.x % 32;
    const unsigned warp = threadIdx.x / 32;
    const unsigned first = warp * 32 * options_per_thread + lane;
    float loaded[options_per_thread];
#pragma unroll
    for (int j = 0; j < options_per_thread; ++j) {
        loaded[j] = first + j * 32 < left ? years[first + j * 32] : INFINITY;
    }
    unsigned votes[options_per_thread];
    unsigned in_warp = 0;
#pragma unroll
    for (int j = 0; j < options_per_thread; ++j) {
        votes[j] = __ballot_sync(~0U, loaded[j] < horizon ? 1 : 0);
        in_warp += __popc(votes[j]);
    }
    if (lane == 0) {
        of_warp[warp] = in_warp;
    }
    __syncthreads();

    unsigned at = 0;
    unsigned in_block = 0;
    for (unsigned other = 0; other < blockDim.x / 32; ++other) {
        at = other == warp ? in_block : at;
        in_block += of_warp[other];
    }
#pragma unroll
    for (int j = 0; j < options_per_thread; ++j) {
        if ((votes[j] >> lane & 1) != 0) {
            list[at + __popc(votes[j] & ((1U << lane) - 1))] = (unsigned short)(first + j * 32);
        }
        at += __popc(votes[j]);
    }
    __syncthreads();
    return in_block;
}

/// Compacts and prices in one pass. An `if` around the formula would leave most threads of every warp idle,
/// and holes in the result.
__global__ void price_expiring(const float* __restrict__ spot, const float* __restrict__ strike,
                               const float* __restrict__ years, float2* __restrict__ prices, Index n, float rate,
                               float volatility, float horizon, volatile Sum* progress, Sum* count) {
    __shared__ Sum offset;
    unsigned short* list = (unsigned short*)shared_memory;
    const Index first = (Index)blockIdx.x * blockDim.x * options_per_thread;
    const unsigned kept = list_expiring(years + first, n - first, horizon, list);
    if (threadIdx.x == 0) {
        progress[blockIdx.x] = 2 * (Sum)kept;
    }
    constexpr unsigned at_once = 2;
    for (unsigned done = 0; done == 0 || done < kept; done += at_once * blockDim.x) {
        float3 options[at_once];
#pragma unroll
        for (unsigned j = 0; j < at_once; ++j) {
            if (const unsigned k = done + j * blockDim.x + threadIdx.x; k < kept) {
                const Index i = first + list[k];
                options[j] = make_float3(spot[i], strike[i], years[i]);
            }
        }
        // The wait for the earlier blocks comes only now, and hides behind those loads.
        if (done == 0) {
            if (threadIdx.x < 32) {
                const Sum before = kept_before(kept, progress);
                if (threadIdx.x == 0) {
                    offset = before;
                }
            }
            __syncthreads();
        }
#pragma unroll
        for (unsigned j = 0; j < at_once; ++j) {
            if (const unsigned k = done + j * blockDim.x + threadIdx.x; k < kept) {
                prices[offset + k] = price_option(options[j].x, options[j].y, options[j].z, rate, volatility);
            }
        }
    }
    if (blockIdx.x == gridDim.x - 1 && threadIdx.x == 0) {
        *count = offset + kept;
    }
}
