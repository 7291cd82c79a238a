#include "pack/archive.hpp"

#include "sys/files.hpp"
#include "sys/process.hpp"

#include <fcntl.h>
#include <unistd.h>

namespace jobkit {
namespace {

Status lay_out(const Path& top, const Selection& selection, const std::map<Path, std::string>& extras) {
    TRY(make_folders(top));
    for (const Path& folder : selection.folders) {
        TRY(make_folders(top / folder));
    }
    for (const auto& [file, size] : selection.files) {
        TRY(copy_entry(selection.root / file, top / file));
        std::error_code problem;
        if (!std::filesystem::is_symlink(top / file, problem)) {
            std::filesystem::last_write_time(top / file,
                                             std::filesystem::last_write_time(selection.root / file, problem), problem);
        }
    }
    for (const auto& [file, text] : extras) {
        TRY(make_folders((top / file).parent_path()));
        TRY(create_file(top / file, text));
    }
    return {};
}

Status run_tar(const Path& archive, const Path& top, Environment environment) {
    // These would add options of the user's.
    environment.unset("TAR_OPTIONS");
    environment.unset("GZIP");
    const Descriptor file = Descriptor::open(archive, O_WRONLY | O_CREAT | O_EXCL);
    if (!file) {
        return cannot_write(archive);
    }
    const Result<int> status = run_with({"tar", "-czf", "-", "-C", top.parent_path(), "--", top.filename()},
                                        environment, {-1, file.number(), STDERR_FILENO});
    if (status == 0) {
        return {};
    }
    remove_tree(archive);
    return status ? cannot_run(error(fault::file_unwritable, "tar could not write " + archive.string()))
                  : tl::unexpected(status.error());
}

} // namespace

Status write_archive(const Path& archive, const Selection& selection, const std::map<Path, std::string>& extras,
                     const Environment& environment) {
    const Path stage = TRY(make_unique_folder(temporary_folder(environment) / "jobkit-bundle-"));
    const std::string stem(cut(cut(archive.filename().string(), ".tar").before, ".tgz").before);
    const Path top = stage / (stem.starts_with('.') || stem.empty() ? "bundle" : stem);
    Status written = lay_out(top, selection, extras).and_then([&] { return run_tar(archive, top, environment); });
    remove_tree(stage);
    return written;
}

} // namespace jobkit
