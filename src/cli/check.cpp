#include "check/check.hpp"

#include "check/fix.hpp"
#include "cli/job_arguments.hpp"
#include "sys/files.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>

namespace jobkit {
namespace {

Json request_as_json(const Header& header) {
    const Job& job = header.job;
    const auto or_null = [](const auto& value) { return value ? Json(*value) : Json(); };
    return {{"name", job.name.empty() ? Json() : Json(job.name)},
            {"time_s", job.time ? Json(job.time->count()) : Json()},
            {"memory_bytes", or_null(header.memory())},
            {"nodes", or_null(job.nodes)},
            {"tasks", or_null(job.tasks)},
            {"cpus", or_null(job.cpus)},
            {"gpus", job.gpus.count > 0 ? Json(job.gpus.count) : Json()}};
}

std::string summary(const std::string& name, const Checked& checked) {
    Strings counts;
    for (const auto& [severity, one, many] :
         {std::tuple(Severity::error, "error", "errors"), std::tuple(Severity::warning, "warning", "warnings")}) {
        const std::size_t count = count_of(severity, checked.findings);
        append(counts, count > 0 ? Strings{several(count, one, many)} : Strings{});
    }
    const bool can_fix = std::ranges::any_of(checked.findings, [](const Finding& one) { return !one.edits.empty(); });
    return fmt::format(
        "{}: {}{}{}\n", printable(name), counts.empty() ? "nothing found that would stop it" : join(counts, ", "),
        checked.header.scheduler == "local" ? "" : fmt::format(", as {} reads it", checked.header.title()),
        can_fix ? "; --fix mends some" : "");
}

Result<UserScript> fix_in_place(const Submission& job, Depth depth, const Environment& environment, Report& report) {
    const Fixed fixed = fix_script(*job.script, [&](const UserScript& script) {
        return check_script(script, job.plan, std::min(depth, Depth::rehearsal), environment).findings;
    });
    if (fixed.script.saved != job.script->saved) {
        TRY(replace_file(job.script->cleaned->name, fixed.script.saved));
    }
    report.json()["diff"] = fixed.diff;
    for (const std::string_view line : split(fixed.diff, '\n')) {
        report.print(line.empty() ? "" : printable(line) + "\n");
    }
    return fixed.script;
}

Result<int> check_one(const Arguments& arguments, JobLoader& loader, const Environment& environment, Report& report) {
    const std::string name = arguments.value("JOB");
    const Depth depth = arguments.has("static")    ? Depth::text
                        : arguments.has("offline") ? Depth::rehearsal
                                                   : Depth::cluster;
    report.json() = {{"file", name.empty() ? Json() : Json(name)}, {"refused", false}, {"request", Json()}};
    Submission job = TRY(loader.load(arguments, depth == Depth::text ? Use::text_check : Use::check));
    if (job.script && arguments.has("fix")) {
        job.script = TRY(fix_in_place(job, depth, environment, report));
    }
    Checked checked = job.script ? check_script(*job.script, job.plan, depth, environment)
                                 : check_plan(job.plan, {}, depth, environment);
    checked.findings.insert(checked.findings.begin(), job.plan.findings.begin(), job.plan.findings.end());
    if (report.is_json()) {
        report.json().update({{"refused", checked.header.is_refused},
                              {"request", request_as_json(checked.header)},
                              {"scheduler", checked.header.scheduler},
                              {"site", job.plan.site.name}});
    }
    report.found_all(checked.findings);
    report.print(summary(name.empty() ? "the job" : name, checked));
    return has_error(checked.findings) ? exit_error_found : exit_fine;
}

Result<int> check_jobs(const Arguments& arguments, const Environment& environment, Report& report) {
    report.use_standard_output();
    JobLoader loader(environment);
    const Strings names = arguments.values("JOB");
    Arguments one = arguments;
    int worst = exit_fine;
    for (std::size_t index = 0; index < std::max<std::size_t>(names.size(), 1); ++index) {
        if (index > 0 && report.is_json()) {
            report.end_object();
        }
        if (!names.empty()) {
            one.options["JOB"] = {names[index]};
        }
        const Result<int> status = check_one(one, loader, environment, report);
        report.found_all(status ? Findings{} : status.error().findings);
        worst = std::max<int>(worst, status ? *status : status.error().status);
    }
    return worst;
}

} // namespace

Command check_command() {
    std::vector<Option> options =
        job_options({{"--static", "", "Read the text alone: no other file, no module, no scheduler"},
                     {"--offline", "", "Rehearse, but do not ask the scheduler"},
                     {"--fix", "", "Make the safe edits in place, and show them"}});
    options.front().names = "JOB...";
    return {
        "check", "Find what will go wrong, before the job is queued", "jobkit check train.sbatch", options, check_jobs,
        true};
}

} // namespace jobkit
