#pragma once

#include "base/result.hpp"
#include "logs/signatures.hpp"
#include "sys/environment.hpp"

namespace jobkit {

struct Hit {
    const Signature* signature;
    std::int64_t line;
    std::string text;
    /// The next line, where a message goes on there. For a script, its lines.
    std::string sequel;
};

struct Scan {
    Path file;
    std::int64_t lines = 0;
    /// Of each signature, the first few and the last few.
    std::vector<Hit> hits;
    /// The last lines. The very last is number `lines`.
    Strings tail;
};

/// Reads a log of any size once, in a megabyte of memory. It may be a pipe.
Result<Scan> scan_log(const Path& file);

} // namespace jobkit
