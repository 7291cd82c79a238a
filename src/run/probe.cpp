#include "run/probe.hpp"

#include "check/cluster.hpp"
#include "job/log_name.hpp"
#include "run/follow.hpp"
#include "run/submit.hpp"
#include "shell/quote.hpp"
#include "sys/files.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace jobkit {
namespace {

Result<Plan> plan_for(const NodeKind& kind, Job job, const Site& site, const Path& env_check) {
    job.name = "jobkit-probe";
    // Faults of the node's shell are no reason for the job to fail.
    job.shell_text = quote_command({env_check, "--json"}) + " || true";
    job.time = std::chrono::minutes(2);
    job.queue = kind.queue.empty() ? job.queue : kind.queue;
    job.constraint = site.scheduler == "openpbs" ? "host=" + kind.host : join(kind.features, "&");
    job.gpus = {kind.has_gpus ? 1 : 0, site.gpu.request_with_model.empty() ? "" : kind.gpu_model};
    job.output = ".jobkit-probe-%j.out";
    // PBS would leave an empty log of its own.
    job.directives["torque"] = job.directives["openpbs"] = {"-o /dev/null"};
    return make_plan(std::move(job), site, Purpose::batch);
}

Result<Path> collect(const Probe& probe, const Record& job, const Environment& environment, Observer& observer) {
    const std::unique_ptr<std::FILE, int (*)(std::FILE*)> unwanted(std::fopen("/dev/null", "we"), std::fclose);
    Found found{Tracked(job)};
    TRY(follow(found, {unwanted.get(), true}, environment, observer));
    const Path log = log_of(probe.plan.job.output, job.id(), 0);
    Path stored = TRY(store_profile(probe.kind, read_or_empty(log), probe.plan.site, environment));
    remove_tree(log);
    return stored;
}

} // namespace

Result<Path> env_check_program() {
    Path env_check = resolved("/proc/self/exe").parent_path() / "env-check";
    if (!is_program(env_check)) {
        return cannot_run(
            error(fault::path_missing, "there is no " + env_check.string()).with_fix("keep env-check beside jobkit"));
    }
    return env_check;
}

Result<std::vector<Probe>> plan_probes(const Job& wishes, const Site& site, const Environment& environment) {
    if (site.scheduler == "local") {
        return cannot_run(error(fault::usage, "site local has no other nodes").with_fix("run env-check here"));
    }
    const Path env_check = TRY(env_check_program());
    const ClusterOffer offer = TRY(ask_offer(site, environment));
    std::vector<Probe> probes;
    for (const NodeOffer& node : offer.nodes) {
        const NodeKind& kind = node.kind;
        const auto is_alike = [&](const Probe& other) {
            return std::tie(other.kind.queue, other.kind.features, other.kind.has_gpus, other.kind.gpu_model) ==
                   std::tie(kind.queue, kind.features, kind.has_gpus, kind.gpu_model);
        };
        if ((wishes.queue.empty() || kind.queue.empty() || kind.queue == wishes.queue) &&
            std::ranges::none_of(probes, is_alike)) {
            Plan plan = TRY(plan_for(kind, wishes, site, env_check));
            probes.push_back({kind, std::move(plan)});
        }
    }
    if (probes.empty()) {
        return cannot_run(error(fault::request_rejected, "the scheduler lists no such nodes")
                              .with_fix(suggest(wishes.queue, keys_of(offer.queues))));
    }
    return probes;
}

std::vector<Path> run_probes(const std::vector<Probe>& probes, const Environment& environment, Observer& observer) {
    std::vector<Result<Record>> jobs;
    jobs.reserve(probes.size());
    for (const Probe& probe : probes) {
        jobs.push_back(submit({probe.plan.job, probe.plan}, {.is_forced = true}, environment, observer));
    }
    std::vector<Path> files;
    for (std::size_t index = 0; index < probes.size(); ++index) {
        if (interruption() != 0 && jobs[index]) {
            observer.progress("left in the queue; to cancel it: jobkit cancel " + jobs[index]->id());
            continue;
        }
        const Result<Path> file =
            jobs[index].and_then([&](const Record& job) { return collect(probes[index], job, environment, observer); });
        append(files, file ? std::vector{*file} : std::vector<Path>{});
        observer.found_all(file ? Findings{} : file.error().findings);
    }
    return files;
}

} // namespace jobkit
