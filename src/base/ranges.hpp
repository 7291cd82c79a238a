#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace jobkit {

/// The points of a sweep or the indices of an array, in rising order.
using Indices = std::vector<std::int64_t>;

/// From 0 to just below `count`.
Indices first_indices(std::int64_t count);

/// "0-3,7"
std::string ranges_text(const Indices& indices);

/// Also as schedulers write them, as in "[0-8:2,11%4]". Empty if it is no such list, or has over four million.
Indices parse_ranges(std::string_view text);

} // namespace jobkit
