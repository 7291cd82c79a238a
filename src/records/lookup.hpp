#pragma once

#include "records/summary.hpp"

namespace jobkit {

/// Where to look for jobs that have no record.
struct Search {
    /// None if no scheduler can be asked from here.
    std::optional<Site> site;
    /// Whether the user has named it, so that the records of other schedulers do not count.
    bool is_only_site = false;
};

struct Found {
    Tracked job;
    /// From ID_POINT or ID[POINT].
    std::optional<std::int64_t> point;
    /// Set if the scheduler did not answer, so that the job is known from its files alone.
    std::optional<Failure> silence;

    /// All, or the one that was named.
    std::vector<const Point*> points() const;
};

/// The latest job with this id, or with no id the latest of all, brought up to date.
Result<Found> find_job(const std::string& id, const Search& search, const Environment& environment);

/// A job with those that it retries and those that retry it, oldest first and all brought up to date.
struct Attempts {
    std::vector<Tracked> jobs;

    struct Latest {
        const Tracked* job;
        const Point* point;
    };

    /// Each point as the last attempt to run it has it.
    std::vector<Latest> points() const;
};

Result<Attempts> find_attempts(Found found, const Environment& environment);

} // namespace jobkit
