// The files in a job's folder that tell how its points ended.
#pragma once

#include "records/tracked.hpp"

namespace jobkit {

/// What a generated script writes about itself.
struct ExitRecord {
    Moment started = 0;
    std::string job_id;
    std::optional<int> exit_status;
    Moment ended = 0;
    /// Of the script and the processes that it started itself.
    std::optional<double> cpu_seconds;
};

/// Empty if there is none. A line that was cut short does not count.
ExitRecord read_exit_record(const Record& record, std::int64_t point);

/// The points that are settled. Nothing if the file is missing or damaged, since it can be worked out again.
std::vector<Point> read_endings(const Record& record);
Status write_endings(const Record& record, const std::map<std::int64_t, Point>& points);

} // namespace jobkit
