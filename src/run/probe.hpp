#pragma once

#include "check/node_profile.hpp"
#include "run/observer.hpp"
#include "sched/plan.hpp"

namespace jobkit {

/// A tiny job that runs env-check on one kind of node.
struct Probe {
    NodeKind kind;
    Plan plan;
};

/// One for each kind of node in the queue of `wishes`, or in all queues. They get its account and QoS too.
Result<std::vector<Probe>> plan_probes(const Job& wishes, const Site& site, const Environment& environment);

/// Submits them all, waits for each, and stores what it finds. Returns the files. A probe that fails is reported.
std::vector<Path> run_probes(const std::vector<Probe>& probes, const Environment& environment, Observer& observer);

/// The one beside this program.
Result<Path> env_check_program();

} // namespace jobkit
