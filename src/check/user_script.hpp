#pragma once

#include "sched/plan.hpp"

namespace jobkit {

/// An sbatch or qsub script that the user wrote.
struct UserScript {
    std::string saved;
    /// Without a byte-order mark or carriage returns, which every scheduler refuses or misreads.
    std::shared_ptr<const SourceFile> cleaned;
    /// What that took, in words.
    Strings removed;

    UserScript as_submitted() const { return {cleaned->text, cleaned}; }
};

Result<UserScript> read_user_script(const Path& path);
/// The same for one that is not in a file of that name.
Result<UserScript> as_user_script(const Path& path, const std::string& text);

} // namespace jobkit
