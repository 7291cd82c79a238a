#include "sys/files.hpp"

#include "base/faults.hpp"

#include <dirent.h>
#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstring>

namespace jobkit {

namespace fs = std::filesystem;

Descriptor::~Descriptor() {
    if (number_ >= 0) {
        ::close(number_);
    }
}

Descriptor Descriptor::open(const Path& path, int flags) {
    return Descriptor(::open(path.c_str(), flags | O_CLOEXEC, 0666));
}

bool Descriptor::read_more(std::string& text) const {
    std::array<char, 1 << 16> buffer;
    errno = 0;
    const ssize_t got = TEMP_FAILURE_RETRY(::read(number_, buffer.data(), buffer.size()));
    text.append(buffer.data(), std::max<ssize_t>(got, 0));
    return got > 0;
}

bool Descriptor::write_all(std::string_view text) const {
    while (!text.empty()) {
        const ssize_t written = TEMP_FAILURE_RETRY(::write(number_, text.data(), text.size()));
        if (written < 0) {
            return false;
        }
        text.remove_prefix(written);
    }
    return true;
}

Pipe::Pipe() {
    std::array<int, 2> ends{-1, -1};
    if (::pipe2(ends.data(), O_CLOEXEC) == 0) {
        reader = Descriptor(ends[0]);
        writer = Descriptor(ends[1]);
    }
}

std::string FileStamp::text() const {
    return fmt::format("{} {}", size, modified.time_since_epoch().count());
}

std::optional<FileStamp> stamp_of(const Path& path) {
    struct stat status {};
    if (::stat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) {
        return std::nullopt;
    }
    const auto since_epoch = Seconds(status.st_mtim.tv_sec) + std::chrono::nanoseconds(status.st_mtim.tv_nsec);
    return FileStamp{status.st_size, status.st_ino, std::chrono::system_clock::time_point(since_epoch)};
}

bool is_present(const Path& path) {
    return ::access(path.c_str(), F_OK) == 0;
}

bool is_folder(const Path& path) {
    std::error_code ignored;
    return fs::is_directory(path, ignored);
}

bool is_program(const Path& path) {
    return ::access(path.c_str(), X_OK) == 0 && !is_folder(path);
}

Path resolved(const Path& path) {
    std::error_code problem;
    const Path real = fs::weakly_canonical(working_folder() / path, problem);
    return problem ? path : real;
}

Path working_folder() {
    std::error_code ignored;
    return fs::current_path(ignored);
}

Path temporary_folder(const Environment& environment) {
    return is_folder(environment.get("TMPDIR")) ? resolved(environment.get("TMPDIR")) : Path("/tmp");
}

Path normal(const Path& path) {
    const Path plain = path.lexically_normal();
    return plain.has_filename() ? plain : plain.parent_path();
}

Strings names_in(const Path& folder) {
    Strings names;
    const std::unique_ptr<DIR, int (*)(DIR*)> entries(::opendir(folder.c_str()), ::closedir);
    while (const dirent* entry = entries ? ::readdir(entries.get()) : nullptr) {
        if (const std::string_view name = entry->d_name; name != "." && name != "..") {
            names.emplace_back(name);
        }
    }
    std::ranges::sort(names);
    return names;
}

Result<std::string> read_file(const Path& path, std::size_t size_limit) {
    const Descriptor file = Descriptor::open(path, O_RDONLY);
    std::string text;
    while (file && file.read_more(text)) {
        if (text.size() > size_limit) {
            return cannot_run(error(fault::file_unreadable,
                                    fmt::format("{} is over the limit of {} MiB", path.string(), size_limit >> 20))
                                  .with_fix("keep data in a file of its own"));
        }
    }
    if (errno != 0) {
        return cannot_read(path);
    }
    return text;
}

std::string read_or_empty(const Path& path) {
    return read_file(path, 16 << 20).value_or("");
}

Result<Setting> read_settings(const Path& path) {
    std::string text = TRY(read_file(path, settings_size_limit));
    return parse_toml(path, std::move(text));
}

Status create_file(const Path& path, std::string_view text) {
    const Descriptor file = Descriptor::open(path, O_WRONLY | O_CREAT | O_EXCL);
    if (!file) {
        return cannot_write(path);
    }
    // NFS reports a full disk only when a descriptor is closed.
    if (!file.write_all(text) || ::close(::dup(file.number())) != 0) {
        auto failure = cannot_write(path);
        remove_tree(path);
        return failure;
    }
    return {};
}

Status write_file(const Path& path, std::string_view text) {
    const Path draft = fmt::format("{}.{}.new", path.string(), ::getpid());
    ::unlink(draft.c_str());
    TRY(create_file(draft, text));
    return ::rename(draft.c_str(), path.c_str()) == 0 ? Status{} : cannot_write(path);
}

Status replace_file(const Path& path, std::string_view text) {
    const Path real = resolved(path);
    struct stat old {};
    if (::access(real.c_str(), W_OK) != 0 || ::stat(real.c_str(), &old) != 0) {
        return cannot_write(path);
    }
    // The draft must never be open to more people than the file is.
    const mode_t mask = ::umask(S_IRWXG | S_IRWXO);
    const Status written = write_file(real, text);
    ::umask(mask);
    if (written && ::chown(real.c_str(), static_cast<uid_t>(-1), old.st_gid) != 0) {
        old.st_mode &= ~S_IRWXG;
    }
    return written && ::chmod(real.c_str(), old.st_mode) != 0 ? cannot_write(path) : written;
}

Status make_folders(const Path& folder) {
    std::error_code problem;
    fs::create_directories(folder, problem);
    errno = problem.value();
    return problem ? cannot_write(folder) : Status{};
}

Result<Path> make_unique_folder(const Path& prefix) {
    TRY(make_folders(prefix.parent_path()));
    std::string name = prefix.string() + "XXXXXX";
    if (::mkdtemp(name.data()) == nullptr) {
        return cannot_write(prefix.parent_path());
    }
    return Path(name);
}

void remove_tree(const Path& path) {
    std::error_code ignored;
    fs::remove_all(path, ignored);
}

tl::unexpected<Failure> cannot_read(const Path& path) {
    return cannot_run(
        error(fault::file_unreadable, fmt::format("cannot read {}: {}", path.string(), std::strerror(errno))));
}

tl::unexpected<Failure> cannot_write(const Path& path) {
    return cannot_run(
        error(fault::file_unwritable, fmt::format("cannot write {}: {}", path.string(), std::strerror(errno))));
}

} // namespace jobkit
