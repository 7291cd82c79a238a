#pragma once

#include "records/tracked.hpp"

namespace jobkit {

/// Of several points: the most time and memory, and all their CPU time together.
struct ResourceUse {
    double seconds = 0;
    /// On the fullest node. 0 if it was not measured.
    Bytes memory = 0;
    std::optional<double> cpu_seconds;
    /// The time that the measured points ran, times their CPUs.
    double cpu_seconds_held = 0;
    Allocation asked;
    /// Only then do the figures show what it needs.
    bool has_succeeded = true;
};

/// None unless one of them has run to an end.
std::optional<ResourceUse> resource_use(const std::vector<const Point*>& points);

/// A note, with a better request as its fix.
Finding as_finding(const ResourceUse& use);

} // namespace jobkit
