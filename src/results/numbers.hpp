#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace jobkit {

struct Number {
    /// With dots for nested objects.
    std::string name;
    double value;
    /// As JSON writes it, so that a large integer keeps all its digits.
    std::string text;
};

/// Those in the JSON objects among a program's other output, in order. Of a repeated name the last counts.
std::vector<Number> numbers_in(std::string_view log);

} // namespace jobkit
