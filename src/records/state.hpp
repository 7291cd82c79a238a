// What jobkit keeps under $XDG_STATE_HOME/jobkit. docs/running.md has the layout.
#pragma once

#include "base/result.hpp"
#include "sys/environment.hpp"

#include <functional>

namespace jobkit {

Result<Path> state_folder(const Environment& environment);

/// Has `fill` fill a draft, which then becomes `folder` in one step. Does nothing if that exists.
Result<Path> fill_once(const Path& folder, const std::function<Status(const Path& draft)>& fill);

/// Makes a private folder for one job, and has `fill` fill it. If the state folder cannot be written, which must not
/// stop a job, it is among the temporary files.
Result<Path> make_job_folder(const std::function<Status(const Path& folder)>& fill, const Environment& environment);

/// The folders that may hold those of jobs.
std::vector<Path> job_roots(const Environment& environment);

} // namespace jobkit
