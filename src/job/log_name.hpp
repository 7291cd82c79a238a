#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace jobkit {

/// A piece of a log name such as "run-%j.out": plain text, or one of Slurm's %-fields.
struct LogNamePart {
    /// The letter after the %, or NUL for plain text.
    char field = '\0';
    /// The plain text, with %% undone, or the field as written.
    std::string text;
    /// %4a pads with zeros to four digits.
    std::size_t width = 0;
};

std::vector<LogNamePart> parse_log_name(std::string_view pattern);

/// Fields without a value stay as written.
std::string expand_log_name(std::string_view pattern, const std::map<char, std::string>& values);

/// What Slurm puts into the name of a batch script's log. `own_id` is that of an array's task. Empty ones are left out.
std::map<char, std::string> slurm_log_fields(std::string_view id, std::string_view own_id, std::string_view index,
                                             std::string_view name, std::string_view user, std::string_view host);

/// The log of one point of a job's `output`. PBS ids such as 12[].server count as their number.
std::string log_of(std::string_view output, std::string_view job_id, std::int64_t point);

} // namespace jobkit
