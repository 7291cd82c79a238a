// What is kept of one `submit` or `retry`. docs/records.md has the files.
#pragma once

#include "base/faults.hpp"
#include "sched/script.hpp"
#include "sched/task.hpp"

namespace jobkit {

/// What a retry may raise.
struct Budget {
    std::optional<Seconds> time;
    std::optional<Bytes> memory;
    std::optional<Bytes> memory_per_cpu;

    static Budget of(const Job& job) { return {job.time, job.memory, job.memory_per_cpu}; }
    auto tied() const { return std::tie(time, memory, memory_per_cpu); }
    bool operator<(const Budget& other) const { return tied() < other.tied(); }
};

/// One job of the scheduler's. A sweep has several if it varies the shape, or is over the array limit.
struct Part {
    /// Empty until the scheduler has answered.
    std::string id;
    std::string cluster;
    /// From the record's folder.
    Path script;
    Indices points;
    /// For each point its index in the array. Empty for a plain job.
    Indices indices;
    Budget budget;
    Allocation allocation;
    /// Whether all its processes are the script's children, which those that srun starts are not.
    bool runs_in_script = false;
    /// Whether it is certain that the scheduler never took it.
    bool is_withheld = false;
};

struct Record {
    /// Empty for a job that jobkit did not submit.
    Path folder;
    std::string site;
    /// Empty if the site is a shipped one.
    Path site_file;
    std::string scheduler;
    std::string name;
    /// Just before the first part went to the scheduler.
    Moment submitted = 0;
    std::string host;
    Path directory;
    /// Whether jobkit wrote the script, which then leaves exit records and stops at its first failure.
    bool is_generated = false;
    bool is_sweep = false;
    /// With %j for the part's id and %a for the point. Empty if only the scheduler names the log.
    std::string output;
    /// Those that the scheduler writes, in Slurm's notation.
    Strings scheduler_logs;
    /// The folder of the job that this one retries.
    Path previous;
    /// The script that brings the results of a snapshot back. It lies in the snapshot's folder.
    Path snapshot_return;
    std::vector<Part> parts;

    /// The id that stands for the whole job.
    const std::string& id() const { return parts.front().id; }
    JobHandle handle(const Part& part) const;
    std::vector<JobHandle> handles() const;
    Path exit_record(std::int64_t point) const;
};

Status write_record(const Record& record);
/// Of any format that a release has written.
Result<Record> read_record(const Path& folder);
bool has_record(const Path& folder);

/// All that it takes to submit the job again.
struct Request {
    Job job;
    ScriptLinks links;
    /// For a user's script: where it is kept, from the record's folder, and the words that went before it.
    Path script;
    Strings options;
};

Status write_request(const Path& folder, const Request& request);
/// A record of format 1 has none, and counts as that of a user's script.
Result<Request> read_request(const Record& record);

/// Marks the job as retried. Of two who try at once, only one succeeds.
Status claim_retry(const Record& record, const Path& retry_folder);
/// Empty if it has not been retried.
Path retry_folder_of(const Record& record);

} // namespace jobkit
