#pragma once

#include "sched/plan.hpp"

namespace jobkit {

struct Predecessors {
    /// The ids that the scheduler must wait for.
    Strings unfinished;
    /// As ScriptLinks::must_have_succeeded.
    std::vector<std::pair<Path, std::int64_t>> to_verify;
};

/// Looks up the jobs in the plan's `after`, each with all its parts and retries. Fails if one has failed or is unknown:
/// Slurm starts a job whose predecessor it does not know, and Torque refuses one whose predecessor has succeeded.
Result<Predecessors> find_predecessors(const Plan& plan, const Environment& environment);

} // namespace jobkit
