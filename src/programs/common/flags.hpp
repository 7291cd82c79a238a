// Command lines. Wrong usage is thrown as std::invalid_argument.
#pragma once

#include <CLI/CLI.hpp>

#include <charconv>
#include <optional>

namespace flags {

// CLI11 would read 010 as eight, and let a number that is too large wrap around.
template <typename Integer>
Integer decimal(const std::string& flag, const std::string& text, Integer least, Integer most) {
    Integer number = 0;
    const char* end = text.data() + text.size();
    const auto parsed = std::from_chars(text.data(), end, number);
    if (parsed.ec != std::errc{} || parsed.ptr != end || number < least || number > most) {
        throw std::invalid_argument(flag + " takes an integer from " + std::to_string(least) + " to " +
                                    std::to_string(most) + ", not '" + text + "'");
    }
    return number;
}

template <typename Target, typename Integer>
CLI::Option* add_integer(CLI::App& app, const std::string& flag, Target& target, Integer least, Integer most,
                         const std::string& help) {
    const auto store = [=, &target](const std::string& text) { target = decimal(flag, text, least, most); };
    return app.add_option_function<std::string>(flag, store, help)->type_name("N");
}

/// A number that K, M, G or T may scale by powers of 1024, and then one of `endings`.
inline std::optional<std::uint64_t> scaled(const std::string& text, const std::vector<std::string>& endings) {
    const std::size_t unit_at = std::min(text.find_first_not_of("0123456789."), text.size());
    const std::string number = text.substr(0, unit_at);
    const std::string unit = CLI::detail::to_lower(CLI::detail::trim_copy(text.substr(unit_at)));
    char* end = nullptr;
    long double value = std::strtold(number.c_str(), &end);
    const bool is_whole = number.find('.') == std::string::npos;
    for (const std::string prefix : {"", "k", "m", "g", "t"}) {
        for (const std::string& ending : endings) {
            if (unit == prefix + ending && !number.empty() && *end == '\0' && (is_whole || !prefix.empty()) &&
                value < 0x1p60L) {
                return static_cast<std::uint64_t>(value);
            }
        }
        value *= 1024;
    }
    return std::nullopt;
}

template <typename Target>
CLI::Option* add_size(CLI::App& app, Target& target, const std::string& counted,
                      const std::vector<std::string>& endings, const std::string& help) {
    const auto store = [=, &target](const std::string& text) {
        const auto size = scaled(text, endings);
        if (!size) {
            throw std::invalid_argument("--size takes " + counted + ", such as 4096, 256K or 1.5G, not '" + text + "'");
        }
        target = *size;
    };
    return app.add_option_function<std::string>("--size", store, help)->type_name("N");
}

/// Returns the help, if that is what the user asked for.
inline std::optional<std::string> parse(CLI::App& app, int argc, char** argv) {
    try {
        app.parse(argc, argv);
    } catch (const CLI::CallForHelp&) {
        return app.help();
    } catch (const CLI::ParseError& error) {
        throw std::invalid_argument(error.what() + (". See " + app.get_name() + " --help"));
    }
    return std::nullopt;
}

} // namespace flags
