#include "check/check.hpp"

#include "check/cluster.hpp"
#include "check/job_modules.hpp"
#include "check/machine_checks.hpp"
#include "check/rehearsal.hpp"
#include "check/text_checks.hpp"
#include "sched/client.hpp"
#include "sched/setup_lines.hpp"
#include "shell/quote.hpp"
#include "sys/files.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace jobkit {
namespace {

/// "# jobkit: ignore ID,ID" holds for its line, or for the whole script if it has the line to itself.
void drop_silenced(Findings& findings, const Lines& lines) {
    constexpr std::string_view marker = "# jobkit: ignore";
    std::set<std::pair<std::string, int>> silenced;
    for (std::size_t at = lines.text().find(marker); at != std::string::npos; at = lines.text().find(marker, at + 1)) {
        const std::string_view comment = cut(std::string_view(lines.text()).substr(at, 500), "\n").before;
        const int line = lines.number_of(comment);
        for (const std::string& id : fields(comment.substr(marker.size()), " ,=")) {
            silenced.emplace(id, trim(lines[line]).data() == comment.data() ? 0 : line);
        }
    }
    std::erase_if(findings, [&](const Finding& one) {
        return silenced.contains({one.id, 0}) || silenced.contains({one.id, one.position.line});
    });
}

/// In the order of the script, with the gravest alone where two rules say the same of one line.
void tidy(Findings& findings) {
    constexpr int most_of_a_kind = 20;
    std::ranges::stable_sort(findings, {}, [](const Finding& one) {
        return std::pair(one.position.line == 0 ? INT32_MAX : one.position.line, one.severity);
    });
    std::set<std::tuple<std::string, int, std::string>> seen;
    std::map<std::pair<std::string, Severity>, int> counts;
    std::erase_if(findings, [&](const Finding& one) {
        return !seen.emplace(one.id, one.position.line, one.id == fault::not_enough_slots.id ? "" : one.message)
                    .second ||
               ++counts[{one.id, one.severity}] > most_of_a_kind;
    });
}

Findings check_text(const UserScript& script, Subject& subject) {
    if (subject.site.scheduler == "local") {
        const std::string meant_for = scheduler_of_script(subject.lines);
        Findings findings = check_syntax(subject);
        append(findings, meant_for.empty()
                             ? Findings{}
                             : Findings{warning(fault::directive_ignored, "site local reads no directives")
                                            .at(subject.lines.at(0))
                                            .with_fix("give --time if the run needs a limit")});
        return findings;
    }
    Findings findings = check_form(script.saved, subject);
    for (const auto check : {check_directives, check_commands, check_variables, check_launches}) {
        append(findings, check(subject));
    }
    return findings;
}

/// What the job runs, as a script without a header.
std::string body_of(const Plan& plan) {
    const Job& job = plan.job;
    const Placeholders placeholders = sweep_variables(job);
    if (job.argv.empty()) {
        return fill_shell_text(job.shell_text, placeholders).value_or("") + "\n";
    }
    const std::string& launcher = plan.site.launcher.command;
    const std::string program = quote_with(job.argv.front(), placeholders);
    // The generated script picks srun's MPI type itself.
    return (plan.tasks() == 1              ? "exec "
            : contains(launcher, "srun")   ? "srun --mpi=any "
            : contains(launcher, "mpirun") ? "mpirun "
                                           : "exec ") +
           program + "\n";
}

Findings rehearse_plan(const Subject& subject, const Plan& plan, const ScriptLinks& links,
                       const Environment& environment) {
    Environment start = starting_environment(subject.header.inherits_environment, environment);
    Findings findings;
    if (!plan.job.modules.empty() || !plan.site.prologue.empty()) {
        const Result<Environment> loaded = load_modules(plan, start);
        findings = loaded ? Findings{} : loaded.error().findings;
        start = loaded.value_or(start);
    }
    JobShell shell(start);
    shell.directory = working_folder();
    for (const auto& [name, value] : plan.job.environment) {
        shell.assign(name, contains(value, "{") ? std::nullopt : std::optional(value), true);
    }
    for (const Path& folder : links.program_folders) {
        shell.prepend("PATH", folder);
    }
    if (!findings.empty() || (plan.job.build && links.program_folders.empty())) {
        shell.lose_track("");
    }
    for (Finding& finding : findings) {
        // The job may be meant for a cluster that this is not, or for modules that only its nodes have.
        const bool may_load_there =
            plan.builds_in_job() || (plan.site.scheduler != "local" && !environment.which("sbatch") &&
                                     !environment.which("qsub") && !environment.has_module_system());
        finding.severity = contains(finding.message, "does not load here")            ? Severity::note
                           : may_load_there && finding.id != fault::module_unknown.id ? Severity::warning
                                                                                      : finding.severity;
    }
    for (Finding& finding : rehearse(subject, std::move(shell), environment)) {
        findings.push_back(finding.position.file->name.empty() ? std::move(finding).at(plan.job.origin("run"))
                                                               : std::move(finding));
    }
    return findings;
}

Findings try_generated_script(const Subject& subject, const Plan& plan, const Environment& environment) {
    // Every directive goes on the command line, so any script will do.
    Plan trial = plan;
    // One that is over the limit will be split.
    trial.indices.clear();
    Strings options = options_of(trial);
    options.emplace_back("--wrap=true");
    return ask_cluster(subject, {}, options, environment);
}

} // namespace

Checked check_script(const UserScript& script, const Plan& plan, Depth depth, const Environment& environment) {
    const Strings overrides = plan.site.scheduler == "local" ? Strings{} : options_of(plan);
    Subject subject(script.cleaned, plan.site, overrides, environment);
    Findings findings = check_text(script, subject);
    if (depth >= Depth::rehearsal) {
        weigh_on_this_machine(findings, subject, environment);
        append(findings, check_job_files(subject, environment));
        append(findings, rehearse(subject, starting_shell(subject, environment), environment));
    }
    const bool is_worth_asking =
        !subject.header.is_refused && std::ranges::count(findings, fault::request_rejected.id, &Finding::id) == 0;
    if (depth == Depth::cluster && is_worth_asking && has_scheduler(plan.site, environment)) {
        append(findings, ask_cluster(subject, script.cleaned->name, overrides, environment));
    }
    for (Finding& finding : findings) {
        finding.position = finding.position.file ? finding.position : subject.lines.at(0);
    }
    drop_silenced(findings, subject.lines);
    tidy(findings);
    return {std::move(subject.header), std::move(findings)};
}

Checked check_plan(const Plan& plan, const ScriptLinks& links, Depth depth, const Environment& environment) {
    Subject subject(std::make_shared<SourceFile>(SourceFile{"", "#!/bin/bash -l\n" + body_of(plan)}), plan.site, {},
                    {});
    Header& header = subject.header;
    header = {plan.site.scheduler, {{"job file"}}};
    header.job = plan.job;
    header.states_cpus =
        plan.raw_directives.empty() && plan.site.scheduler != "local" && plan.job.origins.contains("tasks");
    header.inherits_environment = !plan.site.clean_environment;
    header.may_have_gpus = plan.job.origins.contains("gpus") || plan.job.origins.contains("directives");
    Findings findings = check_syntax(subject);
    for (Finding& finding : findings) {
        finding.position = plan.job.origin("run");
        finding.edits.clear();
    }
    if (depth >= Depth::rehearsal) {
        append(findings, rehearse_plan(subject, plan, links, environment));
    }
    if (depth == Depth::cluster && has_scheduler(plan.site, environment)) {
        append(findings, try_generated_script(subject, plan, environment));
    }
    if (const auto file = plan.job.origin("").file) {
        drop_silenced(findings, Lines(file));
    }
    tidy(findings);
    return {std::move(header), std::move(findings)};
}

} // namespace jobkit
