#include "run/retry.hpp"

#include "check/cluster.hpp"
#include "explain/diagnosis.hpp"
#include "header/pbs_values.hpp"
#include "run/retry_script.hpp"
#include "run/submit.hpp"
#include "sched/limits.hpp"
#include "site/catalogue.hpp"
#include "sys/files.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>

namespace jobkit {
namespace {

/// The most that the site's profile and the scheduler allow in this queue.
Limits ceiling_of(const Site& site, const std::string& queue, const Environment& environment) {
    Limits most = site.queues.contains(queue) ? site.queues.at(queue) : Limits{};
    const auto lower_to = [](auto& limit, const auto& other) {
        limit = limit && (!other || limit < other) ? limit : other;
    };
    lower_to(most.time, site.limits.time);
    lower_to(most.memory, site.limits.memory);
    if (!site.advise_no_queue && has_scheduler(site, environment)) {
        ClusterOffer offer = ask_offer(site, environment).value_or(ClusterOffer{});
        const std::string& name = queue.empty() ? offer.default_queue : queue;
        std::optional<Bytes> largest;
        for (const NodeOffer& node : offer.nodes) {
            largest = node.kind.queue.empty() || node.kind.queue == name ? std::max(largest, node.memory) : largest;
        }
        lower_to(most.time, offer.queues[name].time);
        lower_to(most.memory, largest);
    }
    return most;
}

/// What the job is known to have had in memory, by the scheduler's figures or by the line with which it killed the job.
Bytes memory_reached(const TaskState& task, const Findings& causes) {
    const auto oom = std::ranges::find(causes, fault::host_oom.id, &Finding::id);
    const std::string line = oom == causes.end() ? "" : oom->position.excerpt;
    const Bytes by_slurm = to_integer(job_number(cut(line, "exceeded memory limit (").after)).value_or(0);
    const Bytes by_pbs = pbs_size(cut(cut(line, "killed: mem ").after, " ").before).value_or(0);
    return std::min(std::max({task.usage.memory, by_slurm, by_pbs}), Bytes{1} << 50);
}

class Retrier {
  public:
    Retrier(const Attempts& attempts, const RetryWishes& wishes, const Environment& environment)
        : latest_(attempts.jobs.back()), wishes_(wishes), environment_(environment) {}

    Status load() {
        const Record& record = latest_.record();
        site_ =
            TRY(SiteCatalogue(environment_).load(record.site_file.empty() ? record.site : record.site_file.string()));
        request_ = TRY(read_request(record));
        if (!request_.script.empty() || !latest_.is_recorded()) {
            script_.emplace(TRY(own_script_of(latest_, request_, environment_)), site_, request_.job);
        }
        if (::chdir(record.directory.c_str()) != 0) {
            return cannot_read(record.directory);
        }
        return request_.links.snapshot.empty() || is_folder(request_.links.snapshot)
                   ? Status{}
                   : cannot_read(request_.links.snapshot);
    }

    Status add(const Tracked& attempt, const Point& point, const Findings& causes) {
        const Part& part = attempt.record().parts[point.part];
        const bool has_own_budget = part.budget.time || part.budget.memory || part.budget.memory_per_cpu;
        const Budget before = has_own_budget || !script_ ? part.budget : script_->budget();
        // The script may be to blame for too little, but it is submitted as it stands.
        const auto has = [&](const Fault& fault) {
            return !causes.empty() &&
                   (causes.front().id == fault.id || (is_one_of(causes.front().id, "unit-slip directive-ignored") &&
                                                      causes.size() > 1 && causes[1].id == fault.id));
        };
        Budget after = before;
        const Allocation& given = point.state.allocation;
        const Bytes reached = memory_reached(point.state, causes);
        if (wishes_.budget.time) {
            after.time = wishes_.budget.time;
        } else if (has(fault::time_limit)) {
            after.time = TRY(doubled("time", std::max(before.time.value_or(Seconds(0)), given.time), Seconds(0),
                                     ceiling().time, duration_text));
        }
        if (wishes_.budget.memory || wishes_.budget.memory_per_cpu) {
            after = {after.time, wishes_.budget.memory, wishes_.budget.memory_per_cpu};
        } else if (has(fault::host_oom) && before.memory_per_cpu) {
            const std::int64_t cpus = std::max<std::int64_t>(given.memory / *before.memory_per_cpu, 1);
            const auto most =
                ceiling().memory ? std::optional(*ceiling().memory / cpus / mebibyte * mebibyte) : std::nullopt;
            after.memory_per_cpu = TRY(doubled("memory", *before.memory_per_cpu, reached / cpus, most, memory_text));
        } else if (has(fault::host_oom) && (before.memory || !latest_.scheduler().is_local())) {
            after.memory =
                TRY(doubled("memory", before.memory.value_or(given.memory), reached, ceiling().memory, memory_text));
        }
        groups_[{after, changes_text(before, after, given)}].push_back(point.number);
        waits_again_ = waits_again_ || point.state.started == 0 || has(fault::dependency_failed);
        return {};
    }

    Result<Retried> submit(Observer& observer) {
        Retried retried;
        Dispatch job{request_, {}, script_ ? std::optional(script_->script()) : std::nullopt, &latest_.record()};
        Job& asked = job.request.job;
        asked.after = waits_again_ ? asked.after : Strings{};
        if (const std::string output = with_job_id(asked.output);
            output != asked.output && (!script_ || site_.scheduler == "local")) {
            asked.output = output;
            retried.changes.push_back(fmt::format("the log is {}, so that the earlier one stays", output));
        }
        const std::optional<int> limit =
            !script_ && asked.is_sweep() ? array_limit(asked, site_, environment_) : std::nullopt;
        for (const auto& [change, points] : groups_) {
            const auto& [budget, words] = change;
            Job raised = asked;
            std::tie(raised.time, raised.memory, raised.memory_per_cpu) = budget.tied();
            append(job.parts, TRY(script_ ? script_->plans(raised, latest_, points, retried.changes)
                                          : plan_parts(raised, site_, points, limit)));
            append(retried.points, points);
            if (!words.empty()) {
                retried.changes.push_back(latest_.is_array()
                                              ? fmt::format("{} for {} {}", words,
                                                            points.size() > 1 ? "points" : "point", ranges_text(points))
                                              : words);
            }
        }
        for (const Plan& plan : job.parts) {
            // The first submission may have been forced past a limit, so only what the user asks for now is held to
            // them.
            TRY(has_error(plan.findings) && (wishes_.budget.time || wishes_.budget.memory) ? fail(plan.findings)
                                                                                           : Status{});
        }
        if (script_) {
            job.request.options = script_->options_for_next_time();
        }
        TRY(make_log_folders(job.parts));
        std::ranges::sort(retried.points);
        retried.record = TRY(dispatch(std::move(job), environment_, observer));
        return retried;
    }

  private:
    const Limits& ceiling() {
        if (!ceiling_) {
            ceiling_ = ceiling_of(site_, script_ ? script_->queue() : queue_of(request_.job, site_), environment_);
        }
        return *ceiling_;
    }

    static std::string queue_of(const Job& job, const Site& site) {
        const Result<Plan> plan = make_plan(job, site, Purpose::batch);
        return plan ? plan->job.queue : job.queue;
    }

    /// As often as it takes to get past what the job had `reached`.
    template <typename Amount>
    static Result<Amount> doubled(const std::string& what, Amount had, Amount reached, std::optional<Amount> most,
                                  std::string (*show)(Amount)) {
        if (had == Amount{}) {
            return fail(
                error(fault::key_missing, fmt::format("the job needs more {}, but how much it had is unknown", what))
                    .with_fix("give --" + what));
        }
        if (most && had >= *most) {
            return fail(error(fault::site_limit,
                              fmt::format("the job needs more {}, but {} is the most here", what, show(*most)))
                            .with_fix(fmt::format("use another queue or split the work; --{} {} tries again as it was",
                                                  what, show(had))));
        }
        Amount wanted = 2 * had;
        while (wanted <= reached) {
            wanted *= 2;
        }
        return std::min(wanted, most.value_or(wanted));
    }

    static std::string changes_text(const Budget& before, const Budget& after, const Allocation& given) {
        Strings changes;
        const auto add = [&](std::string_view what, auto from, auto to, auto usual, auto show) {
            if (to && to != from) {
                const bool is_known = from || usual != decltype(usual){};
                changes.push_back(
                    fmt::format("{} {} -> {}", what, is_known ? show(from.value_or(usual)) : "unset", show(*to)));
            }
        };
        add("time", before.time, after.time, given.time, duration_text);
        add("memory", before.memory, after.memory, given.memory, memory_text);
        add("memory-per-cpu", before.memory_per_cpu, after.memory_per_cpu, Bytes{0}, memory_text);
        return join(changes, " and ");
    }

    const Tracked& latest_;
    const RetryWishes& wishes_;
    const Environment& environment_;
    Site site_;
    Request request_;
    std::optional<ScriptRetry> script_;
    std::optional<Limits> ceiling_;
    std::map<std::pair<Budget, std::string>, Indices> groups_;
    bool waits_again_ = false;
};

} // namespace

Result<std::optional<Retried>> retry(Found found, const RetryWishes& wishes, const Search& search,
                                     const Environment& environment, Observer& observer) {
    const std::optional<std::int64_t> only = found.point;
    const Attempts attempts = TRY(find_attempts(std::move(found), environment));
    std::map<const Tracked*, Diagnosis> diagnoses;
    std::optional<Retrier> retrier;
    std::size_t unknown = 0;
    for (const auto& [attempt, point] : attempts.points()) {
        if (!point->state.has_ended() || point->state.has_succeeded() ||
            only.value_or(point->number) != point->number) {
            continue;
        }
        const Findings causes = diagnoses.try_emplace(attempt, *attempt, search, environment).first->second.of(*point);
        if (!has_error(causes) && !wishes.includes_unknown) {
            ++unknown;
            continue;
        }
        if (!retrier) {
            TRY(retrier.emplace(attempts, wishes, environment).load());
        }
        TRY(retrier->add(*attempt, *point, causes));
    }
    if (unknown > 0) {
        Finding doubt = warning(fault::outcome_unknown,
                                several(unknown, "point", "points") + " left no exit status, and may have succeeded")
                            .with_fix("read the log; jobkit retry --force runs such points again");
        if (!retrier) {
            return cannot_run(std::move(doubt));
        }
        observer.found(doubt);
    }
    return retrier ? std::optional(TRY(retrier->submit(observer))) : std::nullopt;
}

} // namespace jobkit
