// What is written from the commands' own descriptions and the faults' texts, so that it cannot go stale.
#pragma once

#include "cli/command.hpp"

namespace jobkit {

/// "jobkit site show"
std::string full_name(const Program& program, const Command& command);
/// As they are typed, such as -t and --time. None for a positional one.
Strings spellings(const Option& option);

/// By the name of the file.
std::map<std::string, std::string> man_pages(const Program& program);

std::string bash_completion(const Program& program);
std::string zsh_completion(const Program& program);

/// docs/faults.md
std::string fault_reference();

} // namespace jobkit
