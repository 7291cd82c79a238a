#include "cli/submit.hpp"

#include "job/log_name.hpp"
#include "run/submit.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>

namespace jobkit {
namespace {

Result<int> submit_only(const Arguments& arguments, const Environment& environment, Report& report) {
    const Submission job = TRY(load_job(arguments, Use::batch, environment));
    report.print(TRY(submit_job(job, arguments, environment, report)).id() + "\n");
    return exit_fine;
}

} // namespace

Result<Record> submit_job(const Submission& job, const Arguments& arguments, const Environment& environment,
                          Report& report) {
    const Plan& plan = job.plan;
    TRY(admit(plan, arguments.has("force"), environment, report));
    Record record = TRY(submit(job, {arguments.has("force"), arguments.has("snapshot")}, environment, report));

    Strings ids(record.parts.size());
    std::ranges::transform(record.parts, ids.begin(), &Part::id);
    const std::string log = job.script ? "" : log_of(record.output, record.id(), 0);
    report.json().update(
        {{"id", record.id()}, {"ids", ids}, {"site", plan.site.name}, {"log", log.empty() ? Json() : Json(log)}});
    const std::string parts = ids.size() > 1 ? fmt::format(" in {} parts ({})", ids.size(), some_of(ids, 8)) : "";
    const std::string logs = plan.job.is_sweep()
                                 ? fmt::format(", {} points{}, logs from {}", plan.job.points(), parts, log)
                             : log.empty() ? ""
                                           : ", log " + log;
    report.progress(fmt::format("submitted job {} to {}{}", record.id(), plan.site.name, logs));
    return record;
}

Command submit_command() {
    return {"submit",
            "Build, check and submit a job, and print its id",
            "jobkit submit --gpus 1 --time 2h --module cuda -- ./train --lr 0.1",
            job_options({force_option, snapshot_option}),
            submit_only,
            true};
}

} // namespace jobkit
