#include "header/pbs_values.hpp"
#include "sched/client.hpp"
#include "sched/pbs.hpp"

#include <fmt/format.h>

namespace jobkit {
namespace {

constexpr PbsEnding torque_endings[] = {{-10, "it ran out of memory", exit_killed, fault::host_oom},
                                        {-11, "it reached its time limit", exit_timed_out, fault::time_limit},
                                        {-12, "it reached its limit of CPU time", exit_timed_out, fault::time_limit}};

class Torque final : public Pbs {
  public:
    // `procs` would do it, but only Moab honours that.
    bool can_spread(const Job& /*job*/) const override { return false; }

    bool takes_any_indices() const override { return true; }

    Dialect dialect(const Plan& plan) const override {
        Dialect dialect = common_dialect(plan);
        dialect.point_variable = "PBS_ARRAYID";
        if (plan.cpus() > 1) {
            dialect.list_hosts = fmt::format(R"(awk 'NR % {} == 0' "$PBS_NODEFILE")", plan.cpus());
        }
        return dialect;
    }

    Result<Strings> interactive(const Plan& plan, const Path& script) const override {
        Strings argv = TRY(command_with_directives({"qsub", "-I"}, plan));
        append(argv, Strings{"-x", script});
        return argv;
    }

  protected:
    Result<std::vector<Directive>> shape(const Plan& plan) const override {
        Strings extras = fields(plan.gpu_request, " ");
        for (const std::string& property : fields(plan.job.constraint, "&:")) {
            if (!is_word(property, "._-")) {
                return fail(not_expressible(plan, "constraint", "Torque takes node properties joined by & only"));
            }
            extras.push_back(property);
        }
        // Tasks that do not divide evenly get a few CPUs too many. Torque 6.1 can put both halves of
        // "1:ppn=2+1:ppn=1" on one host, and the job then hangs.
        const int nodes = plan.job.nodes.value_or(1);
        extras.insert(extras.begin(), fmt::format("nodes={}:ppn={}", nodes, plan.cpus_per_node()));
        std::vector<Directive> directives{{"-l", join(extras, ":")}};
        const double memory = static_cast<double>(plan.memory_for(plan.cpus_per_node()).value_or(0)) * nodes;
        if (memory > 0) {
            // The total. pmem would cap each process at one CPU's share, however many threads it has.
            directives.push_back({"-l", "mem=" + pbs_size_text(static_cast<Bytes>(std::min(memory, 0x1p62)))});
        }
        return directives;
    }

    Result<std::vector<Directive>> complete(const Plan& plan, std::vector<Directive> directives) const override {
        const Job& job = plan.job;
        if (!job.qos.empty()) {
            directives.push_back({"-l", "qos=" + job.qos});
        }
        if (plan.is_array()) {
            directives.push_back({"-t", plan.array_text()});
        }
        Strings conditions;
        for (const std::string& id : job.after) {
            conditions.push_back((is_array_id(id) ? "afterokarray:" : "afterok:") + id);
        }
        if (!plan.follows.empty()) {
            conditions.push_back((is_array_id(plan.follows) ? "afteranyarray:" : "afterany:") + plan.follows);
        }
        if (!conditions.empty()) {
            directives.push_back({"-W", "depend=" + join(conditions, ",")});
        }
        append(directives, plan.raw_directives);
        return directives;
    }

    std::span<const PbsEnding> endings() const override { return torque_endings; }
    bool hides_ended_jobs() const override { return false; }
};

} // namespace

const Scheduler& torque_scheduler() {
    static const Torque torque;
    return torque;
}

} // namespace jobkit
