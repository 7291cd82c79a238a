#include "cli/job_ids.hpp"
#include "explain/diagnosis.hpp"
#include "explain/resource_use.hpp"
#include "explain/script_blame.hpp"
#include "sys/files.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

namespace jobkit {
namespace {

int explain_fault(const FaultText& fault, Report& report) {
    report.json().update({{"id", fault.id}, {"what", fault["what"]}, {"more", fault["more"]}, {"fix", fault["fix"]}});
    report.print(fmt::format("{}: {}\n{}fix: {}\n", fault.id, fault["what"],
                             fault["more"].empty() ? "" : std::string(fault["more"]) + "\n", fault["fix"]));
    return exit_fine;
}

Result<int> explain_log(const std::string& name, Report& report) {
    Scan log = TRY(scan_log(name == "-" ? "/dev/stdin" : name));
    log.file = name;
    const Findings findings = diagnose_log(log);
    report.json()["file"] = name;
    report.found_all(findings);
    report.print(has_error(findings) ? "" : printable(name) + ": no known cause, and no sign that the job failed\n");
    return has_error(findings) ? exit_error_found : exit_fine;
}

Json as_json(const ResourceUse& use) {
    const auto or_null = [](std::int64_t amount) { return amount > 0 ? Json(amount) : Json(); };
    return {{"seconds", use.seconds},
            {"cpu_s", use.cpu_seconds ? Json(*use.cpu_seconds) : Json()},
            {"memory_bytes", or_null(use.memory)},
            {"asked",
             {{"time_s", or_null(use.asked.time.count())},
              {"cpus", or_null(use.asked.cpus)},
              {"memory_bytes", or_null(use.asked.memory)}}}};
}

Result<int> explain_job(const std::string& id, const Arguments& arguments, const Environment& environment,
                        Report& report) {
    const Search search = TRY(search_for(arguments, environment));
    Found found = TRY(find_job(id, search, environment));
    if (!found.silence && resource_use(found.points())) {
        found.job.add_usage(environment);
    }
    const Summary summary = summary_of(found.job);
    report.json() = as_json(summary);
    report.print(fmt::format("job {} ({}): {}\n", summary.id(), printable(summary.name),
                             summary.points() > 1 ? counts_text(summary) : std::string(name_of(summary.outcome()))));
    const Findings findings = Diagnosis(found.job, search, environment).of(found.points());
    report.found_all(findings);
    if (const auto use = resource_use(found.points())) {
        report.json()["usage"] = as_json(*use);
        report.found(as_finding(*use));
    }
    if (found.silence) {
        report.found_all(found.silence->findings);
    }
    return has_error(findings)                                    ? exit_error_found
           : found.silence || summary.count(Outcome::unknown) > 0 ? exit_could_not_run
                                                                  : exit_fine;
}

Result<int> explain_all(const Arguments& arguments, const Environment& environment, Report& report) {
    report.use_standard_output();
    return for_each_input(arguments.values("WHAT"), report, [&](const std::string& what) -> Result<int> {
        // A folder of results may well be named after a job.
        if (what == "-" || (is_present(what) && !is_folder(what))) {
            return explain_log(what, report);
        }
        const std::string id = lower(what);
        if (const FaultText fault = text_of({id}); !fault.body.empty()) {
            return explain_fault(fault, report);
        }
        if (what.empty() ||
            (is_digit(what.front()) && !is_one_of(Path(what).extension().string(), ".log .out .err .txt") &&
             !contains(what, "/"))) {
            return explain_job(what, arguments, environment, report);
        }
        Strings known = names_in(".");
        for (const FaultText& fault : fault_texts()) {
            known.emplace_back(fault.id);
        }
        const auto similar = nearest(what, known);
        return cannot_run(
            error(fault::file_unreadable, fmt::format("`{}` is no log file, job id or fault id", what))
                .with_fix(similar ? fmt::format("did you mean `{}`?", *similar) : fault::file_unreadable.fix()));
    });
}

} // namespace

Command explain_command() {
    return {"explain",
            "Say why a job failed or still waits, or what a fault id means",
            "jobkit explain 48213",
            {{"WHAT...", "ID|LOG|FAULT",
              "A job, a log file (- for standard input) or a fault id. By default the latest job"},
             site_option},
            explain_all};
}

} // namespace jobkit
