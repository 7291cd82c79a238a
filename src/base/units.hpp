#pragma once

#include "base/result.hpp"

#include <chrono>
#include <cstdint>

namespace jobkit {

using Seconds = std::chrono::seconds;
using Bytes = std::int64_t;

inline constexpr Bytes mebibyte = Bytes{1} << 20;

constexpr std::int64_t divide_up(std::int64_t amount, std::int64_t parts) {
    return (amount + parts - 1) / parts;
}

/// 10m, 1h30m, 1.5 hours, 01:30:00, 0-00:10. Refuses `10` and `10:30`, which schedulers and people read differently.
Result<Seconds> parse_duration(std::string_view text);

/// 2G, 1.5G, 400M, 4gb, 4 GiB: all powers of 1024, as schedulers count. Rounded up to whole mebibytes.
Result<Bytes> parse_memory(std::string_view text);

/// 01:30:00, with as many hours as it takes.
std::string clock_text(Seconds duration);
/// 1h30m
std::string duration_text(Seconds duration);
/// 0.25s, 12s, 3m20s or 2h5m
std::string elapsed_text(double seconds);
/// 2G or 1536M
std::string memory_text(Bytes bytes);

} // namespace jobkit
