#pragma once

#include "sched/plan.hpp"

namespace jobkit {

/// An error for each limit of the site or the queue that the plan breaks, and a warning for each piece of advice.
Findings check_against_site(const Plan& plan);

/// On the largest node of the plan's queue, if the site says.
std::optional<int> cpus_on_a_node(const Plan& plan);

/// In any letter case. Null if the site does not list it.
const GpuModel* find_model(const GpuRules& rules, std::string_view name);

/// The most tasks in one array, if the site's profile says.
std::optional<int> stated_array_limit(const Job& job, const Site& site);

} // namespace jobkit
