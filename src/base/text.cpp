#include "base/text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

namespace jobkit {
namespace {

/// Insertions, deletions, replacements and swaps of neighbours.
std::size_t edit_distance(std::string_view a, std::string_view b) {
    std::vector<std::vector<std::size_t>> cost(a.size() + 1, std::vector<std::size_t>(b.size() + 1));
    for (std::size_t i = 0; i <= a.size(); ++i) {
        for (std::size_t j = 0; j <= b.size(); ++j) {
            if (i == 0 || j == 0) {
                cost[i][j] = i + j;
                continue;
            }
            const std::size_t replaced = cost[i - 1][j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1);
            cost[i][j] = std::min({replaced, cost[i - 1][j] + 1, cost[i][j - 1] + 1});
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
                cost[i][j] = std::min(cost[i][j], cost[i - 2][j - 2] + 1);
            }
        }
    }
    return cost[a.size()][b.size()];
}

} // namespace

Cut cut(std::string_view text, std::string_view separator) {
    const std::size_t at = text.find(separator);
    if (at == std::string_view::npos) {
        return {text, {}, false};
    }
    return {text.substr(0, at), text.substr(at + separator.size()), true};
}

std::vector<std::string_view> split(std::string_view text, char separator) {
    std::vector<std::string_view> parts;
    for (Cut rest{{}, text, true}; rest.found;) {
        rest = cut(rest.after, {&separator, 1});
        parts.push_back(rest.before);
    }
    return parts;
}

Strings fields(std::string_view text, std::string_view separators) {
    Strings parts;
    for (std::size_t start = 0; start < text.size();) {
        const std::size_t end = std::min(text.find_first_of(separators, start), text.size());
        if (const std::string_view part = trim(text.substr(start, end - start)); !part.empty()) {
            parts.emplace_back(part);
        }
        start = end + 1;
    }
    return parts;
}

std::string join(const Strings& parts, std::string_view separator) {
    std::string text;
    for (const std::string& part : parts) {
        text.append(&part == parts.data() ? "" : separator).append(part);
    }
    return text;
}

std::string several(std::size_t count, std::string_view one, std::string_view many) {
    return fmt::format("{} {}", count, count == 1 ? one : many);
}

std::string some_of(const Strings& items, std::size_t shown) {
    return items.size() <= shown ? join(items, ", ")
                                 : fmt::format("{} and {} more", join({items.begin(), items.begin() + shown}, ", "),
                                               items.size() - shown);
}

std::string_view trim(std::string_view text) {
    constexpr std::string_view blanks = " \t\r\n";
    text.remove_prefix(std::min(text.find_first_not_of(blanks), text.size()));
    return text.substr(0, text.find_last_not_of(blanks) + 1);
}

std::string lower(std::string_view text) {
    std::string lowered(text);
    for (char& letter : lowered) {
        letter = letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter;
    }
    return lowered;
}

std::string replace_all(std::string_view text, std::string_view from, std::string_view to) {
    std::string replaced;
    for (Cut rest{{}, text, true}; rest.found;) {
        rest = cut(rest.after, from);
        replaced.append(rest.before).append(rest.found ? to : "");
    }
    return replaced;
}

std::string replace_variable(std::string_view text, std::string_view name, std::string_view value) {
    return replace_all(replace_all(text, fmt::format("${{{}}}", name), value), fmt::format("${}", name), value);
}

std::string without_colour(std::string_view text) {
    std::string plain;
    for (Cut rest{{}, text, true}; rest.found;) {
        rest = cut(rest.after, "\x1B[");
        plain += rest.before;
        const std::size_t letter = rest.after.find_first_not_of("0123456789;");
        rest.after = letter == std::string_view::npos ? "" : rest.after.substr(letter + 1);
    }
    return plain;
}

std::string last_lines(std::string_view text, std::size_t count) {
    const std::vector<std::string_view> lines = split(trim(text), '\n');
    const auto kept = static_cast<std::ptrdiff_t>(std::min(count, lines.size()));
    return join(Strings(lines.end() - kept, lines.end()), "\n");
}

bool contains(std::string_view text, std::string_view part) {
    return text.find(part) != std::string_view::npos;
}

bool contains(const Strings& list, std::string_view item) {
    return std::ranges::find(list, item) != list.end();
}

bool is_one_of(std::string_view word, std::string_view words) {
    if (word.empty() || contains(word, " ")) {
        return false;
    }
    for (std::size_t at = words.find(word); at != std::string_view::npos; at = words.find(word, at + 1)) {
        if ((at == 0 || words[at - 1] == ' ') && (at + word.size() == words.size() || words[at + word.size()] == ' ')) {
            return true;
        }
    }
    return false;
}

bool is_digit(char character) {
    return character >= '0' && character <= '9';
}

bool is_control(char character) {
    return static_cast<unsigned char>(character) < ' ' || character == '\x7F';
}

bool is_alphanumeric_or(char character, std::string_view others) {
    return is_digit(character) || (character >= 'a' && character <= 'z') || (character >= 'A' && character <= 'Z') ||
           others.find(character) != std::string_view::npos;
}

bool is_word(std::string_view text, std::string_view others) {
    return !text.empty() && std::ranges::all_of(text, [&](char one) { return is_alphanumeric_or(one, others); });
}

bool is_ascii(std::string_view text) {
    return std::ranges::all_of(text, [](char one) { return static_cast<unsigned char>(one) < 0x80; });
}

std::optional<std::int64_t> to_integer(std::string_view text) {
    std::int64_t number = 0;
    const auto [end, problem] = std::from_chars(text.begin(), text.end(), number);
    return problem == std::errc{} && end == text.end() ? std::optional(number) : std::nullopt;
}

std::optional<std::string> nearest(std::string_view typed, const Strings& candidates) {
    constexpr std::size_t longest_name = 200;
    const std::string slip = lower(typed.substr(0, longest_name));
    std::optional<std::string> best;
    std::size_t best_distance = std::clamp<std::size_t>(slip.size() / 3, 1, 3) + 1;
    for (const std::string& candidate : candidates) {
        if (const std::size_t distance = edit_distance(slip, lower(candidate)); distance < best_distance) {
            best = candidate;
            best_distance = distance;
        }
    }
    return best;
}

std::string suggest(std::string_view typed, const Strings& candidates) {
    const auto likely = nearest(typed, candidates);
    return likely ? fmt::format("did you mean `{}`?", *likely) : "choose from " + join(candidates, ", ");
}

std::string fingerprint(std::string_view text) {
    std::uint64_t fnv1a = 0xCBF29CE484222325;
    for (const char byte : text) {
        fnv1a = (fnv1a ^ static_cast<unsigned char>(byte)) * 0x100000001B3;
    }
    return fmt::format("{:016x}", fnv1a);
}

} // namespace jobkit
