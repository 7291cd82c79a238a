#include "run/predecessors.hpp"

#include "records/lookup.hpp"

#include <fmt/format.h>

namespace jobkit {
namespace {

Status add_predecessor(const std::string& id, const Plan& plan, const Environment& environment, Predecessors& found) {
    const auto refuse = [&](std::string_view why) {
        return fail(
            error(fault::dependency_failed, fmt::format("after: job {} {}", id, why)).at(plan.job.origin("after")));
    };
    Result<Found> job = find_job(id, {plan.site, true}, environment);
    if (!job) {
        return job.error().findings.front().id == fault::job_unknown.id ? refuse("is unknown here")
                                                                        : tl::unexpected(job.error());
    }
    const std::optional<std::int64_t> only = job->point;
    const Attempts attempts = TRY(find_attempts(std::move(*job), environment));
    std::map<const Tracked*, std::int64_t> counts;
    std::map<const Tracked*, bool> has_waiting_array;
    for (const auto& [attempt, point] : attempts.points()) {
        const Part& part = attempt->record().parts[point->part];
        if (only.value_or(point->number) != point->number) {
            continue;
        }
        ++counts[attempt];
        if (point->state.has_succeeded()) {
            continue;
        }
        if (point->state.has_ended() || part.id.empty()) {
            return refuse(point->state.has_failed() ? "has failed" : "is not known to have succeeded");
        }
        const std::string waited = only && point->index ? task_id(part.id, *point->index) : part.id;
        append(found.unfinished, contains(found.unfinished, waited) ? Strings{} : Strings{waited});
        has_waiting_array[attempt] = has_waiting_array[attempt] || is_array_id(waited);
    }
    for (const auto& [attempt, needs_verifying] : has_waiting_array) {
        if (needs_verifying && scheduler_of(plan.site).overlooks_failed_tasks()) {
            if (!attempt->record().is_generated || plan.purpose != Purpose::batch) {
                return fail(unguarded_dependency(plan));
            }
            found.to_verify.emplace_back(attempt->record().folder, counts[attempt]);
        }
    }
    return {};
}

} // namespace

Result<Predecessors> find_predecessors(const Plan& plan, const Environment& environment) {
    Predecessors found;
    for (const std::string& id : plan.job.after) {
        TRY(add_predecessor(id, plan, environment, found));
    }
    return found;
}

} // namespace jobkit
