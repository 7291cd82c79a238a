#include "run/log_tail.hpp"

#include <fcntl.h>
#include <unistd.h>

namespace jobkit {

LogTail::LogTail(Path path, std::FILE* stream, std::string prefix, Moment not_before)
    : path_(std::move(path)), stream_(stream), prefix_(std::move(prefix)), stale_(stamp_of(path_)) {
    if (stale_ && stale_->moment() >= not_before) {
        stale_.reset();
    }
}

void LogTail::advance() {
    // Opened anew each time, which is what makes NFS show another node's writes.
    const Descriptor file = Descriptor::open(path_, O_RDONLY | O_NONBLOCK);
    const auto stamp = file ? stamp_of(path_) : std::nullopt;
    if (!stamp || stamp == stale_) {
        return;
    }
    has_appeared_ = true;
    std::string before_offset(last_bytes_.size(), '\0');
    if (::pread(file.number(), before_offset.data(), before_offset.size(), offset_ - std::ssize(before_offset)) !=
            std::ssize(before_offset) ||
        before_offset != last_bytes_) {
        offset_ = 0;
        last_bytes_.clear();
        emit(open_line_.empty() ? "" : "\n");
    }
    ::lseek(file.number(), offset_, SEEK_SET);
    // Only up to the size seen, so that a job that never stops printing cannot hold us here.
    for (std::string text; offset_ < stamp->size && file.read_more(text); text.clear()) {
        offset_ += std::ssize(text);
        constexpr std::size_t remembered = 256;
        last_bytes_ += text;
        last_bytes_.erase(0, last_bytes_.size() - std::min(last_bytes_.size(), remembered));
        emit(text);
    }
    static_cast<void>(std::fflush(stream_));
}

void LogTail::finish(bool job_ran) {
    stale_ = job_ran ? std::nullopt : stale_;
    advance();
    if (!open_line_.empty()) {
        emit("\n");
        static_cast<void>(std::fflush(stream_));
    }
}

void LogTail::emit(std::string_view text) {
    constexpr std::size_t longest_line = 1 << 20;
    std::string ready(prefix_.empty() ? text : "");
    for (Cut rest{{}, text, true}; rest.found && !prefix_.empty();) {
        rest = cut(rest.after, "\n");
        open_line_ += rest.before;
        if (rest.found || open_line_.size() > longest_line) {
            ready.append(prefix_).append(std::exchange(open_line_, {})).push_back('\n');
        }
    }
    static_cast<void>(std::fwrite(ready.data(), 1, ready.size(), stream_));
}

} // namespace jobkit
