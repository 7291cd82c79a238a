#include "job/log_name.hpp"

#include "base/text.hpp"

namespace jobkit {

std::vector<LogNamePart> parse_log_name(std::string_view pattern) {
    constexpr std::int64_t widest = 10;
    std::vector<LogNamePart> parts;
    for (std::size_t at = 0; at < pattern.size(); ++at) {
        const std::size_t letter = pattern[at] == '%' ? pattern.find_first_not_of(decimal_digits, at + 1) : at;
        if (letter != at && letter < pattern.size() && pattern[letter] != '%') {
            const std::int64_t width = to_integer(pattern.substr(at + 1, letter - at - 1)).value_or(0);
            parts.push_back({pattern[letter], std::string(pattern.substr(at, letter - at + 1)),
                             static_cast<std::size_t>(std::min(width, widest))});
            at = letter;
            continue;
        }
        if (parts.empty() || parts.back().field != '\0') {
            parts.emplace_back();
        }
        parts.back().text += pattern[at];
        at += pattern.substr(at).starts_with("%%") ? 1 : 0;
    }
    return parts;
}

std::string expand_log_name(std::string_view pattern, const std::map<char, std::string>& values) {
    std::string name;
    for (const LogNamePart& part : parse_log_name(pattern)) {
        const auto value = values.find(part.field);
        if (value == values.end()) {
            name += part.text;
        } else {
            name.append(part.width - std::min(part.width, value->second.size()), '0').append(value->second);
        }
    }
    return name;
}

std::map<char, std::string> slurm_log_fields(std::string_view id, std::string_view own_id, std::string_view index,
                                             std::string_view name, std::string_view user, std::string_view host) {
    const std::pair<char, std::string_view> fields[] = {{'j', own_id}, {'J', own_id}, {'A', id},   {'a', index},
                                                        {'x', name},   {'u', user},   {'N', host}, {'n', "0"},
                                                        {'t', "0"},    {'s', "batch"}};
    std::map<char, std::string> known(std::begin(fields), std::end(fields));
    std::erase_if(known, [](const auto& field) { return field.second.empty(); });
    return known;
}

std::string log_of(std::string_view output, std::string_view job_id, std::int64_t point) {
    const std::string number(job_id.substr(0, job_id.find_first_not_of(decimal_digits)));
    return expand_log_name(output, {{'j', number}, {'a', std::to_string(point)}});
}

} // namespace jobkit
