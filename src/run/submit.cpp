#include "run/submit.hpp"

#include "check/check.hpp"
#include "check/cluster.hpp"
#include "host/gpu.hpp"
#include "job/log_name.hpp"
#include "pack/snapshot.hpp"
#include "records/state.hpp"
#include "run/build.hpp"
#include "sched/client.hpp"
#include "sched/limits.hpp"
#include "sys/files.hpp"

#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>

namespace jobkit {
namespace {

Status make_log_folders(const Plan& plan) {
    const Job& job = plan.job;
    const auto folder_of = [&](const char* id, std::int64_t point) {
        return Path(log_of(job.output, id, point)).parent_path();
    };
    if (folder_of("1", 0) != folder_of("2", 0)) {
        return fail(error(fault::output_dir_missing, "output: a folder named after the job id cannot exist in time")
                        .at(job.origin("output"))
                        .with_fix("put %j in the name of the file instead"));
    }
    Path made;
    for (const std::int64_t point : plan.points) {
        if (const Path folder = folder_of("1", point); folder != made) {
            TRY(make_folders(folder));
            made = folder;
        }
    }
    const Path folder = made.empty() ? working_folder() : made;
    if (!job.output.empty() && !is_present(job.output) && ::access(folder.c_str(), W_OK) != 0) {
        return fail(error(fault::output_dir_missing, fmt::format("the log cannot be written in {}", folder.string()))
                        .at(job.origin("output"))
                        .with_fix("submit from another directory, or give --output"));
    }
    return {};
}

Findings check_this_machine(const Plan& plan, const Environment& environment) {
    if (!scheduler_of(plan.site).is_local()) {
        return {};
    }
    Findings findings;
    const Bytes installed = ::sysconf(_SC_PHYS_PAGES) * ::sysconf(_SC_PAGESIZE);
    if (const auto memory = plan.memory_for(plan.cpus_per_node()); memory > installed) {
        findings.push_back(error(fault::site_limit, fmt::format("memory: {} is more than the {} of this machine",
                                                                memory_text(*memory), memory_text(installed)))
                               .at(plan.job.origin("memory")));
    }
    if (plan.job.gpus.count > 0) {
        const GpuFacts gpus = find_gpus(environment);
        const auto usable = std::ssize(visible_gpus(gpus, environment).devices);
        if (usable < plan.job.gpus.count) {
            const std::string has = gpus.driver ? fmt::format("{} that it can use", usable) : "no NVIDIA driver";
            findings.push_back(
                error(fault::gpu_missing,
                      fmt::format("gpus: the job asks for {}, but this machine has {}", plan.job.gpus.count, has))
                    .at(plan.job.origin("gpus"))
                    .with_fix("submit it to a cluster with GPUs"));
        }
    }
    return findings;
}

Result<Record> send_within_array_limit(const Submission& job, Dispatch ready, const Environment& environment,
                                       Observer& observer) {
    const Site& site = job.plan.site;
    const std::int64_t points = job.asked.points();
    const auto send = [&](std::optional<int> limit) -> Result<Record> {
        ready.parts =
            points > 1 ? TRY(plan_parts(job.asked, site, first_indices(points), limit)) : std::vector{job.plan};
        TRY(make_log_folders(ready.parts));
        return dispatch(ready, environment, observer);
    };
    // Slurm's default. Nearly every site takes an array of this size, so the scheduler is asked only if it refuses.
    constexpr std::int64_t usual_limit = 1001;
    const std::int64_t per_shape = job.asked.points_per_shape();
    if (points > usual_limit || (per_shape > 1 && per_shape < points) || stated_array_limit(job.plan.job, site)) {
        return send(array_limit(job.plan.job, site, environment));
    }
    Result<Record> record = send(std::nullopt);
    const bool is_refused = !record && record.error().findings.front().id == fault::request_rejected.id;
    const std::optional<int> limit =
        is_refused && per_shape > 1 ? array_limit(job.plan.job, site, environment) : std::nullopt;
    return limit && *limit < points ? send(limit) : record;
}

} // namespace

Status admit(const Findings& findings, bool force, Observer& observer) {
    if (has_error(findings) && !force) {
        return fail(findings);
    }
    observer.found_all(findings);
    return {};
}

Status admit(const Plan& plan, bool force, const Environment& environment, Observer& observer) {
    Findings findings = plan.findings;
    append(findings, check_this_machine(plan, environment));
    return admit(findings, force, observer);
}

Status make_log_folders(const std::vector<Plan>& parts) {
    for (const Plan& plan : parts) {
        TRY(make_log_folders(plan));
    }
    return {};
}

std::optional<int> array_limit(const Job& job, const Site& site, const Environment& environment) {
    const std::optional<int> stated = stated_array_limit(job, site);
    return stated ? stated : scheduler_of(site).array_limit(environment);
}

Result<Record> submit(const Submission& job, const SubmitWishes& wishes, const Environment& environment,
                      Observer& observer) {
    const Plan& plan = job.plan;
    Dispatch ready{{job.asked, TRY(prepare_programs(plan, environment, observer))}, {}, job.script};
    ScriptLinks& links = ready.request.links;
    // The real submission follows, so the scheduler is spared the trial.
    Checked checked = job.script ? check_script(job.script->as_submitted(), plan, Depth::rehearsal, environment)
                                 : check_plan(plan, links, Depth::rehearsal, environment);
    std::erase_if(checked.findings, [](const Finding& one) { return one.severity == Severity::note; });
    TRY(admit(checked.findings, wishes.is_forced, observer));
    if (job.script && !scheduler_of(plan.site).is_local()) {
        Plan independent = plan;
        independent.job.after.clear();
        ready.request.options = options_of(independent);
    }
    if (wishes.has_snapshot) {
        const Snapshot snapshot = TRY(take_snapshot(
            job.script ? job.script->cleaned->text : join(plan.job.argv, " ") + plan.job.shell_text, environment));
        links.snapshot = snapshot.directory;
        links.snapshot_return = snapshot.return_script;
    }
    Result<Record> record = send_within_array_limit(job, ready, environment, observer);
    if (record) {
        return record;
    }
    Findings& why = record.error().findings;
    if (wishes.has_snapshot && why.front().id != fault::not_submitted.id &&
        why.front().id != fault::outcome_unknown.id) {
        remove_tree(links.snapshot_return.parent_path());
    }
    if (why.back().id == fault::request_rejected.id) {
        why.back() = explain_refusal(why.back().evidence, checked.header.job, plan.site, environment);
    }
    return record;
}

Result<int> open_shell(const Plan& plan, const Environment& environment, Observer& observer) {
    const ScriptLinks links = TRY(prepare_programs(plan, environment, observer));
    const auto store = [&](const Path& folder) {
        return create_file(folder / "shell.sh", interactive_script(plan, links));
    };
    const Path path = TRY(make_job_folder(store, environment)) / "shell.sh";
    // Torque executes the file.
    ::chmod(path.c_str(), S_IRWXU);
    // Ctrl-C is meant for the child, and we must outlive it to tidy up.
    catch_interruptions();
    Result<int> status = scheduler_of(plan.site).interactive(plan, path).and_then([&](const Strings& argv) {
        return run_with(argv, environment, {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO});
    });
    remove_tree(path.parent_path());
    return status;
}

} // namespace jobkit
