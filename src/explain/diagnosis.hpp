#pragma once

#include "check/user_script.hpp"
#include "records/lookup.hpp"

namespace jobkit {

/// The script that the user wrote, with the options that went before it.
struct OwnScript {
    UserScript script;
    Strings options;
};

/// Fails for a job whose script is gone. `request` is the job's.
Result<OwnScript> own_script_of(const Tracked& job, const Request& request, const Environment& environment);

/// Joins the scheduler's word, the script and the logs of one job.
class Diagnosis {
  public:
    Diagnosis(const Tracked& job, Search search, const Environment& environment);

    /// The root cause first.
    Findings of(const Point& point);
    /// Each cause once, with the points that have it. The commonest is first.
    Findings of(const std::vector<const Point*>& points);

  private:
    const std::optional<OwnScript>& own_script();
    std::optional<Finding> failed_predecessor();
    void join_script(Findings& findings);

    const Tracked& job_;
    Search search_;
    const Environment& environment_;
    Request request_;
    std::optional<std::optional<OwnScript>> own_script_;
    std::optional<Findings> script_findings_;
    std::optional<std::optional<Finding>> failed_predecessor_;
};

/// "3 (size=1G, tasks=4)"
std::string point_label(const Job& job, std::int64_t point);

} // namespace jobkit
