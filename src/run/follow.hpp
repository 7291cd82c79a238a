#pragma once

#include "records/lookup.hpp"
#include "run/observer.hpp"

namespace jobkit {

struct Following {
    /// Where the job's logs are copied to, if anywhere.
    std::FILE* stream = nullptr;
    /// Whether the caller has just submitted it. Only then does Ctrl-C cancel it, and only on site `local`.
    bool is_own = false;
};

/// Reports the job's state until it ends. Returns its exit status, which is 0 only if every point is known to have
/// succeeded.
Result<int> follow(Found& found, const Following& how, const Environment& environment, Observer& observer);

/// As find_job(), but waits for a scheduler that does not answer as long as follow() would.
Result<Found> find_job_patiently(const std::string& id, const Search& search, const Environment& environment,
                                 Observer& observer);

} // namespace jobkit
