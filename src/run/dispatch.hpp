// Hands a job to the scheduler so that, wherever it is cut short, the job is neither lost nor submitted twice.
#pragma once

#include "check/user_script.hpp"
#include "records/record.hpp"
#include "run/observer.hpp"

namespace jobkit {

struct Dispatch {
    /// Its `after` is as the user gave it.
    Request request;
    /// At least one.
    std::vector<Plan> parts;
    /// For plans that only hold flags.
    std::optional<UserScript> script;
    /// The job that this one retries.
    const Record* previous = nullptr;
};

/// If a later part fails, the earlier ones go on, and the first finding is `not-submitted`.
Result<Record> dispatch(Dispatch job, const Environment& environment, Observer& observer);

} // namespace jobkit
