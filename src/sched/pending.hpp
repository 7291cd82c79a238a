#pragma once

#include "sched/task.hpp"

namespace jobkit {

/// Puts Slurm's reason, or PBS's comment, in plain words, and names the fault if waiting will not help.
void explain_waiting(std::string_view reason, TaskState& task);

} // namespace jobkit
