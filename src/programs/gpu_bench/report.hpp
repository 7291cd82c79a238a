#pragma once

#include "gpu_bench/driver.hpp"

namespace gpu_bench {

/// A table, or with --json an object for each of its rows.
std::string report(const Measurement& measurement, const DeviceFacts& device, const Options& options);

/// A line for each value, or one JSON object.
std::string report(const Record& record, bool json);

} // namespace gpu_bench
