#pragma once

#include "records/tracked.hpp"

namespace jobkit {

/// A job in one row.
struct Summary {
    /// Of its record. Empty for a job that jobkit did not submit.
    std::string folder;
    /// Those of its parts, with spaces between them.
    std::string ids;
    std::string scheduler;
    std::string cluster;
    std::string name;
    /// The folder of the job that it retries.
    std::string previous;
    Moment submitted = 0;
    /// Of its points, by Outcome.
    std::array<std::int64_t, outcome_names.size()> counts{};
    /// Of the longest point. Negative if none has run.
    double seconds = -1;
    Moment expected_start = 0;
    /// That of the first point that failed.
    std::optional<int> exit_status;
    /// Of the point that needs attention most.
    std::string detail;

    std::string_view id() const { return cut(ids, " ").before; }
    std::string_view folder_name() const { return std::string_view(folder).substr(folder.rfind('/') + 1); }
    std::int64_t count(Outcome outcome) const { return counts.at(static_cast<std::size_t>(outcome)); }
    std::int64_t points() const;
    bool has_ended() const { return count(Outcome::queued) + count(Outcome::running) == 0; }
    Outcome outcome() const;

    void add(const TaskState& point);
    /// Without what add() has added.
    void clear();
};

Summary summary_of(const Tracked& job);

/// "3 succeeded, 1 failed"
std::string counts_text(const Summary& summary);

/// One for each job that has a folder, oldest first, from a cache of the records: opening thousands would take long.
/// Those that it lacks have only their `folder`.
std::vector<Summary> read_index(const Environment& environment);
void write_index(const std::vector<Summary>& summaries, const Environment& environment);

} // namespace jobkit
