#include "sched/limits.hpp"

#include "base/faults.hpp"

#include <fmt/format.h>

namespace jobkit {
namespace {

const Limits* queue_limits(const Plan& plan) {
    const auto found = plan.site.queues.find(plan.job.queue);
    return found == plan.site.queues.end() ? nullptr : &found->second;
}

Findings broken_limits(const Plan& plan, const Limits& limits, const std::string& owner) {
    const Job& job = plan.job;
    Findings broken;
    const auto check = [&](const std::string& key, std::string_view what, auto asked, auto limit, auto show) {
        if (limit && asked > limit) {
            broken.push_back(error(fault::site_limit, fmt::format("{}: {}{} is over the limit of {} for {}", key,
                                                                  show(*asked), what, show(*limit), owner))
                                 .at(job.origin(key)));
        }
    };
    const auto number = [](std::int64_t count) { return std::to_string(count); };
    check("time", "", job.time, limits.time, duration_text);
    check(job.memory ? "memory" : "memory-per-cpu", " on a node", plan.memory_for(plan.cpus_per_node()), limits.memory,
          memory_text);
    check("nodes", "", job.nodes, limits.nodes, number);
    check(plan.cpus() > 1 ? "cpus" : "tasks", " CPUs on a node", std::optional(plan.cpus_per_node()),
          limits.cpus_per_node, number);
    if (!job.nodes && limits.nodes && limits.cpus_per_node) {
        check("tasks", " CPUs in all", std::optional(std::int64_t{plan.tasks()} * plan.cpus()),
              std::optional(std::int64_t{*limits.nodes} * *limits.cpus_per_node), number);
    }
    check("gpus", " on a node", std::optional(job.gpus.count), limits.gpus_per_node, number);
    if (plan.purpose == Purpose::overrides) {
        return broken;
    }
    if (limits.needs_time && !job.time) {
        broken.push_back(error(fault::site_limit, fmt::format("time: {} takes no job without a time limit", owner))
                             .with_fix(R"(add time = "1h" or --time 1h)"));
    }
    if (limits.needs_gpu && job.gpus.count == 0) {
        broken.push_back(error(fault::site_limit, fmt::format("gpus: {} takes no job without a GPU", owner))
                             .at(job.origin("queue"))
                             .with_fix("ask for a GPU, or choose another queue"));
    }
    return broken;
}

Findings advice(const Plan& plan) {
    const Job& job = plan.job;
    const Site& site = plan.site;
    Findings warnings;
    const auto advise = [&](const std::string& key, const std::string& message, std::string fix) {
        warnings.push_back(warning(fault::site_advice, message).at(job.origin(key)).with_fix(std::move(fix)));
    };
    if (site.advise_no_queue && !job.queue.empty()) {
        advise("queue", site.name + " chooses the queue itself", "leave it out, unless the site has told you to");
    } else if (!site.queues.empty() && is_word(job.queue, "._-") && queue_limits(plan) == nullptr) {
        advise("queue", fmt::format("{} lists no queue `{}`", site.name, job.queue),
               suggest(job.queue, keys_of(site.queues)));
    }
    if (job.gpus.count == 0) {
        return warnings;
    }
    const GpuModel* const model = find_model(site.gpu, job.gpus.model);
    if (job.gpus.model.empty() && site.gpu.advise_model) {
        advise(
            "gpus", fmt::format("without a GPU model, {} may refuse the job or give it any GPU", site.name),
            fmt::format(R"(write "MODEL:{}", with one of {})", job.gpus.count, join(keys_of(site.gpu.models), ", ")));
    } else if (!job.gpus.model.empty() && model == nullptr && !site.gpu.models.empty()) {
        advise("gpus", fmt::format("{} lists no GPU model `{}`", site.name, job.gpus.model),
               suggest(job.gpus.model, keys_of(site.gpu.models)));
    } else if (model != nullptr && model->advised_cpus &&
               plan.cpus_per_node() > std::int64_t{*model->advised_cpus} * job.gpus.count) {
        advise("cpus",
               fmt::format("{} advises at most {} CPUs for each {}", site.name, *model->advised_cpus, job.gpus.model),
               "ask for fewer CPUs, and the job will start sooner");
    }
    return warnings;
}

} // namespace

Findings check_against_site(const Plan& plan) {
    Findings findings = broken_limits(plan, plan.site.limits, "site " + plan.site.name);
    if (const Limits* limits = queue_limits(plan); limits != nullptr && findings.empty()) {
        findings = broken_limits(plan, *limits, "queue " + plan.job.queue);
    }
    if (const GpuModel* model = find_model(plan.site.gpu, plan.job.gpus.model); model != nullptr && findings.empty()) {
        findings = broken_limits(plan, {.gpus_per_node = model->per_node}, "model " + plan.job.gpus.model);
    }
    append(findings, advice(plan));
    return findings;
}

std::optional<int> stated_array_limit(const Job& job, const Site& site) {
    const auto queue = site.queues.find(job.queue);
    return queue != site.queues.end() && queue->second.array ? queue->second.array : site.limits.array;
}

std::optional<int> cpus_on_a_node(const Plan& plan) {
    const Limits* limits = queue_limits(plan);
    return limits != nullptr && limits->cpus_per_node ? limits->cpus_per_node : plan.site.limits.cpus_per_node;
}

const GpuModel* find_model(const GpuRules& rules, std::string_view name) {
    for (const auto& [listed, model] : rules.models) {
        if (lower(listed) == lower(name)) {
            return &model;
        }
    }
    return nullptr;
}

} // namespace jobkit
