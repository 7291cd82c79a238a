// A local job runs under a detached copy of jobkit, which enforces the time limit and then exits.
#pragma once

#include "sched/scheduler.hpp"

namespace jobkit {

struct LocalJob {
    JobHandle handle;
    Strings argv;
    Environment environment;
    std::optional<Seconds> time_limit;
    /// One for each point, which run one after another.
    std::vector<Path> logs;
    /// The folders of the jobs that must succeed first.
    std::vector<Path> after;
    /// That of one that must only end first.
    Path follows;
};

inline constexpr const char* local_point_variable = "JOBKIT_POINT";

/// Returns once the supervisor runs.
Status start_supervisor(const LocalJob& job);

/// What the supervisor of the job's folder has reported. If it was killed, the rest have ended with no status.
Listing read_supervised(const JobHandle& job);

/// Has it cancel the job.
void stop_supervisor(const Path& folder);

} // namespace jobkit
