#include "results/numbers.hpp"

#include "base/text.hpp"

#include <nlohmann/json.hpp>

#include <algorithm>

namespace jobkit {
namespace {

using Json = nlohmann::ordered_json;

constexpr std::size_t most_numbers = 100;
constexpr std::size_t longest_object = 1 << 20;
constexpr int deepest = 4;

/// The object that `text` starts with, by its braces alone. If it is not whole, what had to be read to know that.
std::pair<std::string_view, bool> object_at(std::string_view text) {
    int depth = 0;
    bool is_quoted = false;
    for (std::size_t at = 0; at < std::min(text.size(), longest_object); ++at) {
        const char character = text[at];
        if (character == '\n' && (is_quoted || text.substr(at + 1).starts_with('{'))) {
            return {text.substr(0, at), false};
        }
        at += is_quoted && character == '\\' ? 1 : 0;
        is_quoted = is_quoted != (character == '"');
        depth += is_quoted ? 0 : character == '{' ? 1 : character == '}' ? -1 : 0;
        if (depth == 0) {
            return {text.substr(0, at + 1), true};
        }
    }
    return {text.substr(0, longest_object), false};
}

void collect(const Json& object, const std::string& prefix, int depth, std::vector<Number>& numbers) {
    for (const auto& [key, value] : object.items()) {
        const std::string name = prefix + key;
        if (value.is_object() && depth < deepest) {
            collect(value, name + ".", depth + 1, numbers);
        } else if (value.is_number()) {
            const Number number{name, value.get<double>(), value.dump()};
            if (const auto known = std::ranges::find(numbers, name, &Number::name); known != numbers.end()) {
                *known = number;
            } else if (numbers.size() < most_numbers) {
                numbers.push_back(number);
            }
        }
    }
}

} // namespace

std::vector<Number> numbers_in(std::string_view log) {
    std::vector<Number> numbers;
    for (std::size_t at = log.find('{'); at != std::string_view::npos; at = log.find('{', at + 1)) {
        const std::size_t next = log.find_first_not_of(" \t\r\n", at + 1);
        if (next == std::string_view::npos || log[next] != '"') {
            continue;
        }
        const auto [text, is_whole] = object_at(log.substr(at));
        at += text.size() - 1;
        std::string object(is_whole ? text : "");
        // Python and C print these, though JSON has none of them.
        for (const char* word : {" -Infinity", " Infinity", " NaN", " -nan", " nan", " inf"}) {
            object = replace_all(object, std::string(":") + word, ": null");
        }
        if (const Json parsed = Json::parse(object, nullptr, false); parsed.is_object()) {
            collect(parsed, "", 0, numbers);
        }
    }
    return numbers;
}

} // namespace jobkit
