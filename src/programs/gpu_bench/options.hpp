#pragma once

#include "gpu_bench/device.hpp"

#include <optional>

namespace gpu_bench {

struct Options {
    /// "query", or a name in the catalogue.
    std::string kernel;
    /// Left empty only for a query, which then asks both.
    std::string backend;
    int device = -1;
    Index size = 0;
    int runs = 20;
    std::uint64_t seed = 1;
    /// Empty for the default.
    std::vector<std::string> variants;
    std::optional<int> block;
    bool tune = false;
    /// These two are set for the kernels that take them.
    std::optional<Index> mask;
    std::optional<int> keep_percent;
    bool json = false;
    /// Set if the user asked for help instead.
    std::optional<std::string> help;
};

/// Throws std::invalid_argument on wrong usage.
Options parse_options(int argc, char** argv);

} // namespace gpu_bench
