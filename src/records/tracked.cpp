#include "records/tracked.hpp"

#include "job/log_name.hpp"
#include "records/job_files.hpp"
#include "sched/client.hpp"
#include "sys/files.hpp"

#include <algorithm>
#include <cmath>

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

Outcome outcome_of(const TaskState& task) {
    if (!task.has_ended()) {
        return task.phase == Phase::queued ? Outcome::queued : Outcome::running;
    }
    return !task.exit_status                   ? Outcome::unknown
           : task.exit_status == 0             ? Outcome::succeeded
           : task.cause == fault::cancelled.id ? Outcome::cancelled
                                               : Outcome::failed;
}

Entries entries_of(const Listing& listing) {
    Entries entries(listing.size());
    std::ranges::transform(listing, entries.begin(), [](const Listed& entry) { return &entry; });
    return entries;
}

bool is_same_job(std::string_view folder_name, std::string_view name, Moment submitted, const Listed& entry) {
    if (contains(entry.script, "/jobs/2")) {
        return contains(entry.script, folder_name);
    }
    // A site's wrapper may submit a copy of the script. The controller holds one job for each id, so there only a later
    // one can be another. The accounts have the earlier ones too, and no scripts.
    const double later_by = entry.submitted - submitted;
    return (!entry.script.empty() && later_by < -1) ||
           ((name.empty() || entry.name == name) && std::abs(later_by) < static_cast<double>(2 * submit_limit.count()));
}

Tracked::Tracked(Record record) : record_(std::move(record)) {
    for (std::size_t number = 0; Part & part : record_.parts) {
        for (std::size_t at = 0; at < part.points.size(); ++at) {
            const auto index = part.indices.empty() ? std::nullopt : std::optional(part.indices[at]);
            points_[part.points[at]] = {part.points[at], number, index, {.allocation = part.allocation}};
            // The job may know the id that we never heard.
            const std::string id = part.id.empty() ? read_exit_record(record_, part.points[at]).job_id : "";
            part.id = job_number(id).empty() ? part.id : id;
        }
        ++number;
    }
    for (Point& point : read_endings(record_)) {
        if (point.index) {
            points_of(point.part, {*point.index});
        }
        points_[point.number] = std::move(point);
    }
}

Tracked::Tracked(const Entries& entries, const Site& site) : origin_(*entries.front()) {
    record_ = {.site = site.name,
               .site_file = site.file,
               .scheduler = site.scheduler,
               .name = origin_.name,
               .submitted = origin_.submitted,
               .directory = origin_.directory,
               .parts = {{.id = origin_.id, .points = {0}}}};
    if (site.scheduler == "slurm" && origin_.state.output.empty()) {
        record_.scheduler_logs = {origin_.indices.empty() ? "slurm-%j.out" : "slurm-%A_%a.out"};
    }
    points_[0] = {};
    for (const Listed* entry : entries) {
        record_.submitted = std::min(record_.submitted, entry->submitted);
    }
    take_listing(entries);
}

bool Tracked::has_ended() const {
    return std::ranges::all_of(points_, [](const auto& entry) { return entry.second.state.has_ended(); });
}

bool Tracked::is_settled() const {
    return std::ranges::all_of(points_, [](const auto& entry) { return entry.second.is_settled; });
}

Status Tracked::refresh(const Environment& environment) {
    const std::vector<JobHandle> jobs = record_.handles();
    const Result<Listing> listing = jobs.empty() ? Listing{} : scheduler().query(jobs, Scope::these, environment);
    take_listing(listing ? entries_of(*listing) : Entries{});
    successors_.clear();
    for (const Listed& entry : listing.value_or(Listing{})) {
        const auto has_its_id = [&](const JobHandle& job) { return job_number(job.id) == job_number(entry.id); };
        append(successors_, !is_same(entry) && std::ranges::any_of(jobs, has_its_id) ? Listing{entry} : Listing{});
    }
    if (const std::vector<JobHandle> forgotten = forgotten_parts(); listing && !forgotten.empty()) {
        take_history(entries_of(scheduler().history(forgotten, record_.submitted, Scope::these, environment)));
    }
    conclude(listing.has_value(), environment);
    return listing.map([](const Listing& /*taken*/) {});
}

void Tracked::add_usage(const Environment& environment) {
    std::vector<JobHandle> jobs = record_.handles();
    std::erase_if(jobs, [](const JobHandle& job) { return job.id.empty(); });
    if (!jobs.empty()) {
        take_history(entries_of(scheduler().history(jobs, record_.submitted, Scope::these, environment)));
    }
}

bool Tracked::is_same(const Listed& entry) const {
    return !is_recorded() || is_same_job(record_.folder.filename().string(), record_.name, record_.submitted, entry);
}

std::optional<std::size_t> Tracked::part_of(const Listed& entry) {
    for (std::size_t number = 0; number < record_.parts.size(); ++number) {
        Part& part = record_.parts[number];
        if (part.id.empty() && !entry.id.empty() &&
            Path(entry.script)
                .parent_path()
                .string()
                .ends_with((record_.folder.filename() / part.script).parent_path().string())) {
            part.id = entry.id;
            has_news_ = true;
        }
        if (!part.id.empty() && job_number(part.id) == job_number(entry.id) && is_same(entry)) {
            return number;
        }
    }
    return std::nullopt;
}

std::vector<Point*> Tracked::points_of(std::size_t part, const Indices& indices) {
    const Part& known = record_.parts[part];
    std::vector<Point*> found;
    for (const std::int64_t number : indices.empty() ? known.points : Indices{}) {
        append(found, points_.contains(number) ? std::vector{&points_[number]} : std::vector<Point*>{});
    }
    for (const std::int64_t index : indices) {
        if (const auto at = std::ranges::lower_bound(known.indices, index); at != known.indices.end() && *at == index) {
            found.push_back(&points_[known.points[at - known.indices.begin()]]);
        } else if (!record_.is_sweep) {
            // An array that only the scheduler knew of. Its tasks take the place of the one point.
            if (!points_.begin()->second.index) {
                points_.clear();
            }
            found.push_back(&points_.try_emplace(index, Point{index, part, index}).first->second);
        }
    }
    return found;
}

void Tracked::take_listing(const Entries& entries) {
    for (auto& [number, point] : points_) {
        point.is_listed = false;
    }
    for (const Listed* entry : entries) {
        const auto part = part_of(*entry);
        for (Point* point : part ? points_of(*part, entry->indices) : std::vector<Point*>{}) {
            // Even one that is settled may have been put back in the queue.
            if (!point->is_settled || !entry->state.has_ended() ||
                entry->state.exit_status.value_or(*point->state.exit_status) != point->state.exit_status) {
                has_news_ = has_news_ || point->is_settled;
                point->state = entry->state;
                point->is_settled = false;
            }
            point->is_listed = true;
        }
    }
}

std::vector<JobHandle> Tracked::forgotten_parts() const {
    std::map<std::size_t, JobHandle> parts;
    for (const auto& [number, point] : points_) {
        const Part& part = record_.parts[point.part];
        // Nobody knows how many tasks a stranger's array had.
        const bool is_doubtful = !is_recorded() && point.index;
        if (!part.id.empty() && !parts.contains(point.part) &&
            (is_doubtful ||
             (!point.is_listed && !point.is_settled && read_exit_record(record_, number).exit_status != 0))) {
            parts[point.part] = record_.handle(part);
        }
    }
    std::vector<JobHandle> jobs;
    std::ranges::transform(parts, std::back_inserter(jobs), [](const auto& entry) { return entry.second; });
    return jobs;
}

void Tracked::take_history(Entries entries) {
    std::erase_if(entries, [&](const Listed* entry) { return !is_recorded() && entry->name != record_.name; });
    std::ranges::stable_sort(entries, {}, &Listed::submitted);
    // Of all the jobs that ever had an id, ours is the one that was submitted closest to our time.
    std::map<std::string, Moment> nearest;
    for (const Listed* entry : entries) {
        Moment& best = nearest[entry->id];
        best = std::abs(entry->submitted - record_.submitted) < std::abs(best - record_.submitted) ? entry->submitted
                                                                                                   : best;
    }
    std::map<std::pair<std::string, Indices>, std::pair<std::size_t, const Listed*>> last_runs;
    for (const Listed* entry : entries) {
        const auto earlier = last_runs.find({entry->id, entry->indices});
        if (earlier != last_runs.end() && earlier->second.second->may_go_on) {
            earlier->second.second = entry;
        } else if (const auto part = part_of(*entry); part && entry->submitted == nearest[entry->id]) {
            last_runs[{entry->id, entry->indices}] = {*part, entry};
        }
    }
    for (const auto& [key, run] : last_runs) {
        const TaskState& accounted = run.second->state;
        // Accounts can show a job as running long after the controller has lost it.
        for (Point* point : accounted.has_ended() ? points_of(run.first, key.second) : std::vector<Point*>{}) {
            if (!point->is_listed && !point->is_settled) {
                point->state = accounted;
                point->is_listed = true;
            } else if (point->state.has_ended() && (accounted.usage.cpu_seconds || accounted.usage.memory > 0)) {
                point->state.usage = accounted.usage;
                point->state.allocation = accounted.allocation;
            }
        }
    }
}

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

std::vector<Path> Tracked::logs_of(const Point& point) const {
    const std::string number(job_number(record_.parts[point.part].id));
    const TaskState& task = point.state;
    Strings names{record_.output.empty() ? "" : log_of(record_.output, number, point.number), task.output, task.errors};
    for (const std::string& pattern : task.output.empty() ? record_.scheduler_logs : Strings{}) {
        const std::string index = point.index ? std::to_string(*point.index) : "";
        names.push_back(expand_log_name(
            pattern, slurm_log_fields(number, point.index ? task.own_id : number, index, record_.name, "", task.host)));
    }
    std::vector<Path> logs;
    for (const std::string& name : names) {
        if (const Path path = normal(record_.directory / name); !name.empty() && std::ranges::count(logs, path) == 0) {
            logs.push_back(path);
        }
    }
    return logs;
}

std::vector<Path> Tracked::written_logs_of(const Point& point) const {
    // Clocks differ between machines, and PBS copies a log after the job's end.
    constexpr double slack = 300;
    const TaskState& task = point.state;
    const bool may_have_run = task.started > 0 || (task.has_ended() && task.cause.empty());
    std::vector<Path> logs = logs_of(point);
    std::erase_if(logs, [&](const Path& log) {
        const auto stamp = stamp_of(log);
        const bool has_id = contains(log.filename().string(), job_number(record_.parts[point.part].id));
        return !stamp || task.phase == Phase::queued ||
               stamp->moment() < record_.submitted - (may_have_run ? slack : 1) ||
               (!has_id && task.ended > 0 && stamp->moment() > task.ended + slack);
    });
    return logs;
}

} // namespace jobkit
