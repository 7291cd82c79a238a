#pragma once

#include <cstdint>

// `static` keeps a copy compiled for a wide vector unit from being linked into the others.
#ifdef __CUDACC__
#define ON_CPU_AND_GPU static inline __host__ __device__
#else
#define ON_CPU_AND_GPU static inline
#endif

/// Output `index` of SplitMix64 started at `seed`.
ON_CPU_AND_GPU std::uint64_t split_mix(std::uint64_t seed, std::uint64_t index) {
    std::uint64_t bits = seed + (index + 1) * 0x9E3779B97F4A7C15;
    bits = (bits ^ (bits >> 30)) * 0xBF58476D1CE4E5B9;
    bits = (bits ^ (bits >> 27)) * 0x94D049BB133111EB;
    return bits ^ (bits >> 31);
}
