#include "check/cluster.hpp"

#include "host/installation.hpp"
#include "host/slurm_mpi.hpp"
#include "sched/plan.hpp"
#include "sys/process.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

namespace jobkit {
namespace {

Finding rejected(const Job& job, const std::string& key, const std::string& message, const std::string& fix) {
    return error(fault::request_rejected, message).at(job.origin(key)).with_fix(fix);
}

std::optional<Finding> check_queue(const Job& job, const ClusterOffer& offer, const std::string& queue) {
    const auto found = offer.queues.find(queue);
    if (found == offer.queues.end()) {
        return queue.empty() ? std::nullopt
                             : std::optional(rejected(job, "queue", fmt::format("there is no queue `{}`", queue),
                                                      suggest(queue, keys_of(offer.queues))));
    }
    const Limits& limits = found->second;
    if (limits.time && job.time > limits.time) {
        return rejected(job, "time",
                        fmt::format("{} is over the limit of {} in {}", duration_text(*job.time),
                                    duration_text(*limits.time), queue),
                        "ask for less time, or choose another queue");
    }
    if (limits.nodes && job.nodes > limits.nodes) {
        return rejected(job, "nodes",
                        fmt::format("{} nodes are over the limit of {} in {}", *job.nodes, *limits.nodes, queue),
                        "ask for fewer, or choose another queue");
    }
    return std::nullopt;
}

std::optional<Finding> check_nodes(const Job& job, const ClusterOffer& offer, const std::string& queue,
                                   bool may_share_nodes) {
    std::vector<NodeOffer> nodes = offer.nodes;
    std::erase_if(nodes, [&](const NodeOffer& node) {
        return !queue.empty() && !node.kind.queue.empty() && node.kind.queue != queue;
    });
    if (nodes.empty()) {
        return std::nullopt;
    }
    const Plan plan{job};
    const std::string where = nodes.front().kind.queue.empty() ? "here" : "in " + queue;
    const auto most = [&](auto NodeOffer::*member) { return std::ranges::max(nodes, {}, member).*member; };
    Strings gpu_queues;
    Strings models;
    for (const NodeOffer& node : offer.nodes) {
        append(gpu_queues,
               node.gpus >= job.gpus.count && !node.kind.queue.empty() && !contains(gpu_queues, node.kind.queue)
                   ? Strings{node.kind.queue}
                   : Strings{});
        append(models, node.kind.gpu_model.empty() || contains(models, node.kind.gpu_model)
                           ? Strings{}
                           : Strings{node.kind.gpu_model});
    }
    if (job.gpus.count > most(&NodeOffer::gpus)) {
        return rejected(job, "gpus", fmt::format("no node {} has {}", where, several(job.gpus.count, "GPU", "GPUs")),
                        gpu_queues.empty() ? "ask for fewer on each node"
                                           : "choose the queue " + join(gpu_queues, " or "));
    }
    if (!job.gpus.model.empty() && !models.empty() && !contains(models, job.gpus.model)) {
        return rejected(job, "gpus", fmt::format("no node has a GPU named `{}`", job.gpus.model),
                        suggest(job.gpus.model, models));
    }
    if (plan.cpus_per_node() > most(&NodeOffer::cpus)) {
        return rejected(job, plan.cpus() > 1 ? "cpus" : "tasks",
                        fmt::format("no node {} has {} CPUs", where, plan.cpus_per_node()),
                        fmt::format("ask for at most {} on each node", most(&NodeOffer::cpus)));
    }
    if (const Bytes memory = plan.memory_for(plan.cpus_per_node()).value_or(0);
        memory > most(&NodeOffer::memory).value_or(memory)) {
        return rejected(job, job.memory ? "memory" : "memory-per-cpu",
                        fmt::format("no node {} has {} of memory", where, memory_text(memory)),
                        "ask for at most " + memory_text(*most(&NodeOffer::memory) / mebibyte * mebibyte));
    }
    const auto sum = [&](const auto& amount) {
        return std::accumulate(nodes.begin(), nodes.end(), std::int64_t{0},
                               [&](std::int64_t all, const NodeOffer& node) { return all + amount(node); });
    };
    if (const auto count = sum([](const NodeOffer& node) { return node.count; });
        !may_share_nodes && job.nodes > count) {
        return rejected(job, "nodes", fmt::format("there are only {} nodes {}", count, where), "ask for fewer");
    }
    if (const auto cpus = sum([](const NodeOffer& node) { return std::int64_t{node.count} * node.cpus; });
        std::int64_t{plan.tasks()} * plan.cpus() > cpus) {
        return rejected(job, "tasks", fmt::format("there are only {} CPUs {}", cpus, where), "ask for fewer");
    }
    return std::nullopt;
}

/// The first thing that the job asks for and the cluster does not have.
std::optional<Finding> check_against(const Job& job, const ClusterOffer& offer, bool may_share_nodes) {
    const std::string& queue = job.queue.empty() ? offer.default_queue : job.queue;
    // Several queues, or one on another server.
    if (queue.find_first_of(",@") != std::string::npos) {
        return std::nullopt;
    }
    const auto problem = check_queue(job, offer, queue);
    return problem ? problem : check_nodes(job, offer, queue, may_share_nodes);
}

Finding silence(std::string evidence) {
    return note(fault::scheduler_silent, "the scheduler gave no answer, so whether it takes the job is unknown")
        .with_evidence(std::move(evidence));
}

Findings ask_slurm(const Subject& subject, const Path& file, const Strings& overrides, const Environment& environment) {
    Strings command{"sbatch", "--test-only"};
    append(command, overrides);
    append(command, file.empty() ? Strings{} : Strings{"." / file});
    const Finished trial = capture(command, environment, Seconds(20)).value_or(Finished{1, true});
    const std::string said = lower(trial.err);
    if (trial.timed_out || contains(said, "unable to contact") || contains(said, "configuration source") ||
        contains(said, "configuration file") || contains(said, "timed out")) {
        return {silence(last_lines(trial.err, 2))};
    }
    return trial.ok() ? Findings{}
                      : Findings{explain_refusal(last_lines(trial.err + trial.out, 6), subject.header.job, subject.site,
                                                 environment)};
}

} // namespace

bool has_scheduler(const Site& site, const Environment& environment) {
    const auto client =
        site.scheduler == "local" ? std::nullopt : environment.which(site.scheduler == "slurm" ? "sbatch" : "qstat");
    // A distribution's Slurm client with no configuration proves no cluster, and would search the network for one.
    return client && (site.scheduler != "slurm" || !is_system_folder(client->parent_path()) ||
                      environment.has("SLURM_CONF_SERVER") || !slurm_settings(environment).empty());
}

Version slurm_version(const Environment& environment) {
    return has_scheduler({.scheduler = "slurm"}, environment)
               ? Version::first_in(output_of({"sbatch", "--version"}, environment))
               : Version();
}

Findings ask_cluster(const Subject& subject, const Path& file, const Strings& overrides,
                     const Environment& environment) {
    if (subject.is_slurm()) {
        return ask_slurm(subject, file, overrides, environment);
    }
    const auto offer = ask_offer(subject.site, environment);
    if (!offer) {
        return {silence(offer.error().findings.front().evidence)};
    }
    // Torque, and OpenPBS unless told to scatter, may put several parts of a job on one node.
    const auto problem =
        check_against(subject.header.job, *offer,
                      subject.header.scheduler == "torque" || (subject.header.find("nodes") == nullptr &&
                                                               !contains(subject.header.value("place"), "scatter")));
    return problem ? Findings{*problem} : Findings{};
}

Finding explain_refusal(const std::string& complaint, const Job& job, const Site& site,
                        const Environment& environment) {
    struct Reason {
        std::string_view words;
        const char* key;
        const char* fix;
    };
    constexpr Reason reasons[] = {
        {"account", "account",
         "name an account of yours that may use this queue; sacctmgr show associations user=$USER lists them"},
        {"invalid qos", "qos", "choose a QoS of yours; sacctmgr show associations user=$USER lists them"},
        {"qos policy", "qos", "ask for less, or wait until some of your jobs have ended"},
        {"feature", "constraint", "choose features that the nodes have; sinfo -o %f or pbsnodes -a lists them"},
        {"dependency", "after", "name a job that is still known"},
        {"array", "sweep",
         "keep the indices below the site's largest, which scontrol show config gives as MaxArraySize"},
        {"time limit", "time", "give a time within the queue's limit"},
        {"walltime", "time", "give a time within the queue's limit"},
        {"gres", "gpus", "name a resource that sinfo -o %G lists"},
        {"reservation", "", "name one that scontrol show reservation lists"},
        {"unrecognized option", "", "remove the option: this cluster's release does not have it"}};
    const auto offer = ask_offer(site, environment);
    const auto* reason =
        std::ranges::find_if(reasons, [&](const Reason& one) { return contains(lower(complaint), one.words); });
    const bool is_about_size =
        reason == std::end(reasons) || is_one_of(reason->key, "time gpus") || contains(complaint, "feasible");
    std::optional<Finding> found =
        offer && is_about_size ? check_against(job, *offer, site.scheduler == "torque") : std::nullopt;
    if (!found) {
        found = rejected(job, reason != std::end(reasons) ? reason->key : "", "the scheduler refuses the job",
                         reason != std::end(reasons) ? reason->fix : fault::request_rejected.fix());
    }
    return std::move(*found).with_evidence(complaint);
}

} // namespace jobkit
