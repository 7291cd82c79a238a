#pragma once

#include "gpu_bench/options.hpp"

namespace gpu_bench {

struct Timing {
    double min_ms;
    double median_ms;
    /// The range of the middle half of the runs, over the median.
    double spread;
};

/// Of one variant with one block size. It has a timing, or a mistake, or neither if the blocks do not fit.
struct Result {
    std::string variant;
    int block;
    Index bytes;
    std::optional<Timing> timing = std::nullopt;
    std::string mistake = {};
    std::uint64_t checksum = 0;
};

struct Measurement {
    std::vector<Result> results;
    std::optional<double> flops;
    double reference_ms = 0;
    /// Of the device's fastest plain copy, with as much traffic as the problem.
    double copy_gb_per_s = 0;
};

inline double giga_per_s(double amount, double milliseconds) {
    return milliseconds > 0 ? amount / milliseconds / 1e6 : 0;
}

/// Poses the problem, and checks and times the variants that `options` asks for.
Measurement measure(Device& device, const Options& options);

} // namespace gpu_bench
