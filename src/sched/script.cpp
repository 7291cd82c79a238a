#include "sched/script.hpp"

#include "base/faults.hpp"
#include "job/log_name.hpp"
#include "sched/scheduler.hpp"
#include "sched/setup_lines.hpp"
#include "shell/quote.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

namespace jobkit {
namespace {

/// sbatch and qsub both take double quotes, with a backslash before " and \.
std::string directive_word(const std::string& word) {
    if (word.find_first_of(" #'\"\\") == std::string::npos && !word.empty()) {
        return word;
    }
    const std::size_t value_at = word.starts_with("--") && is_word(cut(word, "=").before, "-") ? word.find('=') + 1 : 0;
    const std::string value = replace_all(replace_all(word.substr(value_at), "\\", "\\\\"), "\"", "\\\"");
    return fmt::format("{}\"{}\"", word.substr(0, value_at), value);
}

std::string line_if(const std::string& text) {
    return trim(text).empty() ? "" : fmt::format("{}\n", trim(text));
}

/// The parts that have something to say, with a blank line between them.
std::string paragraphs(Strings parts) {
    std::erase(parts, "");
    return join(parts, "\n");
}

/// Results that did not come back make the job a failure.
std::string return_function(const ScriptLinks& links) {
    return fmt::format("jobkit_return() {{ bash {} || jobkit_status=1; }}\n", quote(links.snapshot_return.string()));
}

std::string enter_snapshot(const ScriptLinks& links) {
    return links.snapshot.empty() ? ""
                                  : fmt::format("cd {}\nexport SLURM_SUBMIT_DIR=$PWD PBS_O_WORKDIR=$PWD\n",
                                                quote(links.snapshot.string()));
}

class Writer {
  public:
    Writer(const Plan& plan, const ScriptLinks& links)
        : plan_(plan), job_(plan.job), links_(links), dialect_(scheduler_of(plan.site).dialect(plan)),
          placeholders_(sweep_variables(plan.job)) {}

    Result<std::string> batch() const {
        return paragraphs({TRY(header()), module_init_lines(job_, plan_.site),
                           "set -eo pipefail\n" + find_point() + exit_traps() + line_if(dialect_.enter_directory) +
                               open_log() + enter_snapshot(links_),
                           TRY(guards()), module_lines(job_, plan_.site), sweep_values(), variables(), build(),
                           TRY(command())});
    }

    std::string interactive() const {
        // After ~/.bashrc, which may load modules of its own. A step that fails leaves the prompt, and the allocation.
        const std::string start_up =
            paragraphs({"[[ ! -r ~/.bashrc ]] || source ~/.bashrc\n", module_init_lines(job_, plan_.site),
                        line_if(dialect_.enter_directory), module_lines(job_, plan_.site), variables(), exit_traps(),
                        build(), line_if(dialect_.shell_text_setup), setup_for_own_launcher()});
        return fmt::format("#!/bin/bash\nexec /bin/bash --rcfile <(printf %s {}) -i\n", quote(start_up));
    }

  private:
    bool launches() const { return !job_.argv.empty() && plan_.tasks() > 1; }
    bool builds_here() const { return job_.build && links_.program_folders.empty(); }
    bool writes_hostfile() const {
        return launches() && !dialect_.list_hosts.empty() && contains(plan_.site.launcher.command, "{hostfile}");
    }
    bool is_renumbered() const { return job_.is_sweep() && plan_.indices != plan_.points; }
    std::string point_variable() const { return is_renumbered() ? "jobkit_point" : dialect_.point_variable; }
    std::string point() const { return fmt::format(R"("${}")", point_variable()); }

    std::string find_point() const {
        const Indices& points = plan_.points;
        if (!is_renumbered() || !plan_.is_array()) {
            return is_renumbered() ? fmt::format("jobkit_point={}\n", points.front()) : "";
        }
        return points.back() - points.front() < std::ssize(points)
                   ? fmt::format("jobkit_point=$(({} + {}))\n", dialect_.point_variable, points.front())
                   : fmt::format("jobkit_points=({})\njobkit_point=${{jobkit_points[{}]}}\n", fmt::join(points, " "),
                                 dialect_.point_variable);
    }

    Result<std::string> guards() const {
        if (links_.must_have_succeeded.empty() && scheduler_of(plan_.site).overlooks_failed_tasks() &&
            std::ranges::any_of(job_.after, is_array_id)) {
            return fail(unguarded_dependency(plan_));
        }
        std::string lines;
        for (const auto& [folder, count] : links_.must_have_succeeded) {
            lines += fmt::format(R"(# OpenPBS starts this job even if tasks of the array before it have failed.
if (($(find {} -name '{}*' -exec cat {{}} + | grep -cx 0) < {})); then
    echo 'jobkit: a job before this one failed'
    exit {}
fi
)",
                                 quote(folder.string()), exit_record_stem, count, exit_terminated);
        }
        return lines;
    }

    Result<std::string> header() const {
        std::string lines = "#!/bin/bash\n";
        for (const Directive& directive : TRY(scheduler_of(plan_.site).directives(plan_))) {
            lines += directive_line(dialect_.directive_prefix, directive);
        }
        return lines;
    }

    std::string exit_traps() const {
        std::string lines;
        Strings actions;
        if (!links_.snapshot.empty()) {
            lines += return_function(links_);
        }
        if (!links_.record_folder.empty()) {
            const std::string stem = quote((links_.record_folder / exit_record_stem).string());
            lines += "# The exit status, for when the scheduler has forgotten the job. A signal must not leave a 0.\n";
            lines += fmt::format("jobkit_record={}{}\n", stem, job_.is_sweep() ? point() : "");
            lines += fmt::format("echo start \"$(date +%s.%N)\" {} 2>/dev/null >\"$jobkit_record\" || true\n",
                                 dialect_.job_id);
            lines += fmt::format("trap 'exit {}' HUP INT TERM USR1 USR2 XCPU\n", exit_terminated);
            actions.emplace_back(R"({ echo $?; date "+end %s.%N"; times; } 2>/dev/null >>"$jobkit_record" || true)");
        }
        Strings temporary;
        append(temporary, builds_here() ? Strings{"jobkit_build"} : Strings{});
        append(temporary, writes_hostfile() ? Strings{"jobkit_hosts"} : Strings{});
        if (!temporary.empty()) {
            // Emptied first: a value from the submitting shell must never be removed.
            lines += join(temporary, "='' ") + "=''\n";
            actions.push_back(fmt::format(R"(rm -rf "${}" || true)", join(temporary, R"(" "$)")));
        }
        if (!links_.snapshot.empty()) {
            // The build goes first, or it would be brought back. The record is last, and tells whether the rest worked.
            const std::string record = links_.record_folder.empty() ? "" : actions.front();
            actions.erase(actions.begin(), actions.begin() + (record.empty() ? 0 : 1));
            actions.insert(actions.begin(), "jobkit_status=$?");
            actions.emplace_back("jobkit_return");
            append(actions, record.empty() ? Strings{} : Strings{replace_all(record, "$?", R"("$jobkit_status")")});
            actions.emplace_back(R"(exit "$jobkit_status")");
        }
        return actions.empty() ? "" : fmt::format("{}trap '{}' EXIT\n", lines, join(actions, "; "));
    }

    std::string open_log() const {
        const bool wants_own_log = job_.origins.contains("output") || !links_.record_folder.empty();
        if (dialect_.misnamed_log.empty() && (dialect_.job_number.empty() || !wants_own_log)) {
            return "";
        }
        const std::string& number = dialect_.misnamed_log.empty() ? dialect_.job_number : dialect_.job_id;
        std::string log;
        for (const LogNamePart& part : parse_log_name(job_.output)) {
            log += part.field == 'j' ? number : part.field == 'a' ? point() : quote(part.text);
        }
        return dialect_.misnamed_log.empty()
                   ? fmt::format("exec >{} 2>&1 # PBS would show nothing until the job ends\n", log)
                   : fmt::format("mv -- {} {} || true # named after the point, not the index\n", dialect_.misnamed_log,
                                 log);
    }

    std::string sweep_values() const {
        std::string lines;
        std::int64_t stride = job_.points();
        for (const SweepAxis& axis : job_.sweep) {
            stride /= std::ssize(axis.values);
            Strings values;
            for (const std::string& value : axis.values) {
                values.push_back(quote(value) == value && contains(value, ",") ? "'" + value + "'" : quote(value));
            }
            const std::string index = job_.is_sweep()
                                          ? fmt::format("{}{} % {}", point_variable(),
                                                        stride > 1 ? fmt::format(" / {}", stride) : "", values.size())
                                          : "0";
            lines += fmt::format("sweep=({})\nexport {}=\"${{sweep[{}]}}\"\n", join(values, " "),
                                 placeholders_.at(axis.name), index);
        }
        return lines;
    }

    std::string variables() const {
        const bool sets_threads = contains(keys_of(job_.environment), "OMP_NUM_THREADS");
        return (sets_threads ? "" : fmt::format("export OMP_NUM_THREADS={}\n", dialect_.cpus)) +
               export_lines(job_, placeholders_);
    }

    std::string build() const {
        if (!builds_here()) {
            const Strings folders(links_.program_folders.begin(), links_.program_folders.end());
            return folders.empty() ? "" : fmt::format("export PATH={}:\"$PATH\"\n", quote(join(folders, ":")));
        }
        const Build& build = *job_.build;
        const Path source = build.source.lexically_normal();
        const Path from_job_file = build.source_as_written.lexically_normal();
        std::string lines = "# Built where every node of the job can see it.\n";
        lines += fmt::format("jobkit_source={}\n", quote(source.string()));
        if (links_.headers.empty() && source != from_job_file) {
            lines +=
                fmt::format("[[ -f $jobkit_source/CMakeLists.txt ]] || jobkit_source={} # from the job file's folder\n",
                            quote(from_job_file.string()));
        }
        lines += "jobkit_build=$(mktemp -d \"$PWD/.jobkit-build.XXXXXX\")\n";
        lines += fmt::format("{{\n    cmake -S \"$jobkit_source\" -B \"$jobkit_build\" {} &&\n",
                             quote_arguments(cmake_options(build, links_.headers)));
        lines += fmt::format("        cmake --build \"$jobkit_build\"{} --parallel {}\n"
                             "}} >\"$jobkit_build/log\" 2>&1 || {{ cat \"$jobkit_build/log\"; false; }}\n",
                             build.target.empty() ? "" : " --target " + build.target, plan_.cpus());
        return lines +
               "PATH=$(find \"$jobkit_build\" -name CMakeFiles -prune -o -type f -executable -printf %h:)$PATH\n";
    }

    static std::string quote_arguments(Strings arguments) {
        std::ranges::transform(arguments, arguments.begin(), quote);
        return join(arguments, " ");
    }

    std::string setup_for_own_launcher() const {
        // On PBS it fixes the variables to pass on, which would go stale and clash with mpirun -x.
        return plan_.tasks() > 1 && dialect_.job_number.empty() ? line_if(plan_.site.launcher.setup) : "";
    }

    Result<std::string> shell_text() const {
        const auto filled = fill_shell_text(job_.shell_text, placeholders_);
        if (!filled) {
            return fail(error(fault::value_invalid, "run has a swept value in a here-document that expands nothing")
                            .at(job_.origin("run"))
                            .with_fix("take the quotes off the here-document's delimiter"));
        }
        // Every scheduler refuses a script with a carriage return before a line end.
        std::string text = contains(*filled, "\r") ? "eval " + quote(*filled) : *filled;
        // Slurm's --signal=B: is for the script's own shell.
        const bool is_signalled = std::ranges::any_of(
            plan_.raw_directives, [](const Directive& directive) { return directive.front().starts_with("--signal"); });
        if ((contains(text, "exec ") || contains(text, "trap ")) && !exit_traps().empty() && !is_signalled) {
            text = fmt::format("( # its exec or trap must not replace the trap above\n{}\n)", text);
        }
        const bool is_parallel = plan_.tasks() > 1 || plan_.cpus() > 1 || plan_.site.clean_environment;
        return (is_parallel ? line_if(dialect_.shell_text_setup) : "") + setup_for_own_launcher() + text +
               (text.ends_with('\n') ? "" : "\n");
    }

    Result<std::string> command() const {
        if (job_.argv.empty()) {
            return shell_text();
        }
        Strings words;
        bool may_hold_colon = false;
        for (const std::string& argument : job_.argv) {
            const std::string word = quote_with(argument, placeholders_);
            const bool is_swept = word != quote(argument);
            words.push_back(words.empty() && !is_swept ? quote_program(argument) : word);
            may_hold_colon = may_hold_colon || argument == ":" || (is_swept && sweeps_colon());
        }
        const std::string program = join(words, " ");
        if (!launches()) {
            return program + "\n";
        }
        std::string launcher = replace_all(plan_.site.launcher.command, "{tasks}", std::to_string(plan_.tasks()));
        launcher = replace_all(launcher, "{cpus}", dialect_.cpus);
        launcher = replace_all(launcher, "{hostfile}", writes_hostfile() ? R"("$jobkit_hosts")" : dialect_.hostfile);
        const std::string hosts =
            writes_hostfile() ? fmt::format("jobkit_hosts=$(mktemp)\n{} >\"$jobkit_hosts\" # a line for each rank\n",
                                            dialect_.list_hosts)
                              : "";
        // To srun and mpirun, what follows a lone colon is another command.
        return fmt::format("{}{}{} {}\n", line_if(plan_.site.launcher.setup), hosts, launcher,
                           may_hold_colon ? "bash -c " + quote("exec " + program) : program);
    }

    bool sweeps_colon() const {
        return std::ranges::any_of(
            job_.sweep, [](const SweepAxis& axis) { return contains(axis.values, ":") || contains(axis.values, ""); });
    }

    const Plan& plan_;
    const Job& job_;
    const ScriptLinks& links_;
    Dialect dialect_;
    Placeholders placeholders_;
};

} // namespace

std::string directive_line(std::string_view prefix, Directive directive) {
    std::ranges::transform(directive, directive.begin(), directive_word);
    return fmt::format("{} {}\n", prefix, join(directive, " "));
}

Result<std::string> batch_script(const Plan& plan, const ScriptLinks& links) {
    return Writer(plan, links).batch();
}

Strings interpreter_of(std::string_view script) {
    const Cut shebang = cut(trim(cut(cut(script, "\n").before, "#!").after), " ");
    if (!script.starts_with("#!") || shebang.before.empty()) {
        return {"/bin/bash"};
    }
    Strings argv{std::string(shebang.before)};
    append(argv, fields(shebang.after, ""));
    return argv;
}

std::string snapshot_wrapper(const std::string& directives, const Strings& run_original, const ScriptLinks& links) {
    return fmt::format(R"(#!/bin/bash
{}
set -e
{}trap 'exit {}' HUP INT TERM USR1 USR2 XCPU
trap 'jobkit_status=$?; jobkit_return; exit "$jobkit_status"' EXIT
{}{}
)",
                       directives, return_function(links), exit_terminated, enter_snapshot(links),
                       quote_command(run_original));
}

Finding unguarded_dependency(const Plan& plan) {
    return not_expressible(plan, "after", "OpenPBS starts the job even if tasks of the array failed")
        .with_fix("submit both from job files with jobkit submit, or this one when the array has succeeded");
}

std::string interactive_script(const Plan& plan, const ScriptLinks& links) {
    return Writer(plan, links).interactive();
}

Strings cmake_options(const Build& build, const Path& headers) {
    Strings options{"-DCMAKE_BUILD_TYPE=Release"};
    if (!headers.empty()) {
        options.push_back("-DCMAKE_INCLUDE_PATH=" + headers.string());
    }
    append(options, build.options);
    return options;
}

} // namespace jobkit
