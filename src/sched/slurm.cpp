#include "job/log_name.hpp"
#include "sched/client.hpp"
#include "sched/slurm_status.hpp"
#include "shell/quote.hpp"
#include "sys/files.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>

namespace jobkit {
namespace {

struct Option {
    std::string_view name;
    /// Empty leaves the option out.
    std::string (*value)(const Plan&);
    /// Variables of the submitting shell that would beat the directive.
    std::string_view beaten_by = {};
};

template <typename T, typename Show>
std::string if_set(const std::optional<T>& value, Show show) {
    return value ? show(*value) : "";
}

std::string count_text(const std::optional<int>& count) {
    return count ? std::to_string(*count) : "";
}

/// Without it Slurm may put three of four ranks on one node, and they would share its GPUs and memory.
std::string even_tasks_per_node(const Plan& plan) {
    const Job& job = plan.job;
    const bool matters = job.nodes && job.tasks && (job.nodes > 1 || job.gpus.count > 1);
    return matters && *job.tasks % *job.nodes == 0 ? std::to_string(plan.tasks_per_node()) : "";
}

/// Where the indices are not the points, Slurm cannot name the log. It then writes one that starts like this.
std::string interim_log_stem(const Plan& plan) {
    const Path folder = Path(log_of(plan.job.output, "0", plan.points.front())).parent_path();
    return plan.is_array() && plan.indices != plan.points ? (folder / ".jobkit-").string() : "";
}

std::string log_pattern(const Plan& plan) {
    if (const std::string stem = interim_log_stem(plan); !stem.empty()) {
        return replace_all(stem, "%", "%%") + "%A_%a.out";
    }
    const bool is_lone_point = plan.job.is_sweep() && !plan.is_array();
    std::string pattern;
    for (const LogNamePart& part : parse_log_name(plan.job.output)) {
        // In an array %j is each task's own number.
        pattern += part.field == '\0'                     ? replace_all(part.text, "%", "%%")
                   : part.field == 'j' && plan.is_array() ? "%A"
                   : part.field == 'a' && is_lone_point   ? std::to_string(plan.points.front())
                                                          : part.text;
    }
    return pattern;
}

constexpr std::string_view memory_variables = "SBATCH_MEM_PER_NODE SBATCH_MEM_PER_CPU SBATCH_MEM_PER_GPU";

constexpr Option sbatch_options[] = {
    {"job-name", [](const Plan& plan) { return plan.job.name; }, "SBATCH_JOB_NAME"},
    {"account", [](const Plan& plan) { return plan.job.account; }, "SBATCH_ACCOUNT"},
    {"partition", [](const Plan& plan) { return plan.job.queue; }, "SBATCH_PARTITION"},
    {"qos", [](const Plan& plan) { return plan.job.qos; }, "SBATCH_QOS"},
    {"constraint", [](const Plan& plan) { return plan.job.constraint; }, "SBATCH_CONSTRAINT"},
    {"time", [](const Plan& plan) { return if_set(plan.job.time, clock_text); }, "SBATCH_TIMELIMIT"},
    {"nodes", [](const Plan& plan) { return count_text(plan.job.nodes); }},
    {"ntasks", [](const Plan& plan) { return count_text(plan.job.tasks); }},
    {"ntasks-per-node", even_tasks_per_node},
    {"cpus-per-task", [](const Plan& plan) { return count_text(plan.job.cpus); }},
    {"mem", [](const Plan& plan) { return if_set(plan.job.memory, memory_text); }, memory_variables},
    {"mem-per-cpu", [](const Plan& plan) { return if_set(plan.job.memory_per_cpu, memory_text); }, memory_variables},
    {"array", [](const Plan& plan) { return plan.array_text(); }, "SBATCH_ARRAY_INX"},
    {"output", log_pattern, "SBATCH_OUTPUT"},
    {"mail-user", [](const Plan& plan) { return plan.job.mail; }},
    {"mail-type", [](const Plan& plan) { return std::string(plan.job.mail.empty() ? "" : "END,FAIL"); }},
    {"dependency", dependencies_of},
    // Or a job whose predecessor failed would wait for ever.
    {"kill-on-invalid-dep", [](const Plan& plan) { return std::string(plan.job.after.empty() ? "" : "yes"); }},
};

Environment without_overrides(Environment environment, const Plan& plan) {
    Strings variables{"SBATCH_WAIT"};
    for (const Option& option : sbatch_options) {
        append(variables, fields(option.value(plan).empty() ? "" : option.beaten_by, " "));
    }
    if (!plan.gpu_request.empty()) {
        append(variables, fields("SBATCH_GRES SBATCH_GPUS SBATCH_GPUS_PER_NODE SBATCH_GPUS_PER_TASK", " "));
    }
    for (const std::string& variable : variables) {
        environment.unset(variable);
    }
    return environment;
}

class Slurm final : public Scheduler {
  public:
    bool can_spread(const Job& /*job*/) const override { return true; }

    Result<std::vector<Directive>> directives(const Plan& plan) const override {
        std::vector<Directive> directives;
        for (const Option& option : sbatch_options) {
            if (const std::string value = option.value(plan); !value.empty()) {
                directives.push_back({fmt::format("--{}={}", option.name, value)});
            }
        }
        if (plan.job.gpus.count > 0) {
            directives.push_back(fields(plan.gpu_request, " "));
        }
        // sbatch reads such lines anywhere in a script, even in a here-document.
        if (const std::string& text = plan.job.shell_text; contains(text, "#PBS") || contains(text, "#BSUB")) {
            directives.push_back({"--ignore-pbs"});
        }
        append(directives, plan.raw_directives);
        return directives;
    }

    Dialect dialect(const Plan& plan) const override {
        // Read from Slurm, so that the script stays right when someone edits its header.
        const std::string cpus = fmt::format(R"("${{SLURM_CPUS_PER_TASK:-{}}}")", plan.cpus());
        const std::string stem = interim_log_stem(plan);
        return {.directive_prefix = "#SBATCH",
                .point_variable = "SLURM_ARRAY_TASK_ID",
                .job_id = plan.is_array() ? R"("$SLURM_ARRAY_JOB_ID")" : R"("$SLURM_JOB_ID")",
                .misnamed_log = stem.empty() ? "" : quote(stem) + R"("${SLURM_ARRAY_JOB_ID}_$SLURM_ARRAY_TASK_ID".out)",
                .cpus = cpus,
                .list_hosts = "srun hostname",
                .shell_text_setup = "export SLURM_EXPORT_ENV=ALL SRUN_CPUS_PER_TASK=" + cpus};
    }

    Result<Submitted> submit(const Plan& plan, const Path& script, const Environment& environment) const override {
        Strings sbatch{"sbatch", "--parsable"};
        // Slurm puts the working directory before a relative log name, and then reads % and \ in all of it.
        const std::string folder = working_folder();
        const bool log_is_in_folder = !plan.job.output.empty() && !plan.job.output.starts_with('/');
        if (log_is_in_folder && contains(folder, "\\")) {
            return fail(not_expressible(plan, "output", "Slurm cannot write below a directory with a backslash")
                            .with_fix("rename the directory, or give --output a full path elsewhere"));
        }
        if (log_is_in_folder && contains(folder, "%")) {
            sbatch.push_back(fmt::format("--output={}/{}", replace_all(folder, "%", "%%"), log_pattern(plan)));
        }
        return submit_with(sbatch, plan, script, without_overrides(environment, plan));
    }

    Result<Strings> interactive(const Plan& plan, const Path& script) const override {
        Strings argv = TRY(command_with_directives({"salloc"}, plan));
        // An interactive step holds no CPUs, so an srun typed inside it gets the whole allocation.
        append(argv, Strings{"srun", "--interactive", "--preserve-env", "--mpi=none"});
        if (::isatty(STDIN_FILENO) != 0) {
            argv.emplace_back("--pty");
        }
        append(argv, Strings{"/bin/bash", script});
        return argv;
    }

    Result<Listing> query(const std::vector<JobHandle>& jobs, Scope scope,
                          const Environment& environment) const override {
        return scope == Scope::these && jobs.size() == 1 && !jobs.front().id.empty()
                   ? ask_scontrol(jobs.front(), environment)
                   : ask_squeue(jobs.empty() ? "" : jobs.front().cluster, environment);
    }

    Listing history(const std::vector<JobHandle>& jobs, Moment since, Scope scope,
                    const Environment& environment) const override {
        return ask_sacct(jobs, since, scope == Scope::these, environment);
    }

    Result<std::string> script_of(const Listed& job, const Environment& environment) const override {
        const Finished written = TRY(ask_slurm({"scontrol", "write", "batch_script", job.id, "-"}, "", environment));
        return written.out.starts_with("#!") ? written.out : Scheduler::script_of(job, environment);
    }

    Status cancel(const std::vector<JobHandle>& jobs, const Environment& environment) const override {
        Strings argv{"scancel"};
        std::ranges::transform(jobs, std::back_inserter(argv), &JobHandle::id);
        const Finished finished = TRY(ask_slurm(argv, jobs.front().cluster, environment));
        // scancel can exit with 0 after it has failed.
        const bool is_late = contains(finished.err, "already completing") || contains(finished.err, "Invalid job id");
        return is_late || (finished.ok() && !contains(finished.err, "error")) ? Status{}
                                                                              : not_done("scancel", finished);
    }

    std::optional<int> array_limit(const Environment& environment) const override {
        const std::string settings = ask({"scontrol", "show", "config"}, environment).value_or(Finished{}).out;
        const auto size = limit_after("MaxArraySize", settings);
        const auto tasks = limit_after("max_array_tasks", settings);
        return size && tasks ? std::min(size, tasks) : size;
    }

    bool takes_any_indices() const override { return true; }
};

} // namespace

const Scheduler& slurm_scheduler() {
    static const Slurm slurm;
    return slurm;
}

} // namespace jobkit
