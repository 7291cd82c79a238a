#pragma once

#include "job/job.hpp"

namespace jobkit {

/// [[HH:]MM:]SS, and on Torque with days before that.
std::optional<Seconds> pbs_time(std::string_view text, bool is_torque);
/// Without a unit, bytes.
std::optional<Bytes> pbs_size(std::string_view text);
/// 2gb
inline std::string pbs_size_text(Bytes bytes) {
    return lower(memory_text(bytes)) + "b";
}

/// Nodes that are alike: a part of Torque's nodes= or of OpenPBS's select=.
struct Chunk {
    int count = 1;
    /// Such as ppn, ncpus and mem, in order. A property has no value.
    std::vector<std::pair<std::string, std::string>> resources;

    std::optional<std::string> value(std::string_view name) const;
};

/// A part that starts with a name has it as "host". None if a count is no number or a part is empty.
std::optional<std::vector<Chunk>> pbs_chunks(std::string_view text);

} // namespace jobkit
