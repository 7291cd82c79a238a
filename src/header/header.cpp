#include "header/header.hpp"

#include "base/pasted.hpp"
#include "header/reading.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace jobkit {
namespace {

/// With what word processors and web pages put in for dashes, quotes and spaces undone.
std::string in_ascii(std::string_view line, bool has_long_options) {
    std::string plain = replace_all(line, "\u00a0", " ");
    for (const std::string_view pasted : pasted_dashes) {
        const std::string dash(pasted);
        plain = replace_all(replace_all(plain, join({dash, "-"}, ""), "--"), join({"-", dash}, ""), "--");
        for (std::size_t at = plain.find(" " + dash); at != std::string::npos; at = plain.find(" " + dash, at + 1)) {
            const std::size_t name = at + 1 + dash.size();
            const bool is_long = has_long_options && name + 1 < plain.size() &&
                                 is_word(plain.substr(name + 1, 1), "") && !is_digit(plain[name + 1]);
            plain.replace(at + 1, dash.size(), is_long ? "--" : "-");
        }
        plain = replace_all(plain, dash, "-");
    }
    for (const auto& [curly, straight] : {std::pair("“", "\""), {"”", "\""}, {"‘", "'"}, {"’", "'"}}) {
        plain = replace_all(plain, curly, straight);
    }
    return plain;
}

} // namespace

const HeaderOption* Header::find(std::string_view key) const {
    const auto found = winners.find(key);
    return found != winners.end() && options[found->second].is_in_force ? &options[found->second] : nullptr;
}

std::string_view Header::title() const {
    return scheduler == "slurm" ? "Slurm" : scheduler == "torque" ? "Torque" : "OpenPBS";
}

std::optional<Bytes> Header::memory() const {
    if (job.memory || !job.memory_per_cpu || (!job.nodes && job.tasks > 1)) {
        return job.memory;
    }
    const std::int64_t tasks = divide_up(job.tasks.value_or(1), std::max(1, job.nodes.value_or(1)));
    return times(*job.memory_per_cpu, tasks * job.cpus.value_or(1));
}

void Reading::report(Finding finding, int line, const std::optional<Correction>& correction) {
    // A broken header has one cause, and may have any number of lines.
    if (constexpr std::size_t most = 100; header.findings.size() >= most) {
        return;
    }
    const std::string_view text = script[line];
    const std::string plain =
        contains(text, header.prefix()) ? in_ascii(text, header.scheduler == "slurm") : std::string(text);
    if (plain != text) {
        finding.evidence = "it has a dash, quote or space that is not ASCII, as web pages and word processors make";
        finding = std::move(finding).with_fix("type it again: " + plain).with_edit({line, plain});
    } else if (const std::size_t at = correction ? text.find(correction->wrong) : std::string_view::npos;
               at != std::string_view::npos) {
        finding.fix = fmt::format("write `{}`", trim(correction->right));
        finding.edits = {{line, std::string(text).replace(at, correction->wrong.size(), correction->right)}};
    }
    header.findings.push_back(std::move(finding).at(script.at(line)));
}

void Reading::refuse(int line, const std::string& why, const std::string& fix,
                     const std::optional<Correction>& correction, const Fault& fault) {
    header.is_refused = true;
    const auto is_on_line = [&](const Finding& one) {
        return one.position.line == line && one.severity == Severity::error;
    };
    if (line == 0 || std::ranges::none_of(header.findings, is_on_line)) {
        report(error(fault, fmt::format("{} {}", header.title(), why)).with_fix(fix), line, correction);
    }
}

void Reading::refuse_value(const HeaderOption& option, const std::string& written_as, const std::string& expected) {
    const std::string& value = option.value;
    const std::string why = fmt::format("refuses `{}` for {}", value, written_as);
    if (contains(value, "$")) {
        refuse(option.line, why + ": no variable is expanded in a directive",
               "write the value, or give the option on the command line", {}, fault::directive_variable);
        return;
    }
    const bool is_slurm = header.scheduler == "slurm";
    std::optional<Correction> correction;
    if (const auto time = parse_duration(value); time && contains(written_as, "time")) {
        correction = {value, clock_text(*time)};
    } else if (const auto size = parse_memory(value); size && contains(written_as, "mem")) {
        correction = {value, is_slurm ? memory_text(*size) : lower(memory_text(*size)) + "b"};
    } else if (value.size() > 1 && value.starts_with('=')) {
        correction = {value, " " + value.substr(1)};
    }
    refuse(option.line, why, "write " + expected, correction);
}

std::optional<Correction> Reading::correction_for_stray(const HeaderWord& word) const {
    const HeaderOption* last = header.options.empty() ? nullptr : &header.options.back();
    if (word.text == "=") {
        return Correction{" = ", "="};
    }
    if (last != nullptr && last->line == word.line && (contains(last->key, "mem") || last->key == "tmp") &&
        to_count(last->value) && parse_memory(last->value + word.text)) {
        return Correction{last->value + " " + word.text, last->value + word.text};
    }
    return std::nullopt;
}

void Reading::add(HeaderOption option, bool first_wins) {
    const auto [known, is_new] = header.winners.try_emplace(option.key, header.options.size());
    if (!is_new && first_wins) {
        option.is_in_force = false;
    } else if (!is_new) {
        header.options[std::exchange(known->second, header.options.size())].is_in_force = false;
    }
    header.options.push_back(std::move(option));
}

void Reading::set_origin(const std::string& job_key, std::string_view option_key) {
    if (const HeaderOption* option = header.find(option_key)) {
        header.job.origins[job_key] = script.at(option->line);
    }
}

std::optional<int> to_count(std::string_view text) {
    const auto number = !text.empty() && is_digit(text.front()) ? to_integer(text) : std::nullopt;
    return number && *number <= INT32_MAX ? std::optional(static_cast<int>(*number)) : std::nullopt;
}

int product(std::int64_t one, std::int64_t other) {
    return static_cast<int>(std::min<std::int64_t>(one * other, INT32_MAX));
}

Bytes times(Bytes size, std::int64_t count) {
    constexpr Bytes most = Bytes{1} << 62;
    return count > 0 && size > most / count ? most : size * count;
}

Header read_header(const Lines& script, const std::string& scheduler, const Strings& overrides,
                   const Environment& environment) {
    Reading reading(script, scheduler);
    if (scheduler == "slurm") {
        read_slurm_header(reading, overrides, environment);
    } else {
        read_pbs_header(reading, overrides);
    }
    Header& header = reading.header;
    const auto sounds_like_gpu = [](const HeaderOption& option) {
        const std::string text = lower(option.key + " " + option.value);
        return !contains(Strings{"job-name", "output", "error", "-N", "-o", "-e", "comment", "chdir"}, option.key) &&
               (contains(text, "gpu") || contains(text, "gres") || contains(text, "accel") ||
                option.key == "exclusive");
    };
    header.may_have_gpus = std::ranges::any_of(header.options, sounds_like_gpu);
    return std::move(header);
}

std::string scheduler_of_script(const Lines& script, const std::string& preferred_pbs) {
    // The first decides. Letter case and indentation are slips, which the right reader should report.
    std::string first;
    for (int number = 1; number <= script.count() && first.empty(); ++number) {
        const std::string start = lower(trim(script[number]).substr(0, 7));
        first = start == "#sbatch" ? "slurm" : start.starts_with("#pbs") && contains(script[number], "-") ? "pbs" : "";
    }
    if (first != "pbs") {
        return first;
    }
    // sbatch reads both kinds, so a script with both is taken to be its.
    if (contains(script.text(), "\n#SBATCH") && preferred_pbs.empty()) {
        return "slurm";
    }
    if (!preferred_pbs.empty()) {
        return preferred_pbs;
    }
    const Header torque = read_header(script, "torque");
    const Header openpbs = read_header(script, "openpbs");
    if (std::ranges::count(torque.options, "select", &HeaderOption::key) > 0 || openpbs.find("select") != nullptr) {
        return "openpbs";
    }
    const std::size_t torque_errors = count_of(Severity::error, torque.findings);
    if (const std::size_t openpbs_errors = count_of(Severity::error, openpbs.findings);
        torque_errors != openpbs_errors) {
        return torque_errors < openpbs_errors ? "torque" : "openpbs";
    }
    if (contains(script.text(), "PBS_ARRAYID") != contains(script.text(), "PBS_ARRAY_INDEX")) {
        return contains(script.text(), "PBS_ARRAYID") ? "torque" : "openpbs";
    }
    return openpbs.find("ncpus") != nullptr || openpbs.find("ngpus") != nullptr ? "openpbs" : "torque";
}

} // namespace jobkit
