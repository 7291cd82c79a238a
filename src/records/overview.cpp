#include "records/overview.hpp"

#include <algorithm>
#include <set>
#include <unordered_map>

namespace jobkit {
namespace {

/// An exit record can be slow to show on a shared file system, so the latest jobs that lack one are looked at again.
constexpr std::size_t recent_count = 20;

using ById = std::unordered_map<std::string_view, Entries>;

ById by_id(const Listing& listing) {
    ById entries(listing.size());
    for (const Listed& entry : listing) {
        entries[job_number(entry.id)].push_back(&entry);
    }
    return entries;
}

Entries entries_for(const Record& record, const ById& listed, const Listing& all) {
    Entries entries;
    for (const Part& part : record.parts) {
        if (part.id.empty()) {
            return entries_of(all);
        }
        if (const auto found = listed.find(job_number(part.id)); found != listed.end()) {
            append(entries, found->second);
        }
    }
    return entries;
}

class Survey {
  public:
    Survey(const Search& search, const Environment& environment) : search_(search), environment_(environment) {
        result_.jobs = read_index(environment);
    }

    Overview run() && {
        std::vector<Summary>& jobs = result_.jobs;
        std::set<std::pair<std::string, std::string>> schedulers;
        if (search_.site) {
            schedulers.emplace(search_.site->scheduler, "");
        }
        for (std::size_t at = 0; at < jobs.size(); ++at) {
            if (jobs[at].points() == 0 && open(at) == nullptr) {
                continue;
            }
            if (is_in_doubt(at) && (!search_.is_only_site || jobs[at].scheduler == search_.site->scheduler)) {
                schedulers.emplace(jobs[at].scheduler, jobs[at].cluster);
            }
        }
        std::vector<Summary> strangers;
        for (const auto& [scheduler, cluster] : schedulers) {
            append(strangers, update(scheduler, cluster));
        }
        // Without the scheduler's word, a job that has ended may yet be put back in the queue.
        if (has_changed_ && !has_error(result_.problems)) {
            write_index(jobs, environment_);
        }
        std::erase_if(jobs, [&](const Summary& job) {
            return job.points() == 0 || (search_.is_only_site && job.scheduler != search_.site->scheduler);
        });
        std::ranges::sort(strangers, {},
                          [](const Summary& job) { return std::pair(job.submitted, to_integer(job_number(job.ids))); });
        const auto first_stranger = jobs.insert(jobs.end(), strangers.begin(), strangers.end());
        std::ranges::inplace_merge(jobs, first_stranger, {}, &Summary::submitted);
        return std::move(result_);
    }

  private:
    bool is_in_doubt(std::size_t at) const {
        const Summary& job = result_.jobs[at];
        const bool is_recent = at + recent_count >= result_.jobs.size();
        return !job.has_ended() || (is_recent && (job.count(Outcome::unknown) > 0 || job.ids.empty()));
    }

    /// Null if its record is missing or damaged.
    Tracked* open(std::size_t at) {
        Summary& summary = result_.jobs[at];
        if (!opened_.contains(at) && has_record(summary.folder)) {
            Result<Record> record = read_record(summary.folder);
            if (!record) {
                result_.problems.push_back(record.error().findings.front());
                result_.problems.back().severity = Severity::warning;
                summary.clear();
                return nullptr;
            }
            const Tracked& job = opened_.emplace(at, Tracked(std::move(*record))).first->second;
            if (summary.points() == 0) {
                summary = summary_of(job);
                has_changed_ = true;
            }
        }
        return opened_.contains(at) ? &opened_.at(at) : nullptr;
    }

    std::vector<JobHandle> handles_in_doubt(const std::vector<std::size_t>& rows, bool needs_folders) {
        std::vector<JobHandle> handles;
        for (const std::size_t at : rows) {
            const Summary& job = result_.jobs[at];
            if (!is_in_doubt(at)) {
                continue;
            }
            if (job.points() == 1 && !job.ids.empty() && !needs_folders) {
                handles.push_back({job.ids, job.cluster});
            } else if (const Tracked* tracked = open(at)) {
                append(handles, tracked->record().handles());
            }
        }
        return handles;
    }

    /// Brings the rows that need no more than the listing up to date. Returns the others that may have changed.
    std::vector<std::size_t> update_from(const ById& listed, const std::vector<std::size_t>& rows) {
        std::vector<std::size_t> unsure;
        for (const std::size_t at : rows) {
            Summary& job = result_.jobs[at];
            const auto found = listed.find(job_number(job.ids));
            const Listed* entry = found == listed.end() ? nullptr : found->second.front();
            const bool goes_on = entry != nullptr && !entry->state.has_ended() &&
                                 is_same_job(job.folder_name(), job.name, job.submitted, *entry);
            if (goes_on && job.points() == 1 && entry->indices.empty()) {
                has_changed_ = has_changed_ || job.has_ended();
                job.clear();
                job.add(entry->state);
            } else if ((goes_on || is_in_doubt(at)) && open(at) != nullptr) {
                unsure.push_back(at);
            }
        }
        return unsure;
    }

    /// Returns the jobs in the listing that have no record.
    std::vector<Summary> update(const std::string& name, const std::string& cluster) {
        const Scheduler& scheduler = scheduler_named(name);
        std::vector<Summary>& jobs = result_.jobs;
        std::vector<std::size_t> rows;
        for (std::size_t at = 0; at < jobs.size(); ++at) {
            if (jobs[at].scheduler == name && jobs[at].cluster == cluster) {
                rows.push_back(at);
            }
        }
        const Result<Listing> answer =
            scheduler.query(handles_in_doubt(rows, scheduler.is_local()), Scope::all_of_mine, environment_);
        append(result_.problems, answer ? Findings{} : answer.error().findings);
        const Listing none;
        const Listing& listing = answer ? *answer : none;
        ById listed = by_id(listing);

        const std::vector<std::size_t> unsure = update_from(listed, rows);
        std::vector<JobHandle> forgotten;
        Moment since = now();
        for (const std::size_t at : unsure) {
            Tracked& job = opened_.at(at);
            job.take_listing(entries_for(job.record(), listed, listing));
            append(forgotten, job.forgotten_parts());
            since = std::min(since, job.record().submitted);
        }
        const Listing history = answer && !forgotten.empty()
                                    ? scheduler.history(forgotten, since, Scope::all_of_mine, environment_)
                                    : Listing{};
        const ById accounted = by_id(history);
        for (const std::size_t at : unsure) {
            Tracked& job = opened_.at(at);
            job.take_history(entries_for(job.record(), accounted, history));
            job.conclude(answer.has_value(), environment_);
            const Summary before = std::exchange(jobs[at], summary_of(job));
            has_changed_ = has_changed_ || before.counts != jobs[at].counts || before.ids != jobs[at].ids;
        }
        return strangers_in(std::move(listed), rows, name);
    }

    std::vector<Summary> strangers_in(ById listed, const std::vector<std::size_t>& rows, const std::string& scheduler) {
        for (const std::size_t at : rows) {
            const Summary& job = result_.jobs[at];
            for (Cut id{{}, job.ids, true}; id.found && !listed.empty();) {
                id = cut(id.after, " ");
                const auto found = listed.find(job_number(id.before));
                if (found != listed.end() &&
                    is_same_job(job.folder_name(), job.name, job.submitted, *found->second.front())) {
                    listed.erase(found);
                }
            }
        }
        std::vector<Summary> strangers;
        strangers.reserve(listed.size());
        for (const auto& [number, entries] : listed) {
            strangers.push_back(summary_of(Tracked(entries, {.scheduler = scheduler})));
        }
        return strangers;
    }

    const Search& search_;
    const Environment& environment_;
    Overview result_;
    std::map<std::size_t, Tracked> opened_;
    bool has_changed_ = false;
};

} // namespace

Overview overview(const Search& search, const Environment& environment) {
    return Survey(search, environment).run();
}

} // namespace jobkit
