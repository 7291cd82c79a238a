// A survey for people, and for programs.
#pragma once

#include "cli/output.hpp"
#include "host/survey.hpp"

namespace jobkit {

/// A table of the facts and the programs. `is_verbose` adds every library.
std::string describe(const Survey& survey, bool is_verbose);

/// One sentence.
std::string verdict(const Survey& survey);

Json as_json(const Facts& facts);
Json as_json(const ProgramReport& program);

} // namespace jobkit
