#pragma once

#include "base/result.hpp"
#include "sys/environment.hpp"

namespace jobkit {

struct Snapshot {
    /// The copy of the working directory.
    Path directory;
    /// A bash script that brings back what was made or changed there. Its folder holds the whole snapshot.
    Path return_script;
};

/// Freezes the working directory in a hidden folder inside it. What a bundle leaves out is there as a link, so that the
/// job still finds its data, except for the files that `commands` name: those are frozen too.
Result<Snapshot> take_snapshot(std::string_view commands, const Environment& environment);

} // namespace jobkit
