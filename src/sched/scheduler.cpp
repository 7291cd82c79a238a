#include "sched/scheduler.hpp"

#include "sys/files.hpp"

namespace jobkit {

Result<std::string> Scheduler::script_of(const Listed& job, const Environment& /*environment*/) const {
    return read_file(Path(job.directory) / job.script, script_size_limit);
}

const Scheduler& scheduler_named(std::string_view name) {
    if (name == "slurm") {
        return slurm_scheduler();
    }
    if (name == "torque") {
        return torque_scheduler();
    }
    return name == "openpbs" ? openpbs_scheduler() : local_scheduler();
}

} // namespace jobkit
