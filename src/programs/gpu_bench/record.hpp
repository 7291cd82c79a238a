#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <variant>
#include <vector>

namespace gpu_bench {

/// The first alternative stands for unknown. Give text as std::string: before C++20 a literal would become a bool.
using Value = std::variant<std::monostate, bool, std::int64_t, double, std::string>;

/// Named values, in the order in which they are printed.
using Record = std::vector<std::pair<std::string, Value>>;

template <typename Integer>
Value whole(Integer number) {
    return static_cast<std::int64_t>(number);
}

} // namespace gpu_bench
