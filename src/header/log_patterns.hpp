// Where a script's logs go, in Slurm's notation whatever its scheduler.
#pragma once

#include "header/header.hpp"

namespace jobkit {

/// From the value of qsub's -o or -e, which may be empty. `stream` is 'o' or 'e'.
std::string pbs_log_pattern(std::string path, char stream, const Header& header);

/// The output, and the errors if they go elsewhere. They are relative to where the job is submitted.
Strings log_patterns(const Header& header);

} // namespace jobkit
