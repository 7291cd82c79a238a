#include "check/user_script.hpp"

#include "base/faults.hpp"
#include "sched/scheduler.hpp"
#include "sys/files.hpp"

#include <fmt/format.h>

namespace jobkit {
namespace {} // namespace

Result<UserScript> read_user_script(const Path& path) {
    return as_user_script(path, TRY(read_file(path, script_size_limit)));
}

Result<UserScript> as_user_script(const Path& path, const std::string& text) {
    if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF")) {
        return fail(error(fault::file_encoding, fmt::format("{} is UTF-16, which no shell reads", path.string())));
    }
    if (text.find('\0') != std::string::npos) {
        return cannot_run(error(fault::usage, fmt::format("{} is binary, not a job file or a script", path.string()))
                              .with_fix(fmt::format("to run a program, write -- {}", path.string())));
    }
    const bool has_mark = text.starts_with(byte_order_mark);
    // Classic Mac files end their lines with the carriage return alone.
    std::string cleaned = replace_all(std::string_view(text).substr(has_mark ? byte_order_mark.size() : 0),
                                      contains(text, "\n") ? "\r\n" : "\r", "\n");
    if (cleaned.ends_with('\r')) {
        cleaned.back() = '\n';
    }
    if (trim(cleaned).empty()) {
        return fail(error(fault::key_missing, fmt::format("{} is empty", path.string())).with_fix("save it again"));
    }
    Strings removed = has_mark ? Strings{"a byte-order mark"} : Strings{};
    if (!text.ends_with(cleaned)) {
        removed.emplace_back("CRLF line ends");
    }
    return UserScript{text, std::make_shared<const SourceFile>(SourceFile{path, std::move(cleaned)}), removed};
}

} // namespace jobkit
