#include "cli/job_ids.hpp"
#include "run/follow.hpp"

#include <nlohmann/json.hpp>

namespace jobkit {
namespace {

Result<int> wait_for_jobs(const Arguments& arguments, const Environment& environment, Report& report) {
    const Search search = TRY(search_for(arguments, environment));
    return for_each_input(arguments.values("ID"), report, [&](const std::string& id) -> Result<int> {
        Found found = TRY(find_job_patiently(id, search, environment, report));
        Result<int> status = follow(found, {}, environment, report);
        report.json() = as_json(summary_of(found.job));
        return status;
    });
}

} // namespace

Command wait_command() {
    return {"wait",
            "Wait until jobs have ended, and exit with 0 only if all succeeded",
            "jobkit wait 48213 && ./plot-results",
            {ids_option, site_option},
            wait_for_jobs};
}

} // namespace jobkit
