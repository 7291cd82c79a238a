// What calling sbatch, scontrol, qsub and qstat has in common.
#pragma once

#include "sched/scheduler.hpp"

namespace jobkit {

/// How long sbatch or qsub may take: longer than their own retries, so that they get to say what went wrong.
inline constexpr Seconds submit_limit{600};

/// `program`, then the plan's directives.
Result<Strings> command_with_directives(Strings program, const Plan& plan);

/// The directives alone, as words for sbatch or qsub.
Strings options_of(const Plan& plan);

/// As Slurm and OpenPBS both write them.
std::string dependencies_of(const Plan& plan);

/// Runs sbatch or qsub once. Tells a refusal from a lost answer, after which the job may exist.
Result<Submitted> submit_with(const Strings& program, const Plan& plan, const Path& script,
                              const Environment& environment);

/// Runs a command that may safely be run twice.
Result<Finished> ask(const Strings& argv, const Environment& environment);

tl::unexpected<Failure> no_answer(std::string_view program, const Finished& finished);

/// The same for a command that may also have been refused.
tl::unexpected<Failure> not_done(std::string_view program, const Finished& finished);

/// The number after `name` and an equals sign in a scheduler's settings, and at least 1.
std::optional<int> limit_after(std::string_view name, std::string_view settings);

} // namespace jobkit
