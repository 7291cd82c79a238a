// Launches that both a problem and the driver make.
#pragma once

#include "gpu_bench/device.hpp"
#include "gpu_bench/kernels/shapes.hpp"

#include <algorithm>

namespace gpu_bench {

constexpr int usual_block = 256;

/// A thread for every `each` elements.
inline Grid grid_over(Index elements, int block, Index each = 1) {
    return {divide_up(elements, block * each), block};
}

inline Work copy_floats(Device& device, const Buffer& from, const Buffer& to, int block) {
    const Index n = from.bytes / 4;
    return device.kernel("copy_floats", grid_over(n, block, quad), {from, to, n});
}

/// Runs sum_ints or sum_weighted over `n` elements, and leaves 64 bits in `total`.
inline Work sum_with(const std::string& kernel, Device& device, const Buffer& in, Index n, const Buffer& total,
                     int block) {
    // The threads stride over the elements, so a few times what the device holds at once are enough.
    const Index enough = Index{device.facts().multiprocessors} * 8192 / block;
    const Grid grid{std::clamp<Index>(grid_over(n, block, quad * loads_in_flight).blocks, 1, enough), block, block * 8};
    const std::uint64_t cleared[2] = {};
    const Buffer tallies = device.allocate(sizeof cleared);
    device.upload(cleared, tallies);
    return device.kernel(kernel, grid, {in, tallies, total, n});
}

} // namespace gpu_bench
