#pragma once

#include "run/dispatch.hpp"
#include "sched/scheduler.hpp"

namespace jobkit {

/// Reports the findings, and fails if one is an error and `force` is not set.
Status admit(const Findings& findings, bool force, Observer& observer);

/// The same for a plan that is about to run, with what this machine cannot give it if the site is `local`.
Status admit(const Plan& plan, bool force, const Environment& environment, Observer& observer);

struct Submission {
    /// As the user gave it.
    Job asked;
    /// Fitted to the site. Of a sweep with several parts, the largest.
    Plan plan;
    /// Set if JOB is an existing script. The rest then holds only the flags.
    std::optional<UserScript> script;
};

struct SubmitWishes {
    bool is_forced = false;
    bool has_snapshot = false;
};

/// Builds, checks and submits.
Result<Record> submit(const Submission& job, const SubmitWishes& wishes, const Environment& environment,
                      Observer& observer);

/// Without its folder Slurm fails a job with no log, and PBS loses the output.
Status make_log_folders(const std::vector<Plan>& parts);

/// By the site's profile, or else by the scheduler.
std::optional<int> array_limit(const Job& job, const Site& site, const Environment& environment);

/// Runs a shell in an allocation until the user leaves it. Returns its status.
Result<int> open_shell(const Plan& plan, const Environment& environment, Observer& observer);

} // namespace jobkit
