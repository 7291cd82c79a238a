#include "run/job_logs.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace jobkit {
namespace {

bool has_run(const TaskState& task) {
    return task.has_ended() && (task.started > 0 || (task.exit_status && task.detail.empty()));
}

} // namespace

void JobLogs::watch() {
    const Tracked& job = found_.job;
    for (const Point* point : found_.points()) {
        if ((point->state.phase == Phase::queued && job.is_array()) || closed_.contains(point->number) ||
            job.record().parts[point->part].id.empty()) {
            continue;
        }
        const std::string prefix = job.is_array() && !found_.point ? fmt::format("[{}] ", point->number) : "";
        for (bool is_first = true; const Path& log : job.logs_of(*point)) {
            std::FILE* const stream = std::exchange(is_first, false) || job.record().is_generated ? stream_ : stderr;
            if (known_.insert(resolved(log)).second) {
                // File times come from a coarser clock, which lags a little.
                open_[point->number].emplace_back(log, stream, prefix, job.record().submitted - 0.01);
            }
        }
    }
}

void JobLogs::copy() {
    for (auto entry = open_.begin(); entry != open_.end();) {
        auto& [number, tails] = *entry;
        const auto point = found_.job.points().find(number);
        const bool is_over = point != found_.job.points().end() && point->second.state.has_ended();
        std::ranges::for_each(tails, &LogTail::advance);
        const bool has_appeared = std::ranges::any_of(tails, &LogTail::has_appeared);
        any_appeared_ = any_appeared_ || has_appeared;
        if (is_over && has_appeared) {
            std::ranges::for_each(tails, [&](LogTail& tail) { tail.finish(has_run(point->second.state)); });
            closed_.insert(number);
        }
        entry = is_over && has_appeared ? open_.erase(entry) : std::next(entry);
    }
}

void JobLogs::close() {
    for (auto& [number, tails] : std::exchange(open_, {})) {
        const auto point = found_.job.points().find(number);
        for (LogTail& tail : tails) {
            tail.finish(point != found_.job.points().end() && has_run(point->second.state));
            any_appeared_ = any_appeared_ || tail.has_appeared();
        }
    }
}

bool JobLogs::is_one_missing() const {
    return std::ranges::any_of(
        found_.points(), [&](const Point* point) { return open_.contains(point->number) && has_run(point->state); });
}

} // namespace jobkit
