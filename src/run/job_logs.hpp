#pragma once

#include "records/lookup.hpp"
#include "run/log_tail.hpp"

#include <set>

namespace jobkit {

/// The logs of all the points of one job, copied to our own output. Lines of a sweep get their point in front.
class JobLogs {
  public:
    JobLogs(const Found& found, std::FILE* stream) : found_(found), stream_(stream) {}

    /// Takes note of where the points write that have started. To be called when the job has been refreshed.
    void watch();
    void copy();
    /// Reads every log a last time.
    void close();

    bool any_appeared() const { return any_appeared_; }
    /// Whether a point that has run has shown no log yet.
    bool is_one_missing() const;

  private:
    const Found& found_;
    std::FILE* stream_;
    std::map<std::int64_t, std::vector<LogTail>> open_;
    std::set<std::int64_t> closed_;
    std::set<Path> known_;
    bool any_appeared_ = false;
};

} // namespace jobkit
