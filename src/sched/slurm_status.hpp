#pragma once

#include "sched/scheduler.hpp"

namespace jobkit {

/// Runs a client without the user's variables that would filter or reword its answer. `cluster` may be empty.
Result<Finished> ask_slurm(Strings argv, const std::string& cluster, Environment environment);

/// One job in full.
Result<Listing> ask_scontrol(const JobHandle& job, const Environment& environment);

/// All of this user's jobs.
Result<Listing> ask_squeue(const std::string& cluster, const Environment& environment);

/// Usage is kept for each step, which makes the answer much longer.
Listing ask_sacct(const std::vector<JobHandle>& jobs, Moment since, bool with_usage, const Environment& environment);

} // namespace jobkit
