#include "base/finding.hpp"

#include "base/fault_text.hpp"
#include "base/text.hpp"

#include <algorithm>

namespace jobkit {

std::string_view Position::line_text() const {
    if (!file || line < 1 || !excerpt.empty()) {
        return excerpt;
    }
    std::string_view rest = file->text;
    for (int skipped = 1; skipped < line; ++skipped) {
        rest = cut(rest, "\n").after;
    }
    return trim(cut(rest, "\n").before);
}

std::string Fault::fix() const {
    return std::string(text_of(*this)["fix"]);
}

std::string_view name_of(Severity severity) {
    return severity == Severity::error ? "error" : severity == Severity::warning ? "warning" : "note";
}

Finding Finding::at(Position where) && {
    position = std::move(where);
    return std::move(*this);
}

Finding Finding::with_evidence(std::string text) && {
    evidence = std::move(text);
    return std::move(*this);
}

Finding Finding::with_fix(std::string text) && {
    fix = std::move(text);
    return std::move(*this);
}

Finding Finding::with_mend(std::optional<Mend> change) && {
    mend = std::move(change);
    return std::move(*this);
}

Finding Finding::with_edit(Edit edit) && {
    edits.push_back(std::move(edit));
    return std::move(*this);
}

Finding finding(Severity severity, const Fault& fault, std::string message) {
    return {std::string(fault.id), severity, std::move(message), {}, fault.fix(), {}};
}

Finding error(const Fault& fault, std::string message) {
    return finding(Severity::error, fault, std::move(message));
}

Finding warning(const Fault& fault, std::string message) {
    return finding(Severity::warning, fault, std::move(message));
}

Finding note(const Fault& fault, std::string message) {
    return finding(Severity::note, fault, std::move(message));
}

std::size_t count_of(Severity severity, const Findings& findings) {
    return std::ranges::count(findings, severity, &Finding::severity);
}

bool has_error(const Findings& findings) {
    return std::ranges::any_of(findings, [](const Finding& one) { return one.severity == Severity::error; });
}

} // namespace jobkit
