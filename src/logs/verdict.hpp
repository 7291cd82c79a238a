#pragma once

#include "logs/scan.hpp"

namespace jobkit {

/// What is known of a job besides its logs.
struct Circumstances {
    /// None for a bare log, and while the job runs.
    std::optional<bool> has_failed;
    bool is_running = false;
    /// Whether its script stops at the first command that fails.
    bool is_strict = false;
    /// Faults that the job cannot have.
    Strings ruled_out;
    /// The fault that the scheduler names, if any, and how the job ended in words.
    std::string scheduler_cause;
    std::string ending;
};

/// The root cause first, as the only error. Then what followed from it as notes, and what else looks wrong as warnings.
/// A failure that matches nothing is `no-known-cause`, with the likeliest lines.
Findings judge(const std::vector<Scan>& logs, const Circumstances& circumstances);

/// Whether the first of these faults can bring the second about.
bool explains(std::string_view cause, std::string_view effect);

} // namespace jobkit
