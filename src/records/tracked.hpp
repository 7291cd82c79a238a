// Joins what the scheduler, its accounts and the job's own files say of each point.
#pragma once

#include "records/record.hpp"
#include "sched/scheduler.hpp"

#include <array>
#include <span>

namespace jobkit {

enum class Outcome { queued, running, succeeded, failed, cancelled, unknown };

inline constexpr std::array<std::string_view, 6> outcome_names{"queued", "running",   "succeeded",
                                                               "failed", "cancelled", "unknown"};

inline std::string_view name_of(Outcome outcome) {
    return outcome_names.at(static_cast<std::size_t>(outcome));
}

Outcome outcome_of(const TaskState& task);

/// A plain job has one, numbered 0.
struct Point {
    std::int64_t number = 0;
    std::size_t part = 0;
    /// In the part's array.
    std::optional<std::int64_t> index;
    TaskState state;
    /// Its ending is known and stored.
    bool is_settled = false;
    /// It was in the latest answer.
    bool is_listed = false;
};

using Entries = std::vector<const Listed*>;

Entries entries_of(const Listing& listing);

/// Whether an entry that has a job's id is that job, and not a later one that was given the same id.
bool is_same_job(std::string_view folder_name, std::string_view name, Moment submitted, const Listed& entry);

class Tracked {
  public:
    /// With the endings that are stored.
    explicit Tracked(Record record);
    /// A job that jobkit did not submit. The entries all have its id.
    Tracked(const Entries& entries, const Site& site);

    const Record& record() const { return record_; }
    const std::map<std::int64_t, Point>& points() const { return points_; }
    const Scheduler& scheduler() const { return scheduler_named(record_.scheduler); }
    bool is_recorded() const { return !record_.folder.empty(); }
    /// Whether its points have numbers to show.
    bool is_array() const { return record_.is_sweep || points_.begin()->second.index; }
    bool has_ended() const;
    bool is_settled() const;
    /// For a job that jobkit did not submit, the entry that tells most about it.
    const Listed& origin() const { return origin_; }
    /// Other jobs in the latest answer to refresh() that have one of this job's ids.
    const Listing& successors() const { return successors_; }

    /// Asks the scheduler, and its accounts if they may add something. If it does not answer, that is the failure,
    /// and the job's own files have been read all the same.
    Status refresh(const Environment& environment);
    /// Asks the accounts what the points have used.
    void add_usage(const Environment& environment);

    // The steps of refresh(), for those who ask about many jobs at once.
    void take_listing(const Entries& entries);
    /// The parts with points that the controller has forgotten, and that left no record of success.
    std::vector<JobHandle> forgotten_parts() const;
    void take_history(Entries entries);
    /// Fills in the rest from the job's files, and stores what is now certain.
    void conclude(bool has_answer, const Environment& environment);

    /// The scheduler may forget these without a word on how they ended.
    void note_cancelled(const Indices& numbers) const;

    /// Where a point's logs should be: first the output, then the errors or the scheduler's own remarks.
    std::vector<Path> logs_of(const Point& point) const;
    /// Those that exist, and that neither an earlier nor a later job of the same name has written.
    std::vector<Path> written_logs_of(const Point& point) const;

  private:
    bool is_same(const Listed& entry) const;
    std::optional<std::size_t> part_of(const Listed& entry);
    std::vector<Point*> points_of(std::size_t part, const Indices& indices);
    void conclude_point(Point& point, bool has_answer, const Indices& cancelled);
    bool may_be_on_its_way(const Part& part) const;

    Record record_;
    std::map<std::int64_t, Point> points_;
    Listed origin_;
    Listing successors_;
    bool has_news_ = false;
};

} // namespace jobkit
