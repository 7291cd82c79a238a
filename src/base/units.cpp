#include "base/units.hpp"

#include "base/faults.hpp"
#include "base/text.hpp"

#include <fmt/format.h>

#include <array>
#include <cmath>
#include <cstdlib>
#include <span>

namespace jobkit {
namespace {

struct Unit {
    std::string_view spellings;
    double size;
};

constexpr std::array<Unit, 4> time_units{{{"d day days", 86400},
                                          {"h hr hrs hour hours", 3600},
                                          {"m min mins minute minutes", 60},
                                          {"s sec secs second seconds", 1}}};
constexpr std::array<Unit, 4> memory_units{
    {{"t tb ti tib", 0x1p40}, {"g gb gi gib", 0x1p30}, {"m mb mi mib", 0x1p20}, {"k kb ki kib", 0x1p10}}};

constexpr double longest_duration = 3650 * 86400.0;
constexpr double most_memory = 0x1p50;

std::string_view take_while(std::string_view& text, std::string_view characters) {
    const std::string_view taken = text.substr(0, text.find_first_not_of(characters));
    text = trim(text.substr(taken.size()));
    return taken;
}

/// The sum of terms such as `1h 30m`, each in a smaller unit than the one before.
std::optional<double> sum_of_terms(std::string_view text, std::span<const Unit> units) {
    double sum = 0;
    do {
        const std::string number(take_while(text, "0123456789."));
        const std::string_view spelling = take_while(text, "abcdefghijklmnopqrstuvwxyz");
        while (!units.empty() && !contains(fields(units.front().spellings, " "), spelling)) {
            units = units.subspan(1);
        }
        char* end = nullptr;
        const double amount = std::strtod(number.c_str(), &end);
        if (number.empty() || *end != '\0' || units.empty()) {
            return std::nullopt;
        }
        sum += amount * units.front().size;
        units = units.subspan(1);
    } while (!text.empty());
    return sum;
}

/// H:M:S, or D-H with optional :M and :S.
std::optional<double> clock_seconds(std::string_view text) {
    const Cut days = cut(text, "-");
    std::vector<std::string_view> parts = split(days.found ? days.after : text, ':');
    if (parts.size() > 3 || (!days.found && parts.size() < 3)) {
        return std::nullopt;
    }
    parts.insert(parts.begin(), days.found ? days.before : "0");
    double sum = 0;
    for (std::size_t i = 0; i < parts.size(); ++i) {
        const auto amount = to_integer(parts[i]);
        if (!amount || *amount < 0) {
            return std::nullopt;
        }
        sum += static_cast<double>(*amount) * time_units.at(i).size;
    }
    return sum;
}

bool is_bare_number(std::string_view text) {
    return !text.empty() && text.find_first_not_of("0123456789.") == std::string_view::npos;
}

} // namespace

Result<Seconds> parse_duration(std::string_view text) {
    const std::string typed = lower(trim(text));
    if (is_bare_number(typed)) {
        return fail(error(fault::unit_slip, fmt::format("`{}` has no unit: Slurm reads minutes, PBS seconds", typed))
                        .with_fix(fmt::format(R"(write "{0}m" or "{0}h")", typed)));
    }
    if (const Cut parts = cut(typed, ":"); is_bare_number(parts.before) && is_bare_number(parts.after)) {
        return fail(error(fault::unit_slip, fmt::format("`{}` could be hours or minutes", typed))
                        .with_fix(fmt::format(R"(write "{0}h{1}m" or "{0}m{1}s")", parts.before, parts.after)));
    }
    const auto seconds = is_word(typed, ". ") ? sum_of_terms(typed, time_units) : clock_seconds(typed);
    if (!seconds || *seconds <= 0 || *seconds > longest_duration) {
        return fail(error(fault::value_invalid, fmt::format("`{}` is not a duration between 1s and 3650d", text))
                        .with_fix(R"(write it like "10m", "1h30m", "01:30:00" or "2d")"));
    }
    // 1.1 * 3600 is a hair above 3960.
    return Seconds(std::max(1LL, std::llround(*seconds)));
}

Result<Bytes> parse_memory(std::string_view text) {
    const std::string typed = lower(trim(text));
    if (is_bare_number(typed)) {
        return fail(error(fault::unit_slip, fmt::format("`{}` has no unit: Slurm reads megabytes, PBS bytes", typed))
                        .with_fix(fmt::format(R"(write "{0}M" or "{0}G")", typed)));
    }
    const auto bytes = sum_of_terms(typed, memory_units);
    if (!bytes || *bytes <= 0 || *bytes > most_memory) {
        return fail(error(fault::value_invalid, fmt::format("`{}` is not a size between 1M and 1024T", text))
                        .with_fix(R"(write it like "400M", "2G" or "1.5G")"));
    }
    return static_cast<Bytes>(std::ceil(*bytes / mebibyte)) * mebibyte;
}

std::string clock_text(Seconds duration) {
    const auto seconds = duration.count();
    return fmt::format("{:02}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60);
}

std::string duration_text(Seconds duration) {
    std::string text;
    std::int64_t left = duration.count();
    for (const Unit& unit : time_units) {
        const auto size = static_cast<std::int64_t>(unit.size);
        if (left >= size) {
            text += fmt::format("{}{}", left / size, unit.spellings.front());
            left %= size;
        }
    }
    return text.empty() ? "0s" : text;
}

std::string elapsed_text(double seconds) {
    const std::int64_t step = seconds < 3600 ? 1 : seconds < 86400 ? 60 : 3600;
    return seconds < 10 ? fmt::format("{:.2g}s", std::round(seconds * 100) / 100)
                        : duration_text(Seconds(std::llround(seconds) / step * step));
}

std::string memory_text(Bytes bytes) {
    const std::int64_t mebibytes = divide_up(bytes, mebibyte);
    return mebibytes % 1024 == 0 ? fmt::format("{}G", mebibytes / 1024) : fmt::format("{}M", mebibytes);
}

} // namespace jobkit
