#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace jobkit {

using Strings = std::vector<std::string>;

inline constexpr std::string_view decimal_digits = "0123456789";
inline constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";

struct Cut {
    std::string_view before;
    std::string_view after;
    bool found;
};

/// Around the first `separator`. Without one, everything is `before`.
Cut cut(std::string_view text, std::string_view separator);

/// Every field, empty ones included.
std::vector<std::string_view> split(std::string_view text, char separator);
/// The fields between any of `separators`, trimmed, without the empty ones.
Strings fields(std::string_view text, std::string_view separators);
std::string join(const Strings& parts, std::string_view separator);

/// "1 entry" or "2 entries".
std::string several(std::size_t count, std::string_view one, std::string_view many);
/// The first few, and how many more there are.
std::string some_of(const Strings& items, std::size_t shown);

std::string_view trim(std::string_view text);
std::string lower(std::string_view text);
std::string replace_all(std::string_view text, std::string_view from, std::string_view to);
/// Both $NAME and ${NAME}.
std::string replace_variable(std::string_view text, std::string_view name, std::string_view value);
/// Without the codes that colour a terminal.
std::string without_colour(std::string_view text);
std::string last_lines(std::string_view text, std::size_t count);

bool contains(std::string_view text, std::string_view part);
bool contains(const Strings& list, std::string_view item);

/// Whether `word` is one of the `words`, which have spaces between them.
bool is_one_of(std::string_view word, std::string_view words);

bool is_digit(char character);
bool is_control(char character);
/// An ASCII letter or digit, or one of `others`.
bool is_alphanumeric_or(char character, std::string_view others);
/// Not empty, and only ASCII letters, digits and `others`.
bool is_word(std::string_view text, std::string_view others);
bool is_ascii(std::string_view text);

/// The whole of `text` as a decimal integer.
std::optional<std::int64_t> to_integer(std::string_view text);

/// The candidate that `typed` is most likely a slip for, if any is close.
std::optional<std::string> nearest(std::string_view typed, const Strings& candidates);
/// "did you mean X?" if one is close, else the list to choose from.
std::string suggest(std::string_view typed, const Strings& candidates);

/// Sixteen hex digits that are the same in every build. Not for security.
std::string fingerprint(std::string_view text);

template <typename List, typename More>
void append(List& list, const More& more) {
    list.insert(list.end(), more.begin(), more.end());
}

template <typename Map>
Strings keys_of(const Map& map) {
    Strings keys;
    for (const auto& entry : map) {
        keys.push_back(entry.first);
    }
    return keys;
}

} // namespace jobkit
