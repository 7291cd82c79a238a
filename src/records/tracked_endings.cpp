// How a point ended, where the scheduler does not say it all.
#include "records/job_files.hpp"
#include "records/tracked.hpp"
#include "sched/client.hpp"
#include "sys/files.hpp"

#include <algorithm>

namespace jobkit {
namespace {

constexpr const char* cancelled_name = "cancelled";

void end_with(TaskState& task, int exit_status, const Fault& cause, const char* words) {
    task.exit_status = exit_status;
    task.cause = cause.id;
    task.detail = words;
}

/// The scheduler knows best how a job ended, but not everything, and only to the second.
void add_own_word(const ExitRecord& own, TaskState& task) {
    if (own.exit_status && task.exit_status.value_or(0) == 0) {
        task.exit_status = own.exit_status;
        task.detail.clear();
    }
    if (own.started > 0 && own.ended >= own.started) {
        task.started = own.started;
        task.ended = own.ended;
    }
    task.started = task.started > 0 ? task.started : own.started;
}

void finish_snapshot(const Record& record, bool has_succeeded, const Environment& environment) {
    const Path folder = record.snapshot_return.parent_path();
    // A job that was killed outright has not brought its results back. A retry needs the copy.
    const bool has_returned = folder.filename().string().starts_with(".jobkit-snapshot-") && is_folder(folder) &&
                              run_with({"/bin/bash", record.snapshot_return}, environment, {}) == 0;
    if (has_returned && has_succeeded && record.previous.empty()) {
        remove_tree(folder);
    }
}

} // namespace

bool Tracked::may_be_on_its_way(const Part& part) const {
    // The time between two of our steps.
    constexpr double pause = 5;
    const auto written = stamp_of(record_.folder / "record.json");
    const double age = now() - (written ? written->moment() : 0);
    // sbatch outlives a jobkit that is killed.
    return !part.is_withheld &&
           (record_.host == host_name() ? age < pause || is_on_a_command_line(record_.folder.filename().string() + "/")
                                        : age < static_cast<double>(submit_limit.count()));
}

void Tracked::conclude_point(Point& point, bool has_answer, const Indices& cancelled) {
    TaskState& task = point.state;
    if (point.is_listed && !task.has_ended()) {
        return;
    }
    const ExitRecord own = read_exit_record(record_, point.number);
    if (!point.is_listed && !has_answer && !own.exit_status) {
        task.phase = own.started > 0 ? Phase::running : task.phase;
        task.detail = "the scheduler does not answer";
        return;
    }
    if (!point.is_listed) {
        task = {.phase = Phase::finished,
                .detail = own.started > 0 ? "it started, but left no exit status"
                                          : "the scheduler has forgotten it, and it left no exit status",
                .own_id = task.own_id,
                .host = task.host,
                .output = task.output,
                .errors = task.errors,
                .allocation = task.allocation};
    }
    add_own_word(own, task);
    const Allocation& asked = record_.parts[point.part].allocation;
    task.allocation = task.allocation.cpus > 0 ? task.allocation : asked;
    if (!task.usage.cpu_seconds && record_.parts[point.part].runs_in_script) {
        task.usage.cpu_seconds = own.cpu_seconds;
    }
    const bool was_stopped = task.cause.empty() && (!task.exit_status || task.exit_status == exit_terminated);
    constexpr double slack = 2;
    if (was_stopped && std::ranges::binary_search(cancelled, point.number)) {
        end_with(task, exit_terminated, fault::cancelled, "it was cancelled");
    } else if (was_stopped && task.exit_status && asked.time > Seconds(0) &&
               task.seconds() > std::max(slack, static_cast<double>(asked.time.count()) - slack)) {
        end_with(task, exit_timed_out, fault::time_limit, "it reached its time limit");
    }
    point.is_settled = has_answer && task.exit_status;
    has_news_ = has_news_ || point.is_settled;
}

void Tracked::conclude(bool has_answer, const Environment& environment) {
    const Indices cancelled = is_recorded() ? parse_ranges(read_or_empty(record_.folder / cancelled_name)) : Indices{};
    std::map<std::size_t, bool> is_on_its_way;
    for (auto& [number, point] : points_) {
        const Part& part = record_.parts[point.part];
        if (!part.id.empty()) {
            if (!point.is_settled) {
                conclude_point(point, has_answer, cancelled);
            }
            continue;
        }
        if (!is_on_its_way.contains(point.part)) {
            is_on_its_way[point.part] = (!has_answer && !part.is_withheld) || may_be_on_its_way(part);
        }
        point.state = {.detail = "it is being submitted"};
        if (!is_on_its_way[point.part]) {
            point.state.phase = Phase::finished;
            // A script of the user's may have run and been forgotten since.
            if (record_.is_generated || part.is_withheld) {
                end_with(point.state, 1, fault::not_submitted, "it never reached the scheduler");
            } else {
                point.state.detail = "its submission was cut short, and the scheduler does not list it";
            }
        }
    }
    if (!std::exchange(has_news_, false) || !is_recorded()) {
        return;
    }
    // Where these cannot be written, the scheduler is asked again next time. A local job's journal forgets nothing.
    if (!scheduler().is_local() || is_settled()) {
        static_cast<void>(write_endings(record_, points_));
    }
    if (const Result<Record> stored = read_record(record_.folder);
        stored && std::ranges::count(stored->parts, "", &Part::id) > std::ranges::count(record_.parts, "", &Part::id)) {
        static_cast<void>(write_record(record_));
    }
    if (is_settled() && !record_.snapshot_return.empty()) {
        const auto has_succeeded = [](const auto& entry) { return entry.second.state.has_succeeded(); };
        finish_snapshot(record_, std::ranges::all_of(points_, has_succeeded), environment);
    }
}

void Tracked::note_cancelled(const Indices& numbers) const {
    if (is_recorded()) {
        const Path file = record_.folder / cancelled_name;
        static_cast<void>(write_file(file, read_or_empty(file) + ranges_text(numbers) + ","));
    }
}

} // namespace jobkit
