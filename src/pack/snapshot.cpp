#include "pack/snapshot.hpp"

#include "pack/selection.hpp"
#include "shell/quote.hpp"
#include "sys/files.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <set>

namespace jobkit {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view folder_prefix = ".jobkit-snapshot-";

/// Every frozen file is older than `stamp`. Hard links make it safe for one point to bring back what another still
/// writes.
constexpr std::string_view return_script = R"(#!/bin/bash
# Brings what a job made or changed in this snapshot to where it was submitted.
cd {folder}/tree || exit
declare -A returned
while IFS= read -rd '' entry; do returned[$entry]=1; done <../returned
status=0
while IFS= read -rd '' entry; do
    file=${{entry#* }}
    target={top}/$file
    [[ -z ${{returned[$entry]}} && ! $file -ef $target ]] || continue
    [[ ! -e $target || $file -nt ../stamp ]] || continue
    if [[ $target -nt ../return && -z ${{returned[$(find "$target" -prune -printf %T@) $file]}} && ! $file -ef $target ]]; then
        target+={suffix}
        echo "jobkit: $file has changed since the snapshot, so the job's is now $target" >&2
    fi
    if mkdir -p "${{target%/*}}" && {{ ln -fPT "./$file" "$target" || cp -fPpT "./$file" "$target"; }} 2>/dev/null ||
        [[ $file -ef $target ]]; then
        printf '%s\0' "$entry" >>../returned
    else
        echo "jobkit: $PWD/$file could not be brought back" >&2
        status=1
    fi
done < <(find . -name '.jobkit-*' -prune -o \( -type f -newermm ../stamp -o ! -type d -newercc ../stamp \) -printf '%T@ %P\0')
exit $status
)";

class Freezer {
  public:
    Freezer(Path root, fs::file_time_type stamp) : root_(std::move(root)), stamp_(stamp) {}

    void want(Path path) {
        while (path.has_relative_path() && wanted_.insert(path).second) {
            path = path.parent_path();
        }
    }

    Status mirror(const Path& from, const Path& to) const {
        constexpr std::size_t most_neighbours = 1000;
        TRY(make_folders(to));
        const Strings names = names_in(from);
        const bool has_links = is_inside(from) || names.size() <= most_neighbours;
        for (const std::string& name : names) {
            const Path source = from / name;
            std::error_code ignored;
            const bool is_link = fs::is_symlink(source, ignored);
            if (wanted_.contains(source) && !is_link && is_folder(source)) {
                TRY(mirror(source, to / name));
            } else if (wanted_.contains(source) && !is_link) {
                TRY(copy_entry(source, to / name));
                fs::last_write_time(to / name, std::min(stamp_, fs::last_write_time(source, ignored)), ignored);
            } else if (wanted_.contains(source) && is_inside(resolved(source))) {
                fs::create_symlink(resolved(source).lexically_relative(from), to / name, ignored);
            } else if (has_links && !name.starts_with(folder_prefix) &&
                       ::symlink(source.c_str(), (to / name).c_str()) != 0) {
                return cannot_write(to / name);
            }
        }
        return {};
    }

    bool is_inside(const Path& path) const { return (path / "").string().starts_with((root_ / "").string()); }

  private:
    Path root_;
    fs::file_time_type stamp_;
    std::set<Path> wanted_;
};

} // namespace

Result<Snapshot> take_snapshot(std::string_view commands, const Environment& environment) {
    const Path root = working_folder();
    const Selection selection = TRY(select_files(root, environment));
    // Some file systems keep whole seconds only.
    const fs::file_time_type stamp = fs::file_time_type::clock::now() - Seconds(2);
    Freezer freezer(root, stamp);
    freezer.want(root);
    for (const auto& [file, size] : selection.files) {
        freezer.want(root / file);
    }
    for (const Path& folder : selection.folders) {
        freezer.want(root / folder);
    }
    Bytes room = most_packed_bytes - selection.size();
    for (const std::string& word : fields(commands, " \t\n\"'=<>|;&()")) {
        const Path file = normal(root / word);
        const auto found = stamp_of(file);
        if (found && found->size <= room && freezer.is_inside(file) && !selection.files.contains(normal(word))) {
            room -= found->size;
            freezer.want(file);
        }
    }
    // The folders above are there too, so that ../data leads where it did.
    Path top = root.parent_path();
    for (std::string up = "../.."; contains(commands, up) && top.has_relative_path(); up += "/..") {
        top = top.parent_path();
    }
    const Path folder = TRY(make_unique_folder(root / folder_prefix));
    const std::string script = fmt::format(
        fmt::runtime(return_script), fmt::arg("folder", quote(folder.string())), fmt::arg("top", quote(top.string())),
        fmt::arg("suffix", ".job-" + folder.filename().string().substr(folder_prefix.size())));
    const Status taken = [&]() -> Status {
        TRY(freezer.mirror(top, folder / "tree"));
        const std::pair<const char*, std::string_view> files[] = {
            {"return", script}, {"returned", ""}, {".gitignore", "*\n"}, {"stamp", ""}};
        for (const auto& [name, text] : files) {
            TRY(create_file(folder / name, text));
        }
        std::error_code ignored;
        fs::last_write_time(folder / "stamp", stamp, ignored);
        return {};
    }();
    if (!taken) {
        remove_tree(folder);
    }
    return taken.map([&] { return Snapshot{folder / "tree" / root.lexically_relative(top), folder / "return"}; });
}

} // namespace jobkit
