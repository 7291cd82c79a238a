#pragma once

#include "gpu_bench/device.hpp"

namespace gpu_bench {

/// CUB, Thrust and cuBLAS. Sizes are those of the input buffers, and scratch memory is taken before the work runs.
class Libraries {
  public:
    virtual ~Libraries() = default;

    virtual Work add(const Buffer& a, const Buffer& b, const Buffer& sum) = 0;
    virtual Work reduce(const Buffer& in, const Buffer& total) = 0;
    virtual Work scan(const Buffer& in, const Buffer& out) = 0;
    /// Keeps the floats below `limit`, in their order.
    virtual Work compact(const Buffer& in, float limit, const Buffer& out, const Buffer& count) = 0;
    virtual Work scatter(const Buffer& in, const Buffer& places, const Buffer& out) = 0;
    virtual Work matvec(const Buffer& a, const Buffer& x, const Buffer& y, int side) = 0;
    virtual Work matmul(const Buffer& a, const Buffer& b, const Buffer& c, int side) = 0;
};

} // namespace gpu_bench
