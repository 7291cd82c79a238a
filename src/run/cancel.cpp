#include "run/cancel.hpp"

#include <algorithm>

namespace jobkit {

Result<std::size_t> cancel(const Found& found, const Environment& environment) {
    const Record& record = found.job.record();
    // Without an answer it is not known that the ids still belong to this job.
    if (found.silence) {
        return tl::unexpected(*found.silence);
    }
    // The last part first, or it would start when the one that it follows has gone.
    std::map<std::size_t, JobHandle, std::greater<>> by_part;
    Indices numbers;
    for (const Point* point : found.points()) {
        if (point->state.has_ended()) {
            continue;
        }
        if (record.parts[point->part].id.empty()) {
            return cannot_run(
                error(fault::outcome_unknown, "the job is still being submitted").with_fix("try again in a moment"));
        }
        JobHandle& job = by_part[point->part] = record.handle(record.parts[point->part]);
        job.id = found.point && point->index ? task_id(job.id, *point->index) : job.id;
        numbers.push_back(point->number);
    }
    std::vector<JobHandle> targets;
    std::ranges::transform(by_part, std::back_inserter(targets), [](const auto& entry) { return entry.second; });
    if (!targets.empty()) {
        TRY(found.job.scheduler().cancel(targets, environment));
        found.job.note_cancelled(numbers);
    }
    return numbers.size();
}

} // namespace jobkit
