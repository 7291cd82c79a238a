#pragma once

#include "records/lookup.hpp"
#include "run/observer.hpp"

namespace jobkit {

struct RetryWishes {
    /// For every point, in place of what the cause would suggest.
    Budget budget;
    /// Whether points whose outcome is unknown run again too.
    bool includes_unknown = false;
};

struct Retried {
    Record record;
    Indices points;
    /// In words, one for each part that asks for more or writes elsewhere.
    Strings changes;
};

/// Submits the points that failed in their last attempt, from the directory that the job was first submitted from.
/// None if there are none.
Result<std::optional<Retried>> retry(Found found, const RetryWishes& wishes, const Search& search,
                                     const Environment& environment, Observer& observer);

} // namespace jobkit
