#include "logs/pattern.hpp"

#include <algorithm>

namespace jobkit {
namespace {

/// The length of the <n>, <a> or <w> that the pattern starts with, or 0.
std::size_t class_at(std::string_view pattern) {
    return pattern.size() >= 3 && pattern[0] == '<' && pattern[2] == '>' ? 3 : 0;
}

bool is_of_class(char kind, char character) {
    return kind == 'n'   ? is_digit(character)
           : kind == 'a' ? character >= 'a' && character <= 'z'
                         : character != ' ' && character != '/';
}

std::size_t literal_length(std::string_view pattern) {
    std::size_t length = 0;
    while (length < pattern.size() && pattern[length] != '*' && class_at(pattern.substr(length)) == 0 &&
           pattern.substr(length) != "$") {
        ++length;
    }
    return length;
}

/// Where a match of `piece`, which has no *, ends if it starts at `at`.
std::optional<std::size_t> end_of_match(std::string_view piece, std::string_view text, std::size_t at) {
    if (piece.empty() || piece == "$") {
        return piece.empty() || at == text.size() ? std::optional(at) : std::nullopt;
    }
    if (const std::size_t length = literal_length(piece); length > 0) {
        return text.substr(at).starts_with(piece.substr(0, length))
                   ? end_of_match(piece.substr(length), text, at + length)
                   : std::nullopt;
    }
    while (at < text.size() && is_of_class(piece[1], text[at])) {
        if (const auto end = end_of_match(piece.substr(3), text, ++at)) {
            return end;
        }
    }
    return std::nullopt;
}

} // namespace

void normalise(std::string_view text, std::string& plain) {
    plain.resize(2 * text.size());
    const auto first = plain.begin();
    auto end = first;
    for (std::size_t at = 0; at < text.size(); ++at) {
        const char character = text[at];
        if (static_cast<unsigned char>(character) > ' ') {
            *end++ = character >= 'A' && character <= 'Z' ? static_cast<char>(character | ' ') : character;
        } else if (character == '\x1B' && text.substr(at + 1).starts_with('[')) {
            at = std::min(text.find_first_not_of("0123456789;", at + 2), text.size());
        } else if (character == '\r' && at + 1 < text.size() && (text[at + 1] == ':' || text[at + 1] == '\'')) {
            // Some shells print the name of a command with its carriage return.
            *end++ = '^';
            *end++ = 'm';
        } else if (end != first && end[-1] != ' ') {
            *end++ = ' ';
        }
    }
    plain.resize(end - first - (end != first && end[-1] == ' ' ? 1 : 0));
}

Strings expand_choices(std::string_view pattern) {
    const std::size_t open = pattern.find('{');
    if (open == std::string_view::npos) {
        return {std::string(pattern)};
    }
    std::vector<std::string_view> choices;
    std::size_t at = open;
    for (std::size_t depth = 1, first = open + 1; depth > 0 && ++at < pattern.size();) {
        depth += pattern[at] == '{' ? 1 : pattern[at] == '}' ? -1 : 0;
        if (depth == 0 || (depth == 1 && pattern[at] == '|')) {
            choices.push_back(pattern.substr(first, at - first));
            first = at + 1;
        }
    }
    Strings patterns;
    for (const std::string_view choice : choices) {
        append(patterns,
               expand_choices(std::string(pattern.substr(0, open)).append(choice).append(pattern.substr(at + 1))));
    }
    return patterns;
}

bool matches(std::string_view pattern, std::string_view text) {
    bool is_pinned = pattern.starts_with('^');
    std::size_t at = 0;
    // The first place that fits is as good as any later one, so nothing is tried twice.
    for (Cut rest{{}, pattern.substr(is_pinned ? 1 : 0), true}; rest.found; is_pinned = false) {
        rest = cut(rest.after, "*");
        const std::string_view lead = rest.before.substr(0, literal_length(rest.before));
        std::optional<std::size_t> end;
        for (; !end; ++at) {
            at = text.find(lead, at);
            if (at == std::string_view::npos || (is_pinned && at > 0)) {
                return false;
            }
            end = end_of_match(rest.before, text, at);
        }
        at = *end;
    }
    return true;
}

std::string longest_literal(std::string_view pattern) {
    std::string text(pattern);
    if (text.starts_with('^')) {
        text.front() = '\n';
    }
    // A very short line can be found only with both its ends.
    constexpr std::size_t short_line = 7;
    if (text.size() <= short_line && text.ends_with('$')) {
        text.back() = '\n';
    }
    std::string_view longest;
    for (std::string_view rest = text; !rest.empty();) {
        const std::size_t length = literal_length(rest);
        longest = length > longest.size() ? rest.substr(0, length) : longest;
        rest.remove_prefix(length > 0 ? length : std::max<std::size_t>(class_at(rest), 1));
    }
    return std::string(longest);
}

} // namespace jobkit
