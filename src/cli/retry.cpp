#include "run/retry.hpp"

#include "cli/job_ids.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

namespace jobkit {
namespace {

template <auto Parse, typename Amount>
Status read_flag(const Arguments& arguments, std::string_view key, std::optional<Amount>& amount) {
    if (arguments.has(key)) {
        const Result<Amount> parsed = Parse(arguments.value(key));
        amount = TRY(parsed ? parsed : cannot_run(parsed.error().findings.front()));
    }
    return {};
}

Result<int> retry_job(const Arguments& arguments, const Environment& environment, Report& report) {
    RetryWishes wishes{.includes_unknown = arguments.has("force")};
    TRY(read_flag<parse_duration>(arguments, "time", wishes.budget.time));
    TRY(read_flag<parse_memory>(arguments, "memory", wishes.budget.memory));
    const Search search = TRY(search_for(arguments, environment));
    const std::optional<Retried> retried =
        TRY(retry(TRY(find_job(arguments.value("ID"), search, environment)), wishes, search, environment, report));
    if (!retried) {
        report.json()["id"] = nullptr;
        report.progress("nothing to retry: no point has failed in its last attempt");
        return exit_fine;
    }
    const Record& record = retried->record;
    report.progress(fmt::format("submitted job {} to {}{}", record.id(), record.site,
                                record.is_sweep
                                    ? fmt::format(", for {} {}", retried->points.size() > 1 ? "points" : "point",
                                                  some_of(fields(ranges_text(retried->points), ","), 20))
                                    : ""));
    for (const std::string& change : retried->changes.empty() ? Strings{"nothing is changed"} : retried->changes) {
        report.progress(printable(change));
    }
    report.answer("id", record.id());
    report.json().update({{"points", retried->points}, {"changes", retried->changes}});
    return exit_fine;
}

} // namespace

Command retry_command() {
    return {"retry",
            "Submit the points that failed again, with more time or memory where they ran out",
            "jobkit retry 48213",
            {id_option,
             site_option,
             {"-t,--time", "TIME", "For every point, in place of twice as much"},
             {"--memory,--mem", "SIZE", "The same, per node"},
             {"--force", "", "Also the points whose outcome is unknown"}},
            retry_job};
}

} // namespace jobkit
