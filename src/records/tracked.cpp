#include "records/tracked.hpp"

#include "records/job_files.hpp"
#include "sched/client.hpp"

#include <algorithm>
#include <cmath>

namespace jobkit {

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
    successors_.clear();
    if (!listing) {
        take_listing({});
        conclude(false, environment);
        return tl::unexpected(listing.error());
    }
    take_listing(entries_of(*listing));
    for (const Listed& entry : *listing) {
        const auto has_its_id = [&](const JobHandle& job) { return job_number(job.id) == job_number(entry.id); };
        if (!is_same(entry) && std::ranges::any_of(jobs, has_its_id)) {
            successors_.push_back(entry);
        }
    }
    if (const std::vector<JobHandle> forgotten = forgotten_parts(); !forgotten.empty()) {
        take_history(entries_of(scheduler().history(forgotten, record_.submitted, Scope::these, environment)));
    }
    conclude(true, environment);
    return {};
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

} // namespace jobkit
