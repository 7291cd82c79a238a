// File access that reports failure as a value. Nothing here throws.
#pragma once

#include "base/result.hpp"
#include "base/setting.hpp"
#include "sys/environment.hpp"
#include "sys/moment.hpp"

#include <chrono>
#include <utility>

namespace jobkit {

class Descriptor {
  public:
    explicit Descriptor(int number = -1) : number_(number) {}
    Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
    Descriptor& operator=(Descriptor&& other) noexcept {
        std::swap(number_, other.number_);
        return *this;
    }
    ~Descriptor();

    /// Closed on exec. Check the result with `bool`.
    static Descriptor open(const Path& path, int flags);

    int number() const { return number_; }
    explicit operator bool() const { return number_ >= 0; }

    /// One read of at most 64 KiB, added to `text`. False at the end and on failure; errno is 0 at the end.
    bool read_more(std::string& text) const;
    bool write_all(std::string_view text) const;

  private:
    int number_;
};

/// Both ends are closed on exec.
struct Pipe {
    Pipe();

    Descriptor reader;
    Descriptor writer;
};

struct FileStamp {
    std::int64_t size;
    std::uint64_t inode;
    std::chrono::system_clock::time_point modified;

    bool operator==(const FileStamp&) const = default;
    std::string text() const;
    Moment moment() const { return std::chrono::duration<double>(modified.time_since_epoch()).count(); }
};

/// None unless it is a regular file. All of these follow links.
std::optional<FileStamp> stamp_of(const Path& path);
bool is_present(const Path& path);
bool is_folder(const Path& path);
bool is_program(const Path& path);

/// With links resolved as far as the path exists.
Path resolved(const Path& path);
Path working_folder();
Path temporary_folder(const Environment& environment);
/// As written, less `.`, `..` and spare slashes.
Path normal(const Path& path);

/// Sorted. Empty if it cannot be read.
Strings names_in(const Path& folder);

Result<std::string> read_file(const Path& path, std::size_t size_limit);
/// For /proc, /sys and headers, where a file that cannot be read says nothing.
std::string read_or_empty(const Path& path);
Result<Setting> read_settings(const Path& path);

/// By rename, so that a reader sees all of it or none.
Status write_file(const Path& path, std::string_view text);
/// The same for a user's file, which keeps its permissions, and stays behind any link to it.
Status replace_file(const Path& path, std::string_view text);
/// Fails if the file exists.
Status create_file(const Path& path, std::string_view text);
Status make_folders(const Path& folder);
/// A new folder that only this user can enter, named `prefix` and six more characters.
Result<Path> make_unique_folder(const Path& prefix);
void remove_tree(const Path& path);

/// The failure for the errno that a call on `path` just left.
tl::unexpected<Failure> cannot_write(const Path& path);
tl::unexpected<Failure> cannot_read(const Path& path);

} // namespace jobkit
