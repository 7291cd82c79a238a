// The answers of scontrol, squeue and sacct all become fields under scontrol's names.
#pragma once

#include "sched/task.hpp"

namespace jobkit {

/// The values point into the answer. They are few, so a list is quicker than a map.
struct SlurmFields {
    std::vector<std::pair<std::string_view, std::string_view>> entries;

    /// Empty if it is missing, or Slurm has written that it is unset.
    std::string_view operator[](std::string_view name) const;
    std::int64_t count(std::string_view name) const { return to_integer((*this)[name]).value_or(0); }
};

/// From `scontrol show job`.
std::vector<SlurmFields> read_scontrol(std::string_view output);

/// Lines of values between `separator`s, one for each of `names`.
std::vector<SlurmFields> read_columns(std::string_view output, char separator,
                                      const std::vector<std::string_view>& names);

Listed listed_job(const SlurmFields& job);

/// From sacct's row for a job, and those for its steps.
Usage usage_of(const SlurmFields& job, const std::vector<SlurmFields>& steps);

} // namespace jobkit
