#include "sys/moment.hpp"

#include <fmt/format.h>

#include <array>
#include <chrono>
#include <ctime>

namespace jobkit {

Moment now() {
    return std::chrono::duration<double>(std::chrono::system_clock::now().time_since_epoch()).count();
}

Moment parse_moment(std::string_view text) {
    const std::string typed(text);
    for (const char* format : {"%Y-%m-%dT%H:%M:%S", "%a %b %d %H:%M:%S %Y"}) {
        std::tm parts{.tm_isdst = -1};
        if (const char* rest = ::strptime(typed.c_str(), format, &parts)) {
            return static_cast<Moment>(typed.ends_with('Z') ? ::timegm(&parts) : std::mktime(&parts)) +
                   std::strtod(rest, nullptr);
        }
    }
    constexpr Moment latest = 1e11;
    const Moment seconds = std::strtod(typed.c_str(), nullptr);
    return seconds > 0 && seconds < latest ? seconds : 0;
}

std::string utc_text(Moment moment) {
    const auto seconds = static_cast<std::time_t>(moment);
    std::tm parts{};
    ::gmtime_r(&seconds, &parts);
    return fmt::format("{}-{:02}-{:02}T{:02}:{:02}:{:02}.{:06}Z", parts.tm_year + 1900, parts.tm_mon + 1, parts.tm_mday,
                       parts.tm_hour, parts.tm_min, parts.tm_sec,
                       static_cast<int>((moment - static_cast<Moment>(seconds)) * 1e6));
}

std::string local_text(Moment moment, const char* format) {
    const auto seconds = static_cast<std::time_t>(moment);
    std::tm parts{};
    ::localtime_r(&seconds, &parts);
    std::array<char, 64> text{};
    return {text.data(), std::strftime(text.data(), text.size(), format, &parts)};
}

} // namespace jobkit
