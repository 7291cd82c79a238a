#pragma once

#include "base/embedded.hpp"
#include "base/setting.hpp"
#include "job/job.hpp"

namespace jobkit {

/// Lays a job file's keys, or flags, over `job`. Reports every key that is wrong.
Status apply_settings(const Setting& table, Job& job);

/// Sets the nodes, tasks, CPUs and GPUs that the sweep varies.
Status take_shape_of(std::int64_t point, Job& job);

/// The starting points that `jobkit init` offers, named KIND.toml.
std::span<const EmbeddedFile> job_templates();

} // namespace jobkit
