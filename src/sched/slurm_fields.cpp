#include "sched/slurm_fields.hpp"

#include "base/faults.hpp"
#include "header/slurm_options.hpp"
#include "job/log_name.hpp"
#include "sched/pending.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace jobkit {
namespace {

struct Ending {
    std::string_view state;
    std::string_view words;
    /// Slurm reports several of these as 0:0.
    int exit_status;
    Fault cause = {};
};

constexpr Ending endings[] = {
    {"COMPLETED", "", 0},
    {"FAILED", "", 1},
    {"SPECIAL_EXIT", "", 1},
    {"TIMEOUT", "it reached its time limit", exit_timed_out, fault::time_limit},
    {"DEADLINE", "it missed its deadline", exit_timed_out, fault::cancelled},
    {"OUT_OF_MEMORY", "it ran out of memory", exit_killed, fault::host_oom},
    {"CANCELLED", "it was cancelled", exit_terminated, fault::cancelled},
    {"PREEMPTED", "it was preempted", exit_terminated, fault::preempted},
    {"NODE_FAIL", "its node failed", 1, fault::node_failure},
    {"BOOT_FAIL", "its node did not boot", 1, fault::node_failure},
    {"REVOKED", "it moved to another cluster", 1},
};

constexpr Ending not_launched{"", "Slurm could not start it, as when its log cannot be written", 1,
                              fault::output_dir_missing};
constexpr Ending not_released{"", "a job before it failed", exit_terminated, fault::dependency_failed};

void read_ending(const SlurmFields& job, const Ending& usual, TaskState& task) {
    constexpr std::int64_t io_setup_failed = 53;
    // STATUS:SIGNAL, but squeue before 23.02 prints what wait() returned.
    const Cut codes = cut(job["ExitCode"], ":");
    const std::int64_t first = to_integer(codes.before).value_or(0);
    const std::int64_t code = codes.found ? first : first >> 8;
    const std::int64_t signal = (codes.found ? to_integer(codes.after).value_or(0) : first) % 128;
    const Ending& ending =
        usual.state == "FAILED" && signal == io_setup_failed ? not_launched
        : usual.state == "CANCELLED" && job["Reason"].starts_with("Depend") && job["Reason"] != "Dependency"
            ? not_released
            : usual;
    const auto own_status = static_cast<int>(code != 0 ? code : signal != 0 ? 128 + signal : 0);
    task.phase = Phase::finished;
    task.detail = ending.words;
    task.cause = ending.cause.id;
    task.exit_status = ending.words.empty() && own_status != 0 ? own_status : ending.exit_status;
    task.ended = parse_moment(job["EndTime"]);
    if (const Cut canceller = cut(job["JobState"], " by "); canceller.found && &ending == &usual) {
        task.detail += fmt::format(" by user {}", canceller.after);
    }
}

/// 1.50G or 218220K
Bytes size_of(std::string_view text) {
    const std::size_t unit = text.empty() ? std::string::npos : std::string_view("KMGT").find(text.back());
    const double size = std::strtod(std::string(text).c_str(), nullptr) *
                        (unit == std::string::npos ? 1 : std::pow(1024.0, static_cast<double>(unit + 1)));
    return size > 0 && size < 0x1p60 ? static_cast<Bytes>(size) : 0;
}

/// [DAYS-][HOURS:]MINUTES:SECONDS[.FRACTION]
double seconds_of(std::string_view text) {
    const Cut days = cut(text, "-");
    double seconds = 0;
    for (const std::string& part : fields(days.found ? days.after : text, ":")) {
        seconds = seconds * 60 + std::strtod(part.c_str(), nullptr);
    }
    return seconds + (days.found ? 86400.0 * static_cast<double>(to_integer(days.before).value_or(0)) : 0);
}

Allocation allocation_of(const SlurmFields& job) {
    const auto least = [&](std::string_view name) { return to_integer(job_number(job[name])).value_or(0); };
    const std::int64_t nodes = std::max<std::int64_t>(least("NumNodes"), 1);
    const std::string_view resources = job[job["AllocTRES"].empty() ? "TRES" : "AllocTRES"];
    return {slurm_time(job["TimeLimit"]).value_or(Seconds(0)),
            size_of(cut(cut(resources, ",mem=").after, ",").before) / nodes, least("NumCPUs"), nodes};
}

/// scontrol fills in only some of the fields of a log's name, and which depends on its version.
std::string log_path(const SlurmFields& fields, std::string_view key, const Listed& job) {
    return expand_log_name(fields[key], slurm_log_fields(job.id, job.state.own_id, fields["ArrayTaskId"], job.name,
                                                         job.owner, job.state.host));
}

/// Not the logs, whose names scontrol has filled in for this job.
Strings options_of(const SlurmFields& job) {
    constexpr std::pair<std::string_view, std::string_view> names[] = {
        {"JobName", "job-name"}, {"Partition", "partition"},     {"Account", "account"},
        {"QOS", "qos"},          {"Features", "constraint"},     {"TimeLimit", "time"},
        {"NumNodes", "nodes"},   {"CPUs/Task", "cpus-per-task"}, {"NumTasks", "ntasks"}};
    Strings options;
    for (const auto& [field, option] : names) {
        append(options, job[field].empty() ? Strings{} : Strings{fmt::format("--{}={}", option, job[field])});
    }
    for (const auto& [field, option] : {std::pair("MinMemoryNode", "mem"), {"MinMemoryCPU", "mem-per-cpu"}}) {
        append(options, job[field].empty() ? Strings{}
                                           : Strings{fmt::format("--{}={}", option, memory_text(size_of(job[field])))});
    }
    for (const auto& [field, option] :
         {std::pair("TresPerNode", "--gres=gpu:"), {"TresPerJob", "--gpus="}, {"TresPerTask", "--gpus-per-task="}}) {
        if (const Cut gpus = cut(job[field], "gpu"); gpus.found) {
            const std::string count = join(fields(cut(gpus.after, ",").before, ":="), ":");
            options.push_back(option + (count.empty() ? "1" : count));
        }
    }
    return options;
}

} // namespace

std::string_view SlurmFields::operator[](std::string_view name) const {
    const auto found = std::ranges::find(entries, name, [](const auto& entry) { return entry.first; });
    const std::string_view value = found == entries.end() ? "" : found->second;
    return value == "(null)" || value == "N/A" || value == "n/a" ? "" : value;
}

std::vector<SlurmFields> read_scontrol(std::string_view output) {
    std::vector<SlurmFields> jobs;
    for (std::string_view line : split(output, '\n')) {
        if (line.starts_with("JobId=")) {
            jobs.emplace_back();
        }
        for (line = trim(line); !line.empty() && !jobs.empty();) {
            const Cut field = cut(line, "=");
            // Free text runs to the end of its line, and must not be taken for further fields.
            const bool is_free_text = is_one_of(
                field.before, "JobName Command Comment AdminComment SystemComment WorkDir StdIn StdOut StdErr");
            const Cut value = is_free_text ? Cut{field.after, {}, false} : cut(field.after, " ");
            jobs.back().entries.emplace_back(field.before, value.before);
            line = trim(value.after);
        }
    }
    return jobs;
}

std::vector<SlurmFields> read_columns(std::string_view output, char separator,
                                      const std::vector<std::string_view>& names) {
    std::vector<SlurmFields> rows;
    for (const std::string_view line : split(output, '\n')) {
        const std::vector<std::string_view> values = split(line, separator);
        // A name with a line break cuts its row short. The columns that matter most come before it.
        if (values.size() > names.size() / 2) {
            SlurmFields& row = rows.emplace_back();
            row.entries.reserve(names.size());
            for (std::size_t column = 0; column < std::min(names.size(), values.size()); ++column) {
                row.entries.emplace_back(names[column], values[column]);
            }
        }
    }
    return rows;
}

Listed listed_job(const SlurmFields& job) {
    Listed entry{std::string(job[job["ArrayJobId"].empty() ? "JobId" : "ArrayJobId"]),
                 parse_ranges(job["ArrayTaskId"]),
                 std::string(job["JobName"]),
                 std::string(cut(job["UserId"], "(").before),
                 std::string(job["Command"]),
                 std::string(job["WorkDir"]),
                 parse_moment(job["SubmitTime"])};
    TaskState& task = entry.state;
    task.own_id = job["JobId"];
    task.host = job["BatchHost"];
    task.started = parse_moment(job["StartTime"]);
    task.allocation = allocation_of(job);
    // As in "CANCELLED by 2001".
    const std::string_view state = cut(job["JobState"], " ").before;
    entry.may_go_on = is_one_of(state, "REQUEUED NODE_FAIL PREEMPTED RESIZING");
    if (const auto* ending = std::ranges::find(endings, state, &Ending::state); ending != std::end(endings)) {
        read_ending(job, *ending, task);
        // A job that is cancelled while it waits gets a start time all the same.
        task.started = job["NodeList"].empty() || job["NodeList"] == "None assigned" ? 0 : task.started;
    } else if (state == "PENDING" || state.starts_with("REQUEUE") || state == "RESV_DEL_HOLD") {
        explain_waiting(job["Reason"], task);
    } else {
        task.phase = Phase::running;
        task.detail = job["NodeList"];
    }
    if (!job["StdOut"].empty()) {
        task.output = log_path(job, "StdOut", entry);
        task.errors = job["StdErr"] == job["StdOut"] ? "" : log_path(job, "StdErr", entry);
        entry.options = options_of(job);
    }
    return entry;
}

Usage usage_of(const SlurmFields& job, const std::vector<SlurmFields>& steps) {
    // Without a plugin that gathers them, all figures are zero.
    const double cpu = seconds_of(job["TotalCPU"]);
    Usage usage{cpu > 0 ? std::optional(cpu) : std::nullopt};
    std::vector<std::pair<Moment, Bytes>> changes;
    for (const SlurmFields& step : steps) {
        // MaxRSS is that of the largest task alone.
        const std::int64_t tasks = std::max<std::int64_t>(step.count("NumTasks"), 1);
        const Bytes together = size_of(step["AveRSS"]) * tasks;
        const std::int64_t on_a_node = divide_up(tasks, std::max<std::int64_t>(step.count("NumNodes"), 1));
        usage.memory = std::max(usage.memory, std::min(together, size_of(step["MaxRSS"]) * on_a_node));
        changes.emplace_back(parse_moment(step["StartTime"]), together);
        changes.emplace_back(parse_moment(step["EndTime"]), -together);
    }
    // Steps that run side by side add up.
    std::ranges::sort(changes);
    Bytes held = 0;
    for (const auto& [moment, change] : changes) {
        held += change;
        usage.memory = std::max(usage.memory, held / allocation_of(job).nodes);
    }
    return usage;
}

} // namespace jobkit
