// Where a point's logs are.
#include "job/log_name.hpp"
#include "records/tracked.hpp"
#include "sys/files.hpp"

#include <algorithm>

namespace jobkit {

std::vector<Path> Tracked::logs_of(const Point& point) const {
    const std::string number(job_number(record_.parts[point.part].id));
    const TaskState& task = point.state;
    Strings names{record_.output.empty() ? "" : log_of(record_.output, number, point.number), task.output, task.errors};
    for (const std::string& pattern : task.output.empty() ? record_.scheduler_logs : Strings{}) {
        const std::string index = point.index ? std::to_string(*point.index) : "";
        names.push_back(expand_log_name(
            pattern, slurm_log_fields(number, point.index ? task.own_id : number, index, record_.name, "", task.host)));
    }
    std::vector<Path> logs;
    for (const std::string& name : names) {
        if (const Path path = normal(record_.directory / name); !name.empty() && std::ranges::count(logs, path) == 0) {
            logs.push_back(path);
        }
    }
    return logs;
}

std::vector<Path> Tracked::written_logs_of(const Point& point) const {
    // Clocks differ between machines, and PBS copies a log after the job's end.
    constexpr double slack = 300;
    const TaskState& task = point.state;
    const bool may_have_run = task.started > 0 || (task.has_ended() && task.cause.empty());
    std::vector<Path> logs = logs_of(point);
    std::erase_if(logs, [&](const Path& log) {
        const auto stamp = stamp_of(log);
        const bool has_id = contains(log.filename().string(), job_number(record_.parts[point.part].id));
        return !stamp || task.phase == Phase::queued ||
               stamp->moment() < record_.submitted - (may_have_run ? slack : 1) ||
               (!has_id && task.ended > 0 && stamp->moment() > task.ended + slack);
    });
    return logs;
}

} // namespace jobkit
