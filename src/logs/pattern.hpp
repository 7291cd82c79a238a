// The patterns of src/base/faults. docs/architecture.md has their notation.
#pragma once

#include "base/text.hpp"

namespace jobkit {

/// In lower case, without colour codes, and with one space for each run of white space.
void normalise(std::string_view text, std::string& plain);

/// One for each choice among {a|b}.
Strings expand_choices(std::string_view pattern);

/// Whether the pattern is found in the text. Both are normalised.
bool matches(std::string_view pattern, std::string_view text);

/// The longest run of plain text. A ^ before it counts as the line feed that it stands for.
std::string longest_literal(std::string_view pattern);

} // namespace jobkit
