#include "convert/translation.hpp"
#include "header/log_patterns.hpp"
#include "job/log_name.hpp"
#include "sched/scheduler.hpp"
#include "shell/quote.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace jobkit {
namespace {

void translate_directory(Translation& translation) {
    const Subject& source = translation.source;
    const std::string& chosen = translation.header.directory;
    for (const char* key : {"chdir", "-d", "-w"}) {
        translation.take(key);
    }
    const bool starts_at_submitter = source.is_slurm() || translation.take("wd") || !chosen.empty();
    const auto leaves_start = [](const ShellCommand& one) {
        return one.name() == "cd" && (one.words.size() == 1 || one.words[1].find_first_of("/$~") <= 1) &&
               !one.words.back().starts_with('.');
    };
    std::string step;
    if (translation.is_for_slurm()) {
        translation.add(chosen.empty() ? Directive{} : Directive{"--chdir=" + chosen}, {});
        const bool is_settled =
            std::ranges::any_of(source.shell.commands, leaves_start) || source.mentions("PBS_O_WORKDIR");
        step = starts_at_submitter || is_settled ? "" : R"(cd "$HOME")";
    } else if (starts_at_submitter) {
        step = chosen.starts_with('/') ? "cd " + quote(chosen)
                                       : R"(cd "$PBS_O_WORKDIR")" + (chosen.empty() ? "" : "/" + quote(chosen));
    }
    if (!step.empty() && source.interpreter.ends_with("sh")) {
        translation.prologue.insert(translation.prologue.begin(), step + " || exit");
    } else if (!step.empty()) {
        translation.warn(
            0, "the job now starts in another directory: PBS starts it in your home, and Slurm where it was submitted");
    }
}

/// As a word of shell. Empty if it has a field that a PBS job cannot fill in.
std::string as_word(const std::string& pattern, const Translation& translation) {
    const Dialect dialect = scheduler_of(translation.target).dialect({});
    const std::string& number = dialect.job_number;
    const std::string index = fmt::format(R"("${}")", dialect.point_variable);
    const std::string& name = translation.header.job.name;
    const std::map<char, std::string> fields{{'j', translation.header.array.empty() ? number : number + "_" + index},
                                             {'A', number},
                                             {'a', index},
                                             {'u', R"("$USER")"},
                                             {'N', R"x("$(hostname -s)")x"},
                                             {'x', name.empty() ? R"("$PBS_JOBNAME")" : quote(name)}};
    std::string word = pattern.starts_with('/') || translation.source.is_slurm() ? "" : R"("$PBS_O_WORKDIR"/)";
    for (const LogNamePart& part : parse_log_name(pattern)) {
        const char field = part.field == 'J' ? 'j' : part.field;
        if (field != '\0' && (!fields.contains(field) || part.width > 0)) {
            return "";
        }
        word += field == '\0' ? quote(part.text) : fields.at(field);
    }
    return word;
}

/// qsub fills nothing into a log's name, so the script opens such a log itself.
void add_pbs_log(const std::string& key, const std::string& pattern, bool is_output, bool is_joined,
                 Translation& translation) {
    const Header& header = translation.header;
    const std::string plain =
        expand_log_name(pattern, header.job.name.empty() ? std::map<char, std::string>{}
                                                         : std::map<char, std::string>{{'x', header.job.name}});
    const auto parts = parse_log_name(plain);
    if (std::ranges::all_of(parts, [](const LogNamePart& part) { return part.field == '\0'; })) {
        translation.add({}, {is_output ? "-o" : "-e", (Path(header.directory) / plain).string()});
    } else if (const std::string word = as_word(pattern, translation);
               !word.empty() && translation.source.has_shell_body) {
        translation.prologue.push_back(
            fmt::format("exec {}>{}{}", is_output ? "" : "2", word, is_joined ? " 2>&1" : ""));
    } else {
        translation.leave(key, "PBS cannot give a log this name");
    }
}

void translate_logs(Translation& translation) {
    const Header& header = translation.header;
    const bool is_from_slurm = translation.source.is_slurm();
    const std::string joining = translation.take("-j").value_or(is_from_slurm && header.errors.empty() ? "oe" : "n");
    translation.add({}, joining == "n" ? Directive{} : Directive{"-j", "oe"});
    for (const bool is_output : {true, false}) {
        const bool reads_errors = !is_output || joining == "eo";
        const std::string key = is_from_slurm ? (reads_errors ? "error" : "output") : reads_errors ? "-e" : "-o";
        if (!is_output && joining != "n") {
            translation.take(joining == "eo" ? "-o" : "-e"); // PBS writes nothing there
            continue;
        }
        const std::string given = translation.take(key).value_or("");
        const std::string pattern = is_from_slurm ? given : pbs_log_pattern(given, reads_errors ? 'e' : 'o', header);
        if (contains(pattern, "$")) {
            translation.leave(key, "a log's name cannot have this variable");
        } else if (translation.is_for_slurm()) {
            translation.add({fmt::format("--{}={}", is_output ? "output" : "error", pattern)}, {});
        } else if (!is_from_slurm && given.ends_with('/')) {
            translation.add({}, {is_output ? "-o" : "-e", given});
        } else if (!given.empty()) {
            add_pbs_log(key, pattern, is_output, joining != "n", translation);
        }
    }
}

} // namespace

void translate_places(Translation& translation) {
    translate_directory(translation);
    translate_logs(translation);
}

} // namespace jobkit
