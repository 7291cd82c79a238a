#pragma once

#include "records/lookup.hpp"

namespace jobkit {

struct Overview {
    /// Oldest first.
    std::vector<Summary> jobs;
    /// Records that are damaged, and schedulers that do not answer.
    Findings problems;
};

/// Every recorded job, and the user's others that the scheduler lists. Asks each scheduler twice at most.
Overview overview(const Search& search, const Environment& environment);

} // namespace jobkit
