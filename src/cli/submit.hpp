#pragma once

#include "cli/job_arguments.hpp"

namespace jobkit {

/// Checks, builds and submits, and puts the id and the site in the report's JSON.
Result<Record> submit_job(const Submission& job, const Arguments& arguments, const Environment& environment,
                          Report& report);

} // namespace jobkit
