#pragma once

#include "sched/plan.hpp"

namespace jobkit {

/// What only a script that jobkit itself submits can rely on. Without any of it the script holds no
/// path of this machine, builds inside the job, and runs under plain sbatch or qsub.
struct ScriptLinks {
    /// The folders of the programs that were built for this job.
    std::vector<Path> program_folders;
    /// CLI11, for a build inside the job.
    Path headers;
    /// Where the script leaves its exit status, in a file named `exit_record_stem` and the point of a sweep.
    Path record_folder;
    /// Record folders of jobs before this one, each with the number of its points that must have succeeded.
    std::vector<std::pair<Path, std::int64_t>> must_have_succeeded;
    /// The frozen copy to run in, and the script that brings its results back.
    Path snapshot;
    Path snapshot_return;
};

/// The file has "start TIME ID", then the status alone on its line, "end TIME" and what bash's `times` prints.
inline constexpr std::string_view exit_record_stem = "exit";

/// With its line end, and quoted as every scheduler reads it.
std::string directive_line(std::string_view prefix, Directive directive);

Result<std::string> batch_script(const Plan& plan, const ScriptLinks& links);

/// What the kernel would run it with. That needs no right to execute files in the state folder.
Strings interpreter_of(std::string_view script);

/// Gives a user's script its own directives, and has `run_original` run it in the snapshot.
std::string snapshot_wrapper(const std::string& directives, const Strings& run_original, const ScriptLinks& links);

/// The error for a job that waits for an array on OpenPBS, and cannot see for itself how that ended.
Finding unguarded_dependency(const Plan& plan);

/// Prepares the same environment, then gives the user a prompt.
std::string interactive_script(const Plan& plan, const ScriptLinks& links);

/// What every configuration gives CMake, besides the folders.
Strings cmake_options(const Build& build, const Path& headers);

} // namespace jobkit
