#include "cli/job_ids.hpp"
#include "run/follow.hpp"
#include "run/log_tail.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>
#include <unistd.h>

namespace jobkit {
namespace {

Result<int> show_logs(const Arguments& arguments, const Environment& environment, Report& report) {
    Found found = TRY(find_job(arguments.value("ID"), TRY(search_for(arguments, environment)), environment));
    const Tracked& job = found.job;
    if (arguments.has("follow") && !job.has_ended() && !report.is_json()) {
        const Result<int> status = follow(found, {stdout}, environment, report);
        return status && interruption() == 0 ? exit_fine : status;
    }
    Json& files = report.json()["logs"] = Json::array();
    for (const Point* point : found.points()) {
        for (const Path& log : job.written_logs_of(*point)) {
            files.push_back({{"point", point->number}, {"file", log.string()}});
            if (::access(log.c_str(), R_OK) != 0) {
                return cannot_read(log);
            }
            if (!report.is_json()) {
                LogTail(log, stdout, job.is_array() && !found.point ? fmt::format("[{}] ", point->number) : "", 0)
                    .finish(true);
            }
        }
    }
    if (!files.empty()) {
        return exit_fine;
    }
    if (!job.has_ended()) {
        report.progress(fmt::format("job {} has no log yet; -f waits for it", job.record().id()));
        return exit_fine;
    }
    const std::vector<Path> expected = job.logs_of(*found.points().front());
    return cannot_run(
        error(fault::file_unreadable, fmt::format("job {} left no log that can be read from here", job.record().id()))
            .with_evidence(expected.empty() ? "" : expected.front().string() + " is missing, or another job's")
            .with_fix("jobkit explain tells how it ended"));
}

} // namespace

Command logs_command() {
    return {"logs",
            "Print a job's log",
            "jobkit logs -f 48213",
            {id_option, site_option, {"-f,--follow", "", "Go on until the job ends"}},
            show_logs};
}

} // namespace jobkit
