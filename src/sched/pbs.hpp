// What Torque and OpenPBS share.
#pragma once

#include "base/faults.hpp"
#include "sched/scheduler.hpp"

#include <span>

namespace jobkit {

/// A negative exit status that PBS itself gives a job.
struct PbsEnding {
    int code;
    std::string_view words;
    int exit_status;
    Fault cause;
};

/// From `qstat -t -f`.
Listing read_qstat(std::string_view output, std::span<const PbsEnding> endings, const Path& home);

class Pbs : public Scheduler {
  public:
    Result<std::vector<Directive>> directives(const Plan& plan) const final;
    Result<Submitted> submit(const Plan& plan, const Path& script, const Environment& environment) const final;
    Result<Listing> query(const std::vector<JobHandle>& jobs, Scope scope, const Environment& environment) const final;
    Status cancel(const std::vector<JobHandle>& jobs, const Environment& environment) const final;
    std::optional<int> array_limit(const Environment& environment) const final;

  protected:
    static Dialect common_dialect(const Plan& plan);

    /// Nodes, CPUs, GPUs, memory and constraint.
    virtual Result<std::vector<Directive>> shape(const Plan& plan) const = 0;
    /// The array, the dependencies, the QoS and the raw directives, around what both kinds write alike.
    virtual Result<std::vector<Directive>> complete(const Plan& plan, std::vector<Directive> common) const = 0;
    virtual std::span<const PbsEnding> endings() const = 0;
    /// Whether qstat shows a job that has ended only with -x.
    virtual bool hides_ended_jobs() const = 0;
};

} // namespace jobkit
