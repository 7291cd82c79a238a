#include "cli/submit.hpp"
#include "explain/diagnosis.hpp"
#include "run/follow.hpp"

#include <nlohmann/json.hpp>

namespace jobkit {
namespace {

Result<int> run_job(const Arguments& arguments, const Environment& environment, Report& report) {
    const Submission job = TRY(load_job(arguments, Use::batch, environment));
    Found found{Tracked(TRY(submit_job(job, arguments, environment, report)))};
    // With --json, standard output is for the object alone.
    Result<int> status = follow(found, {report.is_json() ? stderr : stdout, true}, environment, report);
    report.json()["exit_status"] = status ? Json(*status) : Json();
    if (interruption() != 0) {
        return status;
    }
    for (Finding& finding : Diagnosis(found.job, {job.plan.site, true}, environment).of(found.points())) {
        // The job's own status stands, so after a success this is only a warning.
        const bool is_told =
            status == 0 ? finding.severity == Severity::error : finding.id != fault::outcome_unknown.id;
        finding.severity = status == 0 ? Severity::warning : finding.severity;
        report.found_all(is_told ? Findings{finding} : Findings{});
    }
    return status;
}

} // namespace

Command run_command() {
    return {"run",
            "Submit a job, follow its log and exit with its status",
            "jobkit run jobs/gpu-add.toml",
            job_options({force_option, snapshot_option}),
            run_job,
            true};
}

} // namespace jobkit
