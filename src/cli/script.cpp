#include "sched/script.hpp"

#include "base/faults.hpp"
#include "check/check.hpp"
#include "cli/job_arguments.hpp"
#include "sched/limits.hpp"

#include <fmt/format.h>

namespace jobkit {
namespace {

Result<int> print_script(const Arguments& arguments, const Environment& environment, Report& report) {
    const Submission job = TRY(load_job(arguments, Use::batch, environment));
    if (job.script && !job.plan.job.origins.empty()) {
        return cannot_run(error(fault::usage, "flags do not change the text of an existing script")
                              .with_fix("give them to jobkit submit, which passes them on"));
    }
    if (const std::int64_t shapes = job.asked.points() / job.asked.points_per_shape(); shapes > 1) {
        return fail(error(fault::not_expressible, fmt::format("the sweep has {} shapes, and a script has one", shapes))
                        .at(job.asked.origin("sweep"))
                        .with_fix("use jobkit submit, or choose one with a flag such as --tasks"));
    }
    Findings findings = job.plan.findings;
    if (const auto limit = stated_array_limit(job.plan.job, job.plan.site); limit && job.asked.points() > *limit) {
        findings.push_back(
            error(fault::site_limit,
                  fmt::format("sweep: {} points are over the limit of {} for one array", job.asked.points(), *limit))
                .at(job.asked.origin("sweep"))
                .with_fix("use jobkit submit, which splits it"));
    }
    append(findings, job.script ? check_script(job.script->as_submitted(), job.plan, Depth::text, environment).findings
                                : Findings{});
    TRY(admit(findings, arguments.has("force"), report));
    report.answer("script", job.script ? job.script->cleaned->text : TRY(batch_script(job.plan, {})));
    return exit_fine;
}

} // namespace

Command script_command() {
    return {"script",
            "Print the sbatch or qsub script, which runs without jobkit",
            "jobkit script --site alliance -t 2h -n 4 --module mpi -- ./solver > solver.sbatch",
            job_options({force_option}),
            print_script,
            true};
}

} // namespace jobkit
