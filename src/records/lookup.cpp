#include "records/lookup.hpp"

#include "records/state.hpp"
#include "sys/files.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

namespace jobkit {
namespace {

bool has_number(std::string_view ids, std::string_view number) {
    return contains(ids, number) &&
           std::ranges::any_of(split(ids, ' '), [&](std::string_view id) { return job_number(id) == number; });
}

/// `damaged` gets the records that could not be read, any of which may be the one.
std::optional<Record> latest_record(std::string_view number, const Search& search, const Environment& environment,
                                    Findings& damaged) {
    const std::vector<Summary> summaries = read_index(environment);
    for (const Summary& summary : std::views::reverse(summaries)) {
        // Until it has ended, a job may gain parts that the index does not have.
        const bool is_other = !number.empty() && !summary.ids.empty() &&
                              (summary.has_ended() || summary.points() == 1) && !has_number(summary.ids, number);
        if (is_other || !has_record(summary.folder)) {
            continue;
        }
        Result<Record> record = read_record(summary.folder);
        if (!record) {
            append(damaged, record.error().findings);
            if (number.empty()) {
                return std::nullopt;
            }
            continue;
        }
        if (std::ranges::count(record->parts, "", &Part::id) > 0) {
            // Its submission was cut short, but the job may have left its id.
            record = Tracked(std::move(*record)).record();
        }
        const auto is_named = [&](const Part& part) { return number.empty() || job_number(part.id) == number; };
        if (std::ranges::any_of(record->parts, is_named) &&
            (!search.is_only_site || record->scheduler == search.site->scheduler)) {
            return *record;
        }
    }
    return std::nullopt;
}

/// Whose folder the script lies in, if the scheduler lists a job whose id never reached its record.
/// Only the user's own records count: a record names a script that jobkit may run.
std::optional<Record> record_behind(const Listed& entry, const Environment& environment) {
    for (const Path& root : job_roots(environment)) {
        const Path inside = normal(entry.script).lexically_relative(root);
        if (inside.empty() || *inside.begin() == "..") {
            continue;
        }
        if (Result<Record> record = read_record(root / *inside.begin())) {
            return *record;
        }
    }
    return std::nullopt;
}

Found brought_up_to_date(Record record, const Environment& environment) {
    Found found{Tracked(std::move(record))};
    if (const Status heard = found.job.is_settled() ? Status{} : found.job.refresh(environment); !heard) {
        found.silence = heard.error();
    }
    return found;
}

Result<Listing> ask_about(const std::string& id, const Site& site, const Environment& environment) {
    const Scheduler& scheduler = scheduler_of(site);
    Result<Listing> listing = scheduler.query({{id}}, Scope::these, environment);
    // PBS knows an array only with its brackets.
    if (listing && listing->empty() && site.scheduler != "slurm" && !contains(id, "[")) {
        const std::string_view number = job_number(id);
        return scheduler.query({{fmt::format("{}[]{}", number, id.substr(number.size()))}}, Scope::these, environment);
    }
    return listing;
}

Result<Found> find_stranger(const std::string& id, const Site& site, Listing listing, const Environment& environment) {
    if (const auto record = listing.empty() ? std::nullopt : record_behind(listing.front(), environment)) {
        return brought_up_to_date(*record, environment);
    }
    const bool is_accounted = listing.empty();
    if (is_accounted) {
        listing = scheduler_of(site).history({{id}}, 0, Scope::these, environment);
        std::ranges::stable_sort(listing, {}, &Listed::submitted);
        const std::string name = listing.empty() ? "" : listing.back().name;
        std::erase_if(listing, [&](const Listed& entry) { return entry.name != name || !entry.state.has_ended(); });
    }
    if (listing.empty()) {
        return cannot_run(
            error(fault::job_unknown, fmt::format("neither jobkit nor the scheduler knows a job {}", id)));
    }
    Found found{Tracked(entries_of(listing), site)};
    if (!is_accounted && found.job.is_array()) {
        found.job.add_usage(environment);
    }
    found.job.conclude(true, environment);
    return found;
}

Result<Found> find_by_id(const std::string& id, const Search& search, const Environment& environment) {
    Findings damaged;
    const std::optional<Record> record = latest_record(job_number(id), search, environment, damaged);
    const bool can_ask = search.site && !scheduler_of(*search.site).is_local();
    if (record) {
        Found found{Tracked(*record)};
        if (!found.job.is_settled() || (can_ask && search.site->scheduler == record->scheduler)) {
            const Status heard = found.job.refresh(environment);
            found.silence = heard || found.job.is_settled() ? std::nullopt : std::optional(heard.error());
        }
        // The id has come round again, and now means a job that the user submitted by other means.
        Listing later = found.job.successors();
        std::erase_if(later, [&](const Listed& entry) {
            return job_number(entry.id) != job_number(id) || entry.owner != user_name(environment);
        });
        return later.empty() || !can_ask ? found : find_stranger(id, *search.site, std::move(later), environment);
    }
    Result<Found> found =
        can_ask ? find_stranger(id, *search.site, TRY(ask_about(id, *search.site, environment)), environment)
                : cannot_run(error(fault::job_unknown, fmt::format("jobkit knows no job {}", id)));
    if (!found) {
        append(found.error().findings, damaged);
    }
    return found;
}

} // namespace

std::vector<const Point*> Found::points() const {
    std::vector<const Point*> chosen;
    for (const auto& [number, one] : job.points()) {
        if (point.value_or(number) == number) {
            chosen.push_back(&one);
        }
    }
    return chosen;
}

Result<Found> find_job(const std::string& id, const Search& search, const Environment& environment) {
    if (id.empty()) {
        Findings damaged;
        if (auto record = latest_record("", search, environment, damaged)) {
            return brought_up_to_date(std::move(*record), environment);
        }
        return cannot_run(
            damaged.empty()
                ? error(fault::job_unknown, "jobkit has submitted no job yet").with_fix("give the id of a job")
                : damaged.front());
    }
    const std::string_view rest = std::string_view(id).substr(job_number(id).size());
    const std::string_view point = rest.starts_with('_') || rest.starts_with('[') ? job_number(rest.substr(1)) : "";
    if (!is_word(id, "._-[]@") || job_number(id).empty() ||
        (!rest.empty() && (rest.starts_with('_') ? point != rest.substr(1) : !contains(".[", rest.substr(0, 1))))) {
        return cannot_run(error(fault::usage, fmt::format("`{}` is not a job id", id))
                              .with_fix("write it like 48213, or 48213_7 for one point; jobkit status lists them"));
    }
    Found found =
        TRY(find_by_id(rest.starts_with('_') ? std::string(job_number(id)) : whole_job(id), search, environment));
    found.point = to_integer(point);
    if (found.points().empty()) {
        return cannot_run(error(fault::job_unknown, fmt::format("job {} has no point {}", job_number(id), point)));
    }
    return found;
}

std::vector<Attempts::Latest> Attempts::points() const {
    std::map<std::int64_t, Latest> latest;
    for (const Tracked& job : jobs) {
        for (const auto& [number, point] : job.points()) {
            latest[number] = {&job, &point};
        }
    }
    std::vector<Latest> all;
    std::ranges::transform(latest, std::back_inserter(all), [](const auto& entry) { return entry.second; });
    return all;
}

Result<Attempts> find_attempts(Found found, const Environment& environment) {
    Attempts attempts;
    std::vector<Tracked>& jobs = attempts.jobs;
    const auto add = [&](Found one, bool is_earlier) -> Status {
        const auto is_known = [&](const Tracked& job) { return job.record().folder == one.job.record().folder; };
        if (one.silence || std::ranges::any_of(jobs, is_known)) {
            return one.silence ? tl::unexpected(*one.silence)
                               : cannot_run(error(fault::record_corrupt, "the job's retries go round in a circle"));
        }
        jobs.insert(is_earlier ? jobs.begin() : jobs.end(), std::move(one.job));
        return {};
    };
    TRY(add(std::move(found), true));
    while (!jobs.front().record().previous.empty() && has_record(jobs.front().record().previous)) {
        TRY(add(brought_up_to_date(TRY(read_record(jobs.front().record().previous)), environment), true));
    }
    for (Path next; !(next = retry_folder_of(jobs.back().record())).empty();) {
        TRY(add(brought_up_to_date(TRY(read_record(next)), environment), false));
    }
    return attempts;
}

} // namespace jobkit
