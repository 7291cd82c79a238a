#include "sys/moment.hpp"

#include <fmt/chrono.h>

#include <array>
#include <cmath>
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
    return fmt::format("{:%Y-%m-%dT%H:%M:%S}.{:06}Z", fmt::gmtime(static_cast<std::time_t>(moment)),
                       static_cast<int>(std::fmod(moment, 1) * 1e6));
}

std::string local_text(Moment moment, const char* format) {
    const auto seconds = static_cast<std::time_t>(moment);
    std::tm parts{};
    ::localtime_r(&seconds, &parts);
    std::array<char, 64> text{};
    return {text.data(), std::strftime(text.data(), text.size(), format, &parts)};
}

} // namespace jobkit
