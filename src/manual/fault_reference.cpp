#include "base/fault_text.hpp"
#include "manual/manual.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace jobkit {
namespace {

/// The texts are plain, but for their backticks.
std::string as_cell(std::string_view text) {
    std::string cell;
    for (bool is_code = false; const char character : text) {
        is_code = is_code != (character == '`');
        cell += character == '|' || (!is_code && contains("$*<[~", {&character, 1})) ? "\\" : "";
        cell += character;
    }
    return cell;
}

} // namespace

std::string fault_reference() {
    std::string page = R"(# Faults

Every finding has one of these ids, and `jobkit explain ID` prints its entry. A finding often has a more exact fix than
the one here. "Log" marks the faults that `explain` knows by their words in a log.

This page is written by `env/update-docs` from [src/base/faults](../src/base/faults).
)";
    for (const EmbeddedFile& file : fault_files()) {
        page += fmt::format("\n#{}\n\n| Id | Meaning | Fix | Log |\n|---|---|---|---|\n", cut(file.text, "\n").before);
        for (const FaultText& fault : fault_texts(file)) {
            const bool shows_in_logs = std::ranges::any_of(fault.entries(), [](const auto& entry) {
                return is_one_of(entry.first, "proof fatal slip clue crash late echo");
            });
            page += fmt::format("| `{}` | {}{}{} | {} | {} |\n", fault.id, as_cell(fault["what"]),
                                fault["more"].empty() ? "" : ". ", as_cell(fault["more"]), as_cell(fault["fix"]),
                                shows_in_logs ? "yes" : "");
        }
    }
    return page;
}

} // namespace jobkit
