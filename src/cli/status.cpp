#include "cli/job_ids.hpp"
#include "explain/diagnosis.hpp"
#include "records/overview.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace jobkit {
namespace {

constexpr std::size_t most_ended_rows = 20;

/// A mark for each tenth of the points. One failure among a thousand still shows.
std::string progress_bar(const Summary& job) {
    constexpr std::int64_t width = 10;
    const std::int64_t amiss = job.count(Outcome::failed) + job.count(Outcome::cancelled) + job.count(Outcome::unknown);
    const std::int64_t crosses = divide_up(amiss * width, job.points());
    const std::int64_t done = std::max(crosses, (amiss + job.count(Outcome::succeeded)) * width / job.points());
    const std::int64_t busy = std::min(width - done, divide_up(job.count(Outcome::running) * width, job.points()));
    return fmt::format("[{:#<{}}{:x<{}}{:><{}}{:.<{}}]", "", done - crosses, "", crosses, "", busy, "",
                       width - done - busy);
}

std::string detail_of(const Summary& job, std::string_view retried) {
    Strings parts;
    if (job.points() > 1) {
        parts.push_back(fmt::format("{} {}", progress_bar(job), counts_text(job)));
    }
    if (!job.detail.empty() && (job.points() == 1 || job.outcome() != Outcome::running)) {
        const bool is_place = job.outcome() == Outcome::running && !contains(job.detail, " ");
        parts.push_back((is_place ? "on " : "") + printable(job.detail));
    }
    if (job.expected_start > now() && job.outcome() == Outcome::queued) {
        parts.push_back("expected to start " + local_text(job.expected_start));
    }
    append(parts, retried.empty() ? Strings{} : Strings{fmt::format("retry of {}", retried)});
    return join(parts, "; ");
}

std::string job_table(const std::vector<Summary>& jobs, bool shows_all) {
    auto hidden = static_cast<std::size_t>(std::ranges::count_if(jobs, &Summary::has_ended));
    hidden = shows_all ? 0 : hidden - std::min(hidden, most_ended_rows);
    std::vector<Strings> rows{{"ID", "NAME", "STATE", "TIME", "SUBMITTED", "DETAIL"}};
    for (std::size_t passed = 0; const Summary& job : jobs) {
        if (job.has_ended() && passed++ < hidden) {
            continue;
        }
        const auto retried =
            job.previous.empty() ? jobs.end() : std::ranges::find(jobs, job.previous, &Summary::folder);
        rows.push_back({job.ids.empty() ? "-" : printable(job.id()), printable(job.name),
                        std::string(name_of(job.outcome())), job.seconds < 0 ? "" : elapsed_text(job.seconds),
                        local_text(job.submitted), detail_of(job, retried == jobs.end() ? "" : retried->id())});
    }
    return jobs.empty() ? "no jobs\n"
                        : as_table(rows) + (hidden > 0 ? fmt::format("{} not shown; --all shows them\n",
                                                                     several(hidden, "older job is", "older jobs are"))
                                                       : "");
}

/// The points of a sweep that did not succeed, or all.
std::string point_table(const Found& found, bool shows_all) {
    const Job job = read_request(found.job.record()).value_or(Request{}).job;
    std::vector<Strings> rows{{"POINT", "STATE", "TIME", "DETAIL"}};
    for (const Point* point : found.points()) {
        Summary one;
        one.add(point->state);
        const bool is_amiss = point->state.has_ended() && !point->state.has_succeeded();
        if (shows_all || found.point || (is_amiss && rows.size() <= most_ended_rows)) {
            rows.push_back({printable(point_label(job, point->number)), std::string(name_of(one.outcome())),
                            one.seconds < 0 ? "" : elapsed_text(one.seconds), detail_of(one, "")});
        }
    }
    return rows.size() > 1 && found.job.is_array() ? "\n" + as_table(rows) : "";
}

void show(const std::vector<Summary>& jobs, bool shows_all, Report& report) {
    if (!report.is_json()) {
        report.print(job_table(jobs, shows_all));
        return;
    }
    std::string listed = R"("jobs":[)";
    for (const Summary& job : jobs) {
        append_json(job, listed.append(&job == jobs.data() ? "" : ","));
    }
    report.start_object_with(std::move(listed) + "],");
}

Result<int> show_status(const Arguments& arguments, const Environment& environment, Report& report) {
    const Search search = TRY(search_for(arguments, environment));
    const bool shows_all = arguments.has("all");
    return for_each_input(arguments.values("ID"), report, [&](const std::string& id) -> Result<int> {
        if (id.empty()) {
            const Overview all = overview(search, environment);
            show(all.jobs, shows_all, report);
            report.found_all(all.problems);
            return has_error(all.problems) ? exit_could_not_run : exit_fine;
        }
        const Found found = TRY(find_job(id, search, environment));
        show({summary_of(found.job)}, true, report);
        report.print(report.is_json() ? "" : point_table(found, shows_all));
        return found.silence ? Result<int>(tl::unexpected(*found.silence)) : exit_fine;
    });
}

} // namespace

Command status_command() {
    return {"status",
            "Show all your jobs in one table",
            "jobkit status",
            {{"ID...", "ID", "Only these jobs, each with its points that failed"},
             site_option,
             {"-a,--all", "", "Also old jobs, or every point"}},
            show_status};
}

} // namespace jobkit
