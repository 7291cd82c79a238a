#pragma once

#include "base/units.hpp"
#include "sys/environment.hpp"

#include <map>

namespace jobkit {

inline constexpr Bytes most_packed_bytes = 100 * mebibyte;
inline constexpr std::size_t most_packed_files = 10'000;

/// The files of a project: all but build output, dotfiles and what git ignores.
struct Selection {
    Path root;
    /// From the root, with their sizes. A link is never followed.
    std::map<Path, Bytes> files;
    std::vector<Path> folders;
    /// Each with the reason. What is below a folder that is left out is not listed.
    std::map<Path, std::string_view> left_out;

    Bytes size() const;
};

/// Fails as soon as it is over a limit, and for the home directory and those above it.
Result<Selection> select_files(const Path& root, const Environment& environment);

/// Copies a file with its permissions, or a link as a link.
Status copy_entry(const Path& from, const Path& to);

} // namespace jobkit
