#pragma once

#include "sched/plan.hpp"
#include "sched/task.hpp"
#include "sys/process.hpp"

namespace jobkit {

/// What differs between schedulers in the body of a script. The values are shell text.
struct Dialect {
    std::string directive_prefix;
    /// The variable with the index of an array task.
    std::string point_variable;
    /// The job's number, where the script must open its own log: PBS shows none until the job ends.
    std::string job_number;
    /// Of the job, or of the whole array.
    std::string job_id;
    /// The log that the scheduler has opened, if the script must give it the name of its point.
    std::string misnamed_log;
    /// Leads to the directory that the job was submitted from.
    std::string enter_directory;
    /// For the launcher's {cpus} and {hostfile}.
    std::string cpus;
    std::string hostfile;
    /// Prints the host of each rank, where `hostfile` would name it once for each CPU.
    std::string list_hosts;
    /// Lets a launcher that the user's own shell text calls see the job's shape.
    std::string shell_text_setup;
};

struct Submitted {
    JobHandle handle;
    /// What the scheduler said besides the id.
    std::string remarks;
};

inline constexpr std::size_t script_size_limit = 16 << 20;

enum class Scope { these, all_of_mine };

class Scheduler {
  public:
    Scheduler() = default;
    Scheduler(const Scheduler&) = delete;
    Scheduler& operator=(const Scheduler&) = delete;
    virtual ~Scheduler() = default;

    /// Whether the number of nodes may be left to the scheduler.
    virtual bool can_spread(const Job& job) const = 0;

    /// The request, for a header or a command line. Fails on each part that cannot be expressed.
    virtual Result<std::vector<Directive>> directives(const Plan& plan) const = 0;
    virtual Dialect dialect(const Plan& plan) const = 0;

    /// `script` is in the job's folder. For a user's script the plan goes on the command line.
    virtual Result<Submitted> submit(const Plan& plan, const Path& script, const Environment& environment) const = 0;

    /// The command that runs `script` with the user's terminal in an allocation.
    virtual Result<Strings> interactive(const Plan& plan, const Path& script) const = 0;

    /// What it knows of these jobs, which are all on one cluster, and perhaps of others. One that has no id yet can be
    /// told by its script. Fails if the scheduler does not answer.
    virtual Result<Listing> query(const std::vector<JobHandle>& jobs, Scope scope,
                                  const Environment& environment) const = 0;

    /// What the accounts have on jobs that have ended, the oldest of them submitted at `since`. Every run that ever had
    /// one of the ids is there, in order. Empty where no accounts are kept.
    virtual Listing history(const std::vector<JobHandle>& /*jobs*/, Moment /*since*/, Scope /*scope*/,
                            const Environment& /*environment*/) const {
        return {};
    }

    /// The text that was submitted, by whatever means.
    virtual Result<std::string> script_of(const Listed& job, const Environment& environment) const;

    /// An id may be that of one task.
    virtual Status cancel(const std::vector<JobHandle>& jobs, const Environment& environment) const = 0;

    /// The most tasks that it takes in one array. None if it does not say.
    virtual std::optional<int> array_limit(const Environment& /*environment*/) const { return std::nullopt; }
    /// Otherwise an array is one range.
    virtual bool takes_any_indices() const { return false; }
    /// Whether a job that waits for an array to succeed starts even if tasks of it failed.
    virtual bool overlooks_failed_tasks() const { return false; }

    /// Local jobs are cheap to ask about, and end when the user who follows them leaves.
    virtual bool is_local() const { return false; }
};

const Scheduler& scheduler_named(std::string_view name);

inline const Scheduler& scheduler_of(const Site& site) {
    return scheduler_named(site.scheduler);
}

const Scheduler& slurm_scheduler();
const Scheduler& torque_scheduler();
const Scheduler& openpbs_scheduler();
const Scheduler& local_scheduler();

} // namespace jobkit
