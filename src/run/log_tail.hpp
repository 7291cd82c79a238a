#pragma once

#include "sys/files.hpp"

namespace jobkit {

/// Copies a growing log to one of our own streams. The file may appear late, be replaced or be truncated.
class LogTail {
  public:
    /// A file that was last written before `not_before` is from an earlier run, and is passed over until it changes.
    /// With a `prefix`, only whole lines are copied, each behind it.
    LogTail(Path path, std::FILE* stream, std::string prefix, Moment not_before);

    /// Copies what is new.
    void advance();

    /// Copies the rest. If the job ran, the file is its own whatever its age: clocks differ between machines.
    void finish(bool job_ran);

    bool has_appeared() const { return has_appeared_; }

  private:
    void emit(std::string_view text);

    Path path_;
    std::FILE* stream_;
    std::string prefix_;
    std::optional<FileStamp> stale_;
    bool has_appeared_ = false;
    std::int64_t offset_ = 0;
    /// What was last read. If that is not before the offset any more, the file has been written anew.
    std::string last_bytes_;
    std::string open_line_;
};

} // namespace jobkit
