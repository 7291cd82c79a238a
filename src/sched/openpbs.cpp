#include "header/pbs_values.hpp"
#include "sched/client.hpp"
#include "sched/pbs.hpp"

#include <fmt/format.h>

namespace jobkit {
namespace {

constexpr PbsEnding openpbs_endings[] = {
    {-24, "it used more CPUs than it asked for", exit_killed, fault::too_many_threads},
    {-25, "it used more CPUs than it asked for", exit_killed, fault::too_many_threads},
    {-26, "it ran out of virtual memory", exit_killed, fault::host_oom},
    {-27, "it ran out of memory", exit_killed, fault::host_oom},
    {-28, "it reached its limit of CPU time", exit_timed_out, fault::time_limit},
    {-29, "it reached its time limit", exit_timed_out, fault::time_limit}};

/// Nodes that run the same number of tasks.
struct NodeGroup {
    int nodes;
    int tasks;
};

/// One group, or two where the tasks do not divide evenly.
std::vector<NodeGroup> node_groups(const Plan& plan) {
    const int nodes = plan.job.nodes.value_or(plan.tasks());
    const int fuller = plan.tasks() % nodes;
    if (fuller == 0) {
        return {{nodes, plan.tasks_per_node()}};
    }
    return {{fuller, plan.tasks_per_node()}, {nodes - fuller, plan.tasks_per_node() - 1}};
}

class OpenPbs final : public Pbs {
  public:
    // With a chunk for each task, memory can be asked for per CPU but not per node.
    bool can_spread(const Job& job) const override { return !job.memory; }

    bool overlooks_failed_tasks() const override { return true; }

    Dialect dialect(const Plan& plan) const override {
        Dialect dialect = common_dialect(plan);
        dialect.point_variable = "PBS_ARRAY_INDEX";
        return dialect;
    }

    Result<Strings> interactive(const Plan& plan, const Path& script) const override {
        Strings argv = TRY(command_with_directives({"qsub", "-I"}, plan));
        append(argv, Strings{"--", "/bin/bash", script});
        return argv;
    }

  protected:
    Result<std::vector<Directive>> shape(const Plan& plan) const override {
        Strings extras = fields(plan.gpu_request, " ");
        for (const std::string& resource : fields(plan.job.constraint, "&:")) {
            const Cut parts = cut(resource, "=");
            if (!is_word(parts.before, "_-") || !is_word(parts.after, "._-")) {
                return fail(not_expressible(plan, "constraint", "OpenPBS picks nodes by the site's own resources")
                                .with_fix(R"(write it like "cpu_type=rome" or "skylake=true")"));
            }
            extras.push_back(resource);
        }
        Strings chunks;
        for (const NodeGroup& group : node_groups(plan)) {
            const std::int64_t cpus = std::int64_t{group.tasks} * plan.cpus();
            Strings parts{
                fmt::format("{}:ncpus={}:mpiprocs={}:ompthreads={}", group.nodes, cpus, group.tasks, plan.cpus())};
            if (const auto memory = plan.memory_for(cpus)) {
                parts.push_back("mem=" + pbs_size_text(*memory));
            }
            append(parts, extras);
            chunks.push_back(join(parts, ":"));
        }
        std::vector<Directive> directives{{"-l", "select=" + join(chunks, "+")}};
        if (plan.job.nodes > 1) {
            // Or two chunks may land on one node.
            directives.push_back({"-l", "place=scatter"});
        }
        return directives;
    }

    Result<std::vector<Directive>> complete(const Plan& plan, std::vector<Directive> common) const override {
        const Job& job = plan.job;
        if (!job.qos.empty()) {
            return fail(not_expressible(plan, "qos", "OpenPBS has none").with_fix("choose a queue instead"));
        }
        // The first of a repeated resource wins here, and a raw directive should.
        std::vector<Directive> directives = plan.raw_directives;
        append(directives, common);
        if (plan.is_array()) {
            directives.push_back({"-J", plan.array_text()});
        }
        if (const std::string conditions = dependencies_of(plan); !conditions.empty()) {
            directives.push_back({"-W", "depend=" + conditions});
        }
        return directives;
    }

    std::span<const PbsEnding> endings() const override { return openpbs_endings; }
    bool hides_ended_jobs() const override { return true; }
};

} // namespace

const Scheduler& openpbs_scheduler() {
    static const OpenPbs openpbs;
    return openpbs;
}

} // namespace jobkit
