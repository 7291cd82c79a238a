// What a scheduler tells of a job.
#pragma once

#include "base/ranges.hpp"
#include "base/units.hpp"
#include "sys/environment.hpp"
#include "sys/moment.hpp"

namespace jobkit {

struct JobHandle {
    /// As the scheduler's own commands take it.
    std::string id;
    /// Set if Slurm sent the job to another cluster.
    std::string cluster;
    /// Where jobkit keeps the job's script. Empty for jobs known only by id.
    Path folder;
};

/// 12 for 12[].server
inline std::string_view job_number(std::string_view id) {
    return id.substr(0, id.find_first_not_of(decimal_digits));
}

/// On PBS. The id of a Slurm array looks like any other.
inline bool is_array_id(std::string_view id) {
    return contains(id, "[]");
}

/// 12[].server for 12[3].server
inline std::string whole_job(std::string_view id) {
    const Cut opened = cut(id, "[");
    return std::string(opened.before) + (opened.found ? "[]" + std::string(cut(opened.after, "]").after) : "");
}

/// 12_3 on Slurm, and 12[3].server on PBS.
inline std::string task_id(const std::string& array, std::int64_t index) {
    const std::string number = std::to_string(index);
    return is_array_id(array) ? replace_all(array, "[]", "[" + number + "]") : array + "_" + number;
}

enum class Phase { queued, running, finished };

inline constexpr int exit_timed_out = 124;
inline constexpr int exit_killed = 137;
inline constexpr int exit_terminated = 143;

/// What a task asked for or was given. 0 is unknown.
struct Allocation {
    Seconds time{};
    /// Per node.
    Bytes memory = 0;
    /// On all nodes together.
    std::int64_t cpus = 0;
    std::int64_t nodes = 0;
};

struct Usage {
    /// Of all its processes together.
    std::optional<double> cpu_seconds;
    /// At most this on any one node. 0 if it was not measured.
    Bytes memory = 0;
};

/// How a job, or one task of an array, is getting on.
struct TaskState {
    Phase phase = Phase::queued;
    /// Why it waits, where it runs or how it ended.
    std::string detail;
    /// The id of the fault that the scheduler itself names, if it does.
    std::string cause;
    /// As a shell would report it. Never 0 unless the job succeeded.
    std::optional<int> exit_status;
    /// While it is queued, the expected start.
    Moment started = 0;
    Moment ended = 0;
    /// The number that Slurm gives a task of an array, and the node that ran its script. Logs are named after them.
    std::string own_id;
    std::string host;
    std::string output;
    /// Empty if joined with the output.
    std::string errors;
    Allocation allocation;
    Usage usage;

    bool has_ended() const { return phase == Phase::finished; }
    bool has_succeeded() const { return has_ended() && exit_status == 0; }
    bool has_failed() const { return has_ended() && exit_status.value_or(0) != 0; }
    /// So far, if it runs.
    std::optional<double> seconds() const {
        const Moment until = phase == Phase::running ? now() : ended;
        return phase != Phase::queued && started > 0 && until >= started ? std::optional(until - started)
                                                                         : std::nullopt;
    }
};

/// One entry in a scheduler's answer.
struct Listed {
    /// Of the job, or of the whole array.
    std::string id;
    /// Empty for a plain job. Tasks that wait together share an entry.
    Indices indices;
    std::string name;
    std::string owner;
    /// What was submitted, which tells a job from an earlier one with its id. Accounts do not have it.
    std::string script;
    std::string directory;
    Moment submitted = 0;
    /// Words for sbatch or qsub that ask for the same again. Only in the answer about one job.
    Strings options;
    /// In the accounts: whether it may have been put back in the queue after this.
    bool may_go_on = false;
    TaskState state;
};

using Listing = std::vector<Listed>;

} // namespace jobkit
