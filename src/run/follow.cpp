#include "run/follow.hpp"

#include "records/job_files.hpp"
#include "run/cancel.hpp"
#include "run/job_logs.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace jobkit {
namespace {

constexpr Milliseconds shortest_pause{5};
constexpr Milliseconds longest_pause{1000};
constexpr Milliseconds first_interval{500};
constexpr Milliseconds ending_interval{100};
constexpr Milliseconds longest_interval{60'000};
constexpr Seconds longest_silence{600};
/// How long a shared file system may take to show a file that another node wrote.
constexpr Seconds file_delay{3};

/// When to ask the scheduler next: ever less often, until something suggests news.
class Backoff {
  public:
    bool is_due() const { return Clock::now() >= due_; }

    void asked() {
        due_ = Clock::now() + interval_;
        interval_ = std::min(interval_ * 3 / 2, longest_interval);
    }

    void restart(Milliseconds interval) {
        due_ = Clock::now();
        interval_ = interval;
    }

  private:
    Clock::time_point due_;
    Milliseconds interval_ = first_interval;
};

class Follower {
  public:
    Follower(Found& found, const Following& how, const Environment& environment, Observer& observer)
        : found_(found), job_(found.job), how_(how), is_local_(job_.scheduler().is_local()), environment_(environment),
          observer_(observer), logs_(found, how.stream) {}

    Result<int> run() {
        catch_interruptions();
        const Clock::time_point began = Clock::now();
        const bool was_over = !how_.is_own && is_over();
        if (!how_.is_own) {
            TRY(take_news());
        }
        bool is_cancelled = false;
        while (!is_over()) {
            if (interruption() != 0 && !(is_local_ && how_.is_own)) {
                observer_.progress(fmt::format("job {0} goes on. To cancel it: jobkit cancel {0}", job_.record().id()));
                return 128 + interruption();
            }
            if (interruption() != 0 && !std::exchange(is_cancelled, true)) {
                TRY(cancel(found_, environment_));
            }
            if (backoff_.is_due()) {
                const Status heard = job_.refresh(environment_);
                found_.silence = heard ? std::nullopt : std::optional(heard.error());
                TRY(take_news());
            }
            if (!is_over()) {
                watch_files();
                // Files are on shared servers too, and are looked at less often as the wait grows long.
                const auto waited = std::chrono::duration_cast<Milliseconds>(Clock::now() - began);
                pause_for(std::clamp(waited / 100, shortest_pause, longest_pause));
            }
        }
        collect_last_files(is_local_ || was_over ? Seconds(0) : file_delay);
        const Result<int> status = verdict();
        return is_cancelled ? 128 + interruption() : status;
    }

  private:
    bool is_over() const { return found_.point ? found_.points().front()->state.has_ended() : job_.has_ended(); }

    Status take_news() {
        if (!is_local_) {
            backoff_.asked();
        }
        if (how_.stream != nullptr) {
            logs_.watch();
        }
        last_answer_ = found_.silence ? last_answer_ : Clock::now();
        if (found_.silence && !is_over() && Clock::now() - last_answer_ > longest_silence) {
            found_.silence->findings.front().fix =
                fmt::format("job {0} may still run: try jobkit wait {0} later", job_.record().id());
            return tl::unexpected(*found_.silence);
        }
        if (std::ranges::any_of(found_.points(), [](const Point* point) {
                return !point->state.has_ended() && point->state.cause == fault::dependency_failed.id;
            })) {
            return fail(error(fault::dependency_failed,
                              fmt::format("job {} will never start: a job before it failed", job_.record().id()))
                            .with_fix("cancel it"));
        }
        if (!is_over() && !is_local_ && !all_recorded_ && interruption() == 0) {
            show_state();
        }
        return {};
    }

    void show_state() {
        const Summary summary = summary_of(job_);
        const std::string why = summary.detail.empty() ? "" : ": " + summary.detail;
        const std::string state = found_.silence ? "is out of sight: the scheduler does not answer"
                                  : summary.outcome() == Outcome::queued ? "is queued" + why
                                  : job_.is_array()                      ? "is running: " + counts_text(summary)
                                  : shown_.starts_with("is running")     ? shown_
                                                                         : "is running on " + summary.detail;
        if (state != std::exchange(shown_, state)) {
            const bool has_forecast = summary.outcome() == Outcome::queued && summary.expected_start > now();
            observer_.progress(
                fmt::format("job {} {}{}", job_.record().id(), state,
                            has_forecast ? "; expected to start " + local_text(summary.expected_start) : ""));
        }
    }

    /// Files tell of a start or an end long before the scheduler would be asked again.
    void watch_files() {
        logs_.copy();
        if (!has_started_ && logs_.any_appeared()) {
            has_started_ = true;
            backoff_.restart(first_interval);
        }
        const auto& points = job_.points();
        auto point = points.lower_bound(found_.point.value_or(first_unrecorded_));
        while (point != points.end() &&
               (point->second.state.has_ended() || read_exit_record(job_.record(), point->first).exit_status)) {
            point = found_.point ? points.end() : std::next(point);
        }
        if (point != points.end()) {
            first_unrecorded_ = point->first;
        } else if (!std::exchange(all_recorded_, true)) {
            backoff_.restart(ending_interval);
        }
    }

    void collect_last_files(Seconds patience) {
        const Clock::time_point deadline = Clock::now() + patience;
        const auto lacks_status = [&] {
            return job_.record().is_generated && summary_of(job_).count(Outcome::unknown) > 0;
        };
        for (logs_.copy(); (lacks_status() || logs_.is_one_missing()) && Clock::now() < deadline; logs_.copy()) {
            pause_for(ending_interval);
            job_.conclude(!found_.silence, environment_);
        }
        logs_.close();
    }

    Result<int> verdict() {
        constexpr int most_named = 10;
        const std::string& id = job_.record().id();
        const TaskState* unknown = nullptr;
        int status = 0;
        int failures = 0;
        for (const Point* point : found_.points()) {
            const TaskState& task = point->state;
            unknown = task.exit_status ? unknown : &task;
            if (task.has_failed() && ++failures <= most_named) {
                const std::string how =
                    task.detail.empty() ? fmt::format(" with exit status {}", *task.exit_status) : ": " + task.detail;
                observer_.progress(fmt::format("job {}{} failed{}", id,
                                               job_.is_array() ? fmt::format(", point {},", point->number) : "", how));
                status = status == 0 ? *task.exit_status : status;
            }
        }
        if (failures > most_named) {
            observer_.progress(fmt::format("job {}: {}", id, counts_text(summary_of(job_))));
        }
        if (how_.stream != nullptr && !logs_.any_appeared()) {
            observer_.progress(fmt::format("job {} left no log that can be read from here", id));
        }
        if (status == 0 && unknown != nullptr) {
            return cannot_run(
                error(fault::outcome_unknown, fmt::format("job {} has ended, but left no exit status", id))
                    .with_evidence(unknown->detail));
        }
        return status;
    }

    Found& found_;
    Tracked& job_;
    Following how_;
    bool is_local_;
    const Environment& environment_;
    Observer& observer_;
    JobLogs logs_;

    Backoff backoff_;
    Clock::time_point last_answer_ = Clock::now();
    std::string shown_;
    std::int64_t first_unrecorded_ = 0;
    bool has_started_ = false;
    bool all_recorded_ = false;
};

} // namespace

Result<Found> find_job_patiently(const std::string& id, const Search& search, const Environment& environment,
                                 Observer& observer) {
    const Clock::time_point deadline = Clock::now() + longest_silence;
    for (Milliseconds interval = first_interval;; interval = std::min(2 * interval, longest_interval)) {
        Result<Found> found = find_job(id, search, environment);
        if (found || found.error().findings.front().id != fault::scheduler_silent.id || Clock::now() > deadline) {
            return found;
        }
        if (interval == first_interval) {
            observer.progress("the scheduler does not answer");
        }
        pause_for(interval);
    }
}

Result<int> follow(Found& found, const Following& how, const Environment& environment, Observer& observer) {
    return Follower(found, how, environment, observer).run();
}

} // namespace jobkit
