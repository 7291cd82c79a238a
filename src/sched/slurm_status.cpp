#include "sched/slurm_status.hpp"

#include "sched/client.hpp"
#include "sched/slurm_fields.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>

namespace jobkit {
namespace {

/// No name or path has it.
constexpr char separator = '\x1F';

struct Column {
    std::string_view name;
    /// Empty where that client is not asked for it.
    std::string_view in_squeue;
    std::string_view in_sacct;
};

constexpr Column columns[] = {
    {"JobId", "jobid", "JobIDRaw"},
    {"ArrayJobId", "arrayjobid", ""},
    {"ArrayTaskId", "arraytaskid", ""},
    {"Label", "", "JobID"},
    {"JobState", "state", "State"},
    {"Reason", "reason", ""},
    {"ExitCode", "exit_code", "ExitCode"},
    {"SubmitTime", "submittime", "Submit"},
    {"StartTime", "starttime", "Start"},
    {"EndTime", "endtime", "End"},
    {"TimeLimit", "timelimit", "Timelimit"},
    {"NodeList", "nodelist", "NodeList"},
    {"BatchHost", "batchhost", ""},
    {"NumNodes", "numnodes", "NNodes"},
    {"NumCPUs", "numcpus", "AllocCPUS"},
    {"NumTasks", "", "NTasks"},
    {"AllocTRES", "tres-alloc", "AllocTRES"},
    {"TotalCPU", "", "TotalCPU"},
    {"MaxRSS", "", "MaxRSS"},
    {"AveRSS", "", "AveRSS"},
    {"UserId", "username", "User"},
    {"Command", "command", ""},
    {"WorkDir", "workdir", "WorkDir"},
    {"JobName", "name", "JobName"},
};

struct Format {
    std::vector<std::string_view> names;
    Strings asked;
};

Format format_for(std::string_view Column::*client, std::string_view suffix) {
    Format format;
    for (const Column& column : columns) {
        if (!(column.*client).empty()) {
            format.names.push_back(column.name);
            format.asked.push_back(fmt::format("{}{}", column.*client, suffix));
        }
    }
    return format;
}

} // namespace

Result<Finished> ask_slurm(Strings argv, const std::string& cluster, Environment environment) {
    for (const std::string& name : environment.names()) {
        if (is_one_of(cut(name, "_").before, "SQUEUE SACCT SCANCEL SCONTROL")) {
            environment.unset(name);
        }
    }
    environment.set("SLURM_TIME_FORMAT", "%s");
    // Or a long list of waiting tasks ends in "...".
    environment.set("SLURM_BITSTR_LEN", "0");
    if (!cluster.empty()) {
        argv.insert(argv.begin() + 1, "--clusters=" + cluster);
    }
    return ask(argv, environment);
}

Result<Listing> ask_scontrol(const JobHandle& job, const Environment& environment) {
    const Finished shown = TRY(ask_slurm({"scontrol", "show", "job", job.id}, job.cluster, environment));
    Listing listing;
    for (const SlurmFields& fields : read_scontrol(shown.out)) {
        // The first part of a heterogeneous job runs the script.
        if (!fields["JobState"].empty() && fields.count("HetJobOffset") == 0) {
            listing.push_back(listed_job(fields));
        }
    }
    if ((shown.ok() && !listing.empty()) || contains(shown.err, "Invalid job id")) {
        return listing;
    }
    return no_answer("scontrol", shown);
}

Result<Listing> ask_squeue(const std::string& cluster, const Environment& environment) {
    const Format format = format_for(&Column::in_squeue, fmt::format(":{}", separator));
    const Finished shown = TRY(ask_slurm({"squeue", "--noheader", "--all", "--states=all", "--sort=i",
                                          fmt::format("--user={}", ::getuid()), "--Format=" + join(format.asked, ",")},
                                         cluster, environment));
    const std::vector<SlurmFields> rows = read_columns(shown.out, separator, format.names);
    // An answer that cannot be read must not pass for an empty queue.
    if (!shown.ok() || (rows.empty() && contains(trim(shown.out), " ") && !shown.out.starts_with("CLUSTER:"))) {
        return no_answer("squeue", shown);
    }
    Listing listing(rows.size());
    std::ranges::transform(rows, listing.begin(), listed_job);
    return listing;
}

Listing ask_sacct(const std::vector<JobHandle>& jobs, Moment since, bool with_usage, const Environment& environment) {
    constexpr std::size_t most_ids = 1000;
    const Format format = format_for(&Column::in_sacct, "");
    Strings ids(jobs.size());
    std::ranges::transform(jobs, ids.begin(), &JobHandle::id);
    Strings argv{"sacct",
                 "--noheader",
                 "--parsable2",
                 "--duplicates",
                 fmt::format("--delimiter={}", separator),
                 "--format=" + join(format.asked, ","),
                 ids.size() <= most_ids ? "--jobs=" + join(ids, ",")
                                        : "--starttime=" + local_text(since - 3600, "%Y-%m-%dT%H:%M:%S")};
    append(argv, with_usage ? Strings{} : Strings{"--allocations"});
    const std::string answer = ask_slurm(argv, jobs.front().cluster, environment).value_or(Finished{}).out;

    Listing listing;
    std::vector<SlurmFields> rows = read_columns(answer, separator, format.names);
    const auto is_job = [](const SlurmFields& row) { return !contains(row["Label"], "."); };
    for (auto row = std::ranges::find_if(rows, is_job); row != rows.end();) {
        const auto next = std::find_if(row + 1, rows.end(), is_job);
        // 14_2, or 14_[3-9]
        const Cut label = cut((*row)["Label"], "_");
        row->entries.emplace_back("ArrayJobId", label.found ? label.before : "");
        row->entries.emplace_back("ArrayTaskId", label.after);
        Listed& entry = listing.emplace_back(listed_job(*row));
        entry.state.usage = with_usage ? usage_of(*row, {row + 1, next}) : Usage{};
        row = next;
    }
    return listing;
}

} // namespace jobkit
