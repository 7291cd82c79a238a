#pragma once

#include <string>
#include <string_view>

namespace jobkit {

/// Seconds since 1970. 0 is unknown.
using Moment = double;

Moment now();

/// Seconds since 1970, or a time as Slurm, PBS or utc_text() write it. 0 for anything else.
Moment parse_moment(std::string_view text);

/// 2027-01-04T13:54:36.120000Z
std::string utc_text(Moment moment);
/// By strftime's `format`.
std::string local_text(Moment moment, const char* format = "%b %d %H:%M");

} // namespace jobkit
