#pragma once

#include "records/lookup.hpp"

namespace jobkit {

/// Stops the points that have not ended, and returns how many those were.
Result<std::size_t> cancel(const Found& found, const Environment& environment);

} // namespace jobkit
