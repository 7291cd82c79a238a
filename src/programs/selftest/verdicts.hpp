#pragma once

#include "selftest/checks.hpp"

namespace selftest {

struct Node {
    std::string name;
    /// One for each check.
    std::vector<Outcome> outcomes;
};

struct Verdicts {
    /// The reasons for what did not pass, then the table.
    std::string text;
    bool all_pass;
};

Verdicts judge(const std::vector<Check>& checks, const std::vector<Node>& nodes);

} // namespace selftest
