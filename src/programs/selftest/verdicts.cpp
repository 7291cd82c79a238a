#include "selftest/verdicts.hpp"

#include "common/table.hpp"

namespace selftest {
namespace {

/// Well beyond the scatter between healthy nodes, and above a PCIe link at half its width.
constexpr double slow_below = 2.0 / 3;

/// The median speed on this hardware. Of two in the middle it is the faster, so that one slow node of two shows.
double usual_speed(const std::vector<Node>& nodes, std::size_t check, const std::string& hardware) {
    std::vector<double> speeds;
    for (const Node& node : nodes) {
        const Outcome& outcome = node.outcomes[check];
        if (outcome.failure.empty() && outcome.hardware == hardware) {
            speeds.push_back(outcome.gb_per_s);
        }
    }
    std::sort(speeds.begin(), speeds.end());
    return speeds[speeds.size() / 2];
}

} // namespace

Verdicts judge(const std::vector<Check>& checks, const std::vector<Node>& nodes) {
    std::vector<table::Row> rows{{"node"}};
    for (const Check& check : checks) {
        rows[0].push_back(check.title);
    }
    rows[0].emplace_back("verdict");

    std::ostringstream out;
    std::size_t passed = 0;
    for (const Node& node : nodes) {
        table::Row& row = rows.emplace_back(table::Row{node.name});
        bool failed = false;
        bool slow = false;
        for (std::size_t check = 0; check < checks.size(); ++check) {
            const Outcome& outcome = node.outcomes[check];
            if (!outcome.failure.empty()) {
                out << node.name << ": " << outcome.failure << '\n';
                row.emplace_back("FAIL");
                failed = true;
                continue;
            }
            row.push_back(checks[check].hardware_key.empty() ? "ok" : table::fixed(outcome.gb_per_s, 1));
            const double usual = usual_speed(nodes, check, outcome.hardware);
            if (outcome.gb_per_s < slow_below * usual) {
                out << node.name << ": " << checks[check].title << " is " << row.back() << ", and its peers with "
                    << outcome.hardware << " reach " << table::fixed(usual, 1) << "\n\n";
                row.back() += " SLOW";
                slow = true;
            }
        }
        row.emplace_back(failed ? "FAIL" : slow ? "SLOW" : "pass");
        passed += failed || slow ? 0 : 1;
    }
    out << table::text(rows) << "Nodes that pass: " << passed << " of " << nodes.size() << '\n';
    return {out.str(), passed == nodes.size()};
}

} // namespace selftest
