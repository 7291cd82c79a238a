#pragma once

#include "base/ranges.hpp"
#include "job/job.hpp"
#include "site/site.hpp"

namespace jobkit {

enum class Purpose {
    /// A script that jobkit writes.
    batch,
    interactive,
    /// Flags on top of a script that the user wrote. Nothing is filled in.
    overrides
};

/// The words of one option, such as {"-l", "walltime=01:00:00"}.
using Directive = Strings;

/// A job fitted to a site.
struct Plan {
    /// With its name, log, queue and shape filled in. `nodes` stays unset where the scheduler may spread the tasks.
    Job job;
    Site site;
    Purpose purpose = Purpose::batch;
    /// The site's way to ask for these GPUs.
    std::string gpu_request;
    /// The site's, then the job's.
    std::vector<Directive> raw_directives;
    /// Errors for the site's limits, and warnings for its advice.
    Findings findings;
    /// Those of the sweep that this one submission runs. They all have the same shape.
    Indices points{0};
    /// For each of them, its index in the array. Empty for a plain job.
    Indices indices;
    /// The id of a job that must end first, however it ends.
    std::string follows;

    bool is_array() const { return !indices.empty(); }
    /// With the cap on running tasks, as all three schedulers take it.
    std::string array_text() const;
    int tasks() const { return job.tasks.value_or(1); }
    int cpus() const { return job.cpus.value_or(1); }
    /// On the fullest node.
    int tasks_per_node() const {
        return static_cast<int>(divide_up(tasks(), std::max(1, job.nodes.value_or(tasks()))));
    }
    std::int64_t cpus_per_node() const { return std::int64_t{tasks_per_node()} * cpus(); }
    /// For a node with this many CPUs.
    std::optional<Bytes> memory_for(std::int64_t cpu_count) const;
    bool builds_in_job() const;
};

/// Fails if the job contradicts itself or the site has no way to ask for it.
Result<Plan> make_plan(Job job, Site site, Purpose purpose, Indices points = {0});

/// The submissions that run these points: one for each shape, split where an array would have over `array_limit`.
Result<std::vector<Plan>> plan_parts(const Job& job, const Site& site, const Indices& points,
                                     std::optional<int> array_limit);

/// The error for a key of the job that this site has no way to ask for.
Finding not_expressible(const Plan& plan, const std::string& key, std::string_view why);

/// `name` with only the characters that every scheduler and file system takes.
std::string plain_name(std::string_view name);

} // namespace jobkit
