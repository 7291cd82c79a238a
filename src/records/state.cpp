#include "records/state.hpp"

#include "sys/files.hpp"
#include "sys/moment.hpp"

#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

namespace jobkit {
namespace {

Path spare_state_folder(const Environment& environment) {
    return temporary_folder(environment) /
           fmt::format("jobkit-{}-{}", ::getuid(), fingerprint(environment.state_folder().value_or("").string()));
}

/// Anybody could have made a folder of that name in /tmp.
bool is_private_folder(const Path& path) {
    struct stat status {};
    return ::lstat(path.c_str(), &status) == 0 && S_ISDIR(status.st_mode) && status.st_uid == ::getuid() &&
           (status.st_mode & (S_IRWXG | S_IRWXO)) == 0;
}

} // namespace

Result<Path> state_folder(const Environment& environment) {
    if (const auto folder = environment.state_folder()) {
        return *folder;
    }
    return cannot_run(error(fault::file_unwritable, "neither HOME nor XDG_STATE_HOME is set")
                          .with_fix("set one to a directory that the compute nodes can see"));
}

Result<Path> fill_once(const Path& folder, const std::function<Status(const Path& draft)>& fill) {
    if (is_folder(folder)) {
        return folder;
    }
    const Path draft = TRY(make_unique_folder(folder.string() + ".draft-"));
    Status filled = fill(draft);
    // Losing the race to another jobkit is as good as winning it.
    if (filled && ::rename(draft.c_str(), folder.c_str()) != 0 && errno != ENOTEMPTY && errno != EEXIST) {
        filled = cannot_write(folder);
    }
    remove_tree(draft);
    return filled.map([&] { return folder; });
}

std::vector<Path> job_roots(const Environment& environment) {
    std::vector<Path> roots;
    if (const auto state = environment.state_folder()) {
        roots.push_back(*state / "jobs");
    }
    if (const Path spare = spare_state_folder(environment); is_private_folder(spare)) {
        roots.push_back(spare / "jobs");
    }
    return roots;
}

Result<Path> make_job_folder(const std::function<Status(const Path& folder)>& fill, const Environment& environment) {
    const auto make_under = [&](const Path& state) -> Result<Path> {
        // The names sort by age.
        const std::string stamp = replace_all(replace_all(replace_all(utc_text(now()), "-", ""), ":", ""), "T", "-");
        Path folder = TRY(make_unique_folder(state / "jobs" / replace_all(stamp, "Z", "-")));
        const Status filled = fill(folder);
        if (!filled) {
            remove_tree(folder);
        }
        return filled.map([&] { return folder; });
    };
    Result<Path> made = state_folder(environment).and_then(make_under);
    if (made || made.error().findings.front().id != fault::file_unwritable.id) {
        return made;
    }
    const Path spare = spare_state_folder(environment);
    ::mkdir(spare.c_str(), S_IRWXU);
    return is_private_folder(spare) ? make_under(spare) : made;
}

} // namespace jobkit
