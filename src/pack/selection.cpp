#include "pack/selection.hpp"

#include "sys/files.hpp"
#include "sys/process.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <numeric>
#include <set>

namespace jobkit {
namespace {

bool is_built_folder(const Path& folder) {
    const auto holds = [&](const char* name) { return is_present(folder / name); };
    // A build in the source folder leaves a cache among the sources.
    return is_one_of(folder.filename().string(), "build CMakeFiles __pycache__ node_modules") ||
           (holds("CMakeCache.txt") && !holds("CMakeLists.txt")) || holds("pyvenv.cfg") || holds("conda-meta") ||
           holds("CACHEDIR.TAG");
}

bool is_built_file(const Path& file) {
    std::array<char, 4> start{};
    const Descriptor opened = Descriptor::open(file, O_RDONLY);
    const bool is_elf = opened && ::read(opened.number(), start.data(), start.size()) > 0 &&
                        std::string_view(start.data(), start.size()) == "\177ELF";
    const std::string name = file.filename();
    return is_elf || is_one_of(file.extension().string(), ".o .a .so .pyc .class .cubin .fatbin") ||
           name == "CMakeCache.txt" || (contains(name, "-bundle-") && name.ends_with(".tar.gz"));
}

class Selector {
  public:
    Selector(const Path& root, Environment environment) : selection_{root}, environment_(std::move(environment)) {
        for (const char* variable : {"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"}) {
            environment_.unset(variable);
        }
    }

    Result<Selection> run() && {
        TRY(walk({}, false));
        return std::move(selection_);
    }

  private:
    /// Whether git has been asked about all that is below the folder.
    Result<bool> ask_git(const Path& folder) {
        const Path full = selection_.root / folder;
        // A monitor that the repository's settings name would be run.
        Strings git{"git", "-C", full, "-c", "core.fsmonitor=false"};
        const Strings list = fields("ls-files -z --others --ignored --exclude-standard --directory", " ");
        const auto ask = [&](Strings argv) {
            append(argv, list);
            return capture(argv, environment_, Seconds(60)).value_or(Finished{1});
        };
        Finished answer = ask(git);
        if (!answer.ok() && is_present(full / ".gitignore")) {
            // Outside a repository, an empty one makes git read the file all the same.
            const Path empty = TRY(make_unique_folder(temporary_folder(environment_) / "jobkit-git-"));
            static_cast<void>(capture({"git", "init", "--bare", empty}, environment_, Seconds(60)));
            append(git, Strings{"--git-dir", empty, "--work-tree", full});
            answer = ask(git);
            remove_tree(empty);
            if (!answer.ok()) {
                return cannot_run(error(fault::path_missing, "without git it is unknown what .gitignore leaves out")
                                      .with_evidence(answer.err)
                                      .with_fix("load a git module"));
            }
        }
        for (const std::string_view name : split(answer.out, '\0')) {
            ignored_.insert(normal(folder / name));
        }
        return answer.ok();
    }

    Status walk(const Path& folder, bool is_known_to_git) {
        const Path full = selection_.root / folder;
        if (folder.empty() || is_present(full / ".git") || (!is_known_to_git && is_present(full / ".gitignore"))) {
            is_known_to_git = TRY(ask_git(folder));
        }
        if (::access(full.c_str(), R_OK) != 0) {
            return cannot_read(full);
        }
        for (const std::string& name : names_in(full)) {
            const Path entry = folder / name;
            struct stat status {};
            ::lstat((full / name).c_str(), &status);
            const mode_t kind = status.st_mode & S_IFMT;
            const std::string_view reason =
                name.starts_with('.')                                   ? "a dotfile"
                : ignored_.contains(entry)                              ? "ignored by git"
                : kind != S_IFDIR && kind != S_IFREG && kind != S_IFLNK ? "not a file"
                : (kind == S_IFDIR && is_built_folder(full / name)) || (kind == S_IFREG && is_built_file(full / name))
                    ? "build output"
                    : "";
            if (!reason.empty()) {
                selection_.left_out[entry] = reason;
            } else if (kind == S_IFDIR) {
                selection_.folders.push_back(entry);
                TRY(walk(entry, is_known_to_git));
            } else {
                size_ += selection_.files[entry] = status.st_size;
            }
            if (size_ > most_packed_bytes || selection_.files.size() + selection_.folders.size() > most_packed_files) {
                return too_large(entry);
            }
        }
        return {};
    }

    tl::unexpected<Failure> too_large(const Path& reached) const {
        const auto largest =
            std::ranges::max_element(selection_.files, {}, [](const auto& file) { return file.second; });
        return fail(error(fault::too_large, fmt::format("this directory is over the limit of {} or {} files",
                                                        memory_text(most_packed_bytes), most_packed_files))
                        .with_evidence(size_ > most_packed_bytes ? fmt::format("{} has {}", largest->first.string(),
                                                                               memory_text(largest->second))
                                                                 : "the count ran out at " + reached.string()));
    }

    Selection selection_;
    Environment environment_;
    std::set<Path> ignored_;
    Bytes size_ = 0;
};

} // namespace

Bytes Selection::size() const {
    return std::accumulate(files.begin(), files.end(), Bytes{0},
                           [](Bytes sum, const auto& file) { return sum + file.second; });
}

Result<Selection> select_files(const Path& root, const Environment& environment) {
    const std::string home = resolved(environment.has("HOME") ? environment.get("HOME") : "/") / "";
    if (home.starts_with((root / "").string())) {
        return fail(error(fault::too_large, fmt::format("{} holds all of your home directory", root.string()))
                        .with_fix("give the job a directory of its own"));
    }
    return Selector(root, environment).run();
}

Status copy_entry(const Path& from, const Path& to) {
    std::error_code problem;
    std::filesystem::copy(from, to, std::filesystem::copy_options::copy_symlinks, problem);
    errno = problem.value();
    return !problem ? Status{} : errno == EACCES ? cannot_read(from) : cannot_write(to);
}

} // namespace jobkit
