#pragma once

#include <string>
#include <vector>

namespace selftest {

/// A column of the table.
struct Check {
    std::string title;
    std::string command;
    /// Text that its output must have.
    std::string expected = {};
    /// Set if it reports gb_per_s: the JSON key that names the hardware. Only equal hardware is compared.
    std::string hardware_key = {};
};

struct Outcome {
    /// Why it failed, and what it printed. Empty if it passed.
    std::string failure;
    std::string hardware;
    double gb_per_s = 0;
};

std::vector<Check> checks(bool with_gpu);

/// On this node alone, under a time limit.
Outcome run(const Check& check);

} // namespace selftest
