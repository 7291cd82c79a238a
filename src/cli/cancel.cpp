#include "run/cancel.hpp"

#include "cli/job_ids.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

namespace jobkit {
namespace {

Result<int> cancel_jobs(const Arguments& arguments, const Environment& environment, Report& report) {
    const Strings ids = arguments.values("ID");
    // An unset variable in a script must not come to mean the latest job.
    if (ids.empty() || contains(ids, "")) {
        return cannot_run(error(fault::usage, "cancel needs the id of a job").with_fix("jobkit status lists them"));
    }
    const Search search = TRY(search_for(arguments, environment));
    return for_each_input(ids, report, [&](const std::string& id) -> Result<int> {
        const Found found = TRY(find_job(id, search, environment));
        const std::size_t stopped = TRY(cancel(found, environment));
        report.json().update({{"id", id}, {"cancelled", stopped}});
        report.progress(stopped == 0 ? fmt::format("job {} had already ended", id)
                        : found.job.is_array() && !found.point
                            ? fmt::format("cancelled {} of job {}", several(stopped, "point", "points"), id)
                            : fmt::format("cancelled job {}", id));
        return exit_fine;
    });
}

} // namespace

Command cancel_command() {
    return {"cancel",
            "Stop jobs, with all their parts",
            "jobkit cancel 48213",
            {{"ID...", "ID", "A job, or ID_POINT for one point of a sweep"}, site_option},
            cancel_jobs};
}

} // namespace jobkit
