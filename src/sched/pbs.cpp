#include "sched/pbs.hpp"

#include "sched/client.hpp"
#include "sys/files.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

namespace jobkit {
namespace {

constexpr int qstat_unknown_job = 153;
constexpr int qstat_finished_job = 35;
constexpr std::size_t longest_name = 230;

Findings inexpressible_text(const Plan& plan) {
    const Job& job = plan.job;
    const std::tuple<const char*, const std::string&, std::string_view> values[] = {{"name", job.name, "._+-"},
                                                                                    {"account", job.account, "._+-@:/"},
                                                                                    {"queue", job.queue, "._-@"},
                                                                                    {"qos", job.qos, "._-"}};
    Findings problems;
    for (const auto& [key, value, others] : values) {
        if (!value.empty() && (!is_word(value, others) || value.starts_with('-') || value.size() > longest_name)) {
            problems.push_back(not_expressible(plan, key, fmt::format("qsub takes only letters, digits and {}", others))
                                   .with_fix(fmt::format("write it like \"{}\"", plain_name(value))));
        }
    }
    return problems;
}

/// One -l option holds the whole shape, so a flag cannot change a part of it.
Findings inexpressible_overrides(const Plan& plan) {
    Findings problems;
    for (const std::string key : {"nodes", "tasks", "cpus", "gpus", "memory", "memory-per-cpu", "constraint"}) {
        if (plan.job.origins.contains(key)) {
            problems.push_back(not_expressible(plan, key, "it would replace the script's whole node request")
                                   .with_fix("edit the script's #PBS -l line"));
        }
    }
    if (contains(plan.job.output, "%")) {
        problems.push_back(not_expressible(plan, "output", "qsub does not fill in %").with_fix("give a plain name"));
    }
    return problems;
}

/// qstat itself cannot both pick one user's jobs and show them in full.
Result<std::set<std::string>> my_jobs(const Environment& environment) {
    const std::string user = user_name(environment);
    std::set<std::string> ids;
    if (user.empty() || !environment.which("qselect")) {
        return ids;
    }
    const Finished selected = TRY(ask({"qselect", "-u", user}, environment));
    if (!selected.ok()) {
        return no_answer("qselect", selected);
    }
    for (const std::string& id : fields(selected.out, "\n")) {
        ids.insert(whole_job(id));
    }
    return ids;
}

Strings qstat_command(const std::set<std::string>& ids, bool with_history) {
    const bool has_array = std::ranges::any_of(ids, [](const std::string& id) { return contains(id, "["); });
    Strings argv = fields(fmt::format("qstat {} {} -f", with_history ? "-x" : "", has_array ? "-t" : ""), " ");
    append(argv, ids);
    return argv;
}

} // namespace

Dialect Pbs::common_dialect(const Plan& plan) {
    return {.directive_prefix = "#PBS",
            .job_number = R"("${PBS_JOBID%%[!0-9]*}")",
            .job_id = R"("$PBS_JOBID")",
            .enter_directory = R"(cd "$PBS_O_WORKDIR")",
            .cpus = std::to_string(plan.cpus()),
            .hostfile = R"("$PBS_NODEFILE")"};
}

Result<std::vector<Directive>> Pbs::directives(const Plan& plan) const {
    const Job& job = plan.job;
    const bool is_override = plan.purpose == Purpose::overrides;
    TRY(fail_if_any(inexpressible_text(plan)));
    TRY(fail_if_any(is_override ? inexpressible_overrides(plan) : Findings{}));

    std::vector<Directive> common;
    const auto add = [&](const char* option, const std::string& value) {
        if (!value.empty()) {
            common.push_back({option, value});
        }
    };
    add("-N", job.name);
    add("-A", job.account);
    add("-q", job.queue);
    add("-l", job.time ? "walltime=" + clock_text(*job.time) : "");
    if (is_override) {
        add("-o", job.output);
    } else {
        append(common, TRY(shape(plan)));
    }
    add("-j", plan.purpose == Purpose::batch ? "oe" : "");
    add("-M", job.mail);
    add("-m", job.mail.empty() ? "" : "ae");
    return complete(plan, std::move(common));
}

Result<Submitted> Pbs::submit(const Plan& plan, const Path& script, const Environment& environment) const {
    Environment with_true_directory = environment;
    // qsub believes PWD, which a program that changed directory leaves stale.
    if (resolved(environment.get("PWD")) != working_folder() || !environment.get("PWD").starts_with('/')) {
        with_true_directory.set("PWD", working_folder());
    }
    return submit_with({"qsub"}, plan, script, with_true_directory);
}

Result<Listing> Pbs::query(const std::vector<JobHandle>& jobs, Scope scope, const Environment& environment) const {
    const bool lists_mine = scope == Scope::all_of_mine || std::ranges::count(jobs, "", &JobHandle::id) > 0;
    std::set<std::string> ids = lists_mine ? TRY(my_jobs(environment)) : std::set<std::string>{};
    const std::size_t listed = ids.size();
    for (const JobHandle& job : jobs) {
        ids.insert(job.id);
    }
    ids.erase("");
    if (ids.empty()) {
        return Listing{};
    }
    // -x is an error on a server that keeps no history, so it is tried first only where a job is known to have ended.
    const bool has_ended = hides_ended_jobs() && listed > 0 && ids.size() > listed;
    Finished shown = TRY(ask(qstat_command(ids, has_ended), environment));
    if (has_ended ? contains(shown.err, "not configured") : hides_ended_jobs() && contains(shown.err, "use -x")) {
        shown = TRY(ask(qstat_command(ids, !has_ended), environment));
    }
    // Of several ids, the last decides the status.
    if (!shown.ok() && shown.status != qstat_unknown_job && shown.status != qstat_finished_job) {
        return no_answer("qstat", shown);
    }
    Listing listing = read_qstat(shown.out, endings(), environment.get("HOME"));
    std::set<std::string_view> numbers;
    std::ranges::transform(ids, std::inserter(numbers, numbers.end()), job_number);
    // Torque lists other jobs beside an array.
    std::erase_if(listing, [&](const Listed& job) { return !numbers.contains(job_number(job.id)); });
    return listing;
}

Status Pbs::cancel(const std::vector<JobHandle>& jobs, const Environment& environment) const {
    Strings argv{"qdel"};
    std::ranges::transform(jobs, std::back_inserter(argv), &JobHandle::id);
    const Finished finished = TRY(ask(argv, environment));
    const bool is_late = finished.status == qstat_unknown_job || finished.status == qstat_finished_job ||
                         contains(finished.err, "invalid for state");
    return finished.ok() || is_late ? Status{} : not_done("qdel", finished);
}

std::optional<int> Pbs::array_limit(const Environment& environment) const {
    // OpenPBS has max_array_size, and Torque max_job_array_size.
    return limit_after("_array_size", ask({"qstat", "-B", "-f"}, environment).value_or(Finished{}).out);
}

} // namespace jobkit
