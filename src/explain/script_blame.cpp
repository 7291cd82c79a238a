#include "explain/script_blame.hpp"

#include "check/check.hpp"
#include "logs/verdict.hpp"

#include <algorithm>

namespace jobkit {
namespace {

/// A directive that is ignored or lacks a unit explains only what it is about.
bool bears_on(const Finding& in_script, std::string_view effect) {
    const std::string line = lower(in_script.position.line_text());
    const bool is_directive = is_one_of(in_script.id, "directive-ignored unit-slip");
    const auto is_about = [&](std::string_view words) {
        return std::ranges::any_of(split(words, '|'), [&](std::string_view word) { return contains(line, word); });
    };
    return explains(in_script.id, effect) &&
           (!is_directive || is_about(effect == fault::host_oom.id           ? "mem"
                                      : effect == fault::time_limit.id       ? "time| -t"
                                      : effect == fault::not_enough_slots.id ? "task|node| -n|select"
                                                                             : "gpu"));
}

} // namespace

Findings check_text_of(const UserScript& script, const std::string& scheduler, const Strings& options) {
    Plan plan{.site = {.scheduler = scheduler}, .purpose = Purpose::overrides};
    plan.raw_directives = {options};
    return check_script(script, plan, Depth::text, {}).findings;
}

void blame_script(const Findings& in_script, Findings& findings) {
    const auto cause = std::ranges::find_if(in_script, [&](const Finding& one) {
        return one.severity != Severity::note && has_error(findings) && bears_on(one, findings.front().id);
    });
    if (cause != in_script.end()) {
        findings.front().severity = Severity::note;
        findings.front().message.insert(0, "after that, ");
        findings.insert(findings.begin(), *cause)->severity = Severity::error;
    }
}

Findings diagnose_log(const Scan& log) {
    Findings findings = judge({log}, {});
    const auto quoted = std::ranges::min_element(
        log.hits, {}, [](const Hit& hit) { return hit.signature->sign == Sign::script ? hit.line : INT64_MAX; });
    if (!has_error(findings) || quoted == log.hits.end() || quoted->signature->sign != Sign::script) {
        return findings;
    }
    const bool has_shebang = quoted->sequel.starts_with("#!");
    const Result<UserScript> script = as_user_script(log.file, (has_shebang ? "" : "#!/bin/bash\n") + quoted->sequel);
    const std::string scheduler = !script ? ""
                                  : contains(lower(quoted->sequel), "#sbatch")
                                      ? "slurm"
                                      : scheduler_of_script(Lines(script->cleaned));
    Findings in_script = scheduler.empty() ? Findings{} : check_text_of(*script, scheduler, {});
    // What follows the directives may be output, so only they are judged.
    std::erase_if(in_script, [](const Finding& one) {
        return !is_one_of(one.id, "directive-ignored directive-variable unit-slip");
    });
    for (Finding& one : in_script) {
        one.position.excerpt = one.position.line_text();
        one.position.line += static_cast<int>(quoted->line) - (has_shebang ? 1 : 2);
    }
    blame_script(in_script, findings);
    return findings;
}

} // namespace jobkit
