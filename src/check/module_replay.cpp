#include "check/module_replay.hpp"

#include "host/modules.hpp"
#include "host/search_path.hpp"
#include "sys/files.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace jobkit {
namespace {

constexpr std::string_view replayed =
    "load add try-load try-add unload rm del delete purge swap switch sw use unuse reset restore r";
constexpr std::string_view only_reporting =
    "list li avail av spider show display whatis help keyword key search save s savelist describe disable overview "
    "category is-loaded is-avail is-saved is-used info-loaded tablelist config path paths apropos";
constexpr std::string_view harmless_options = "--force -f -q --quiet -s --silent -a --append -p --prepend "
                                              "--ignore_cache --ignore-cache --auto --no-auto -t --terse --redirect";

/// LMOD_CMD is called directly, since a start-up file would cost as much again.
constexpr const char* replay_script = R"x(exec 3>&1 >&2
if [[ $LMOD_CMD ]]; then module() { eval "$("$LMOD_CMD" bash "$@")"; }; fi
command -v module >/dev/null || source "$MODULESHOME/init/bash"
module "$@" && exec /usr/bin/env -0 >&3)x";

/// "ml a -b" means "module unload b; module load a".
std::vector<Strings> commands_of(const Strings& words) {
    const auto verb = std::find_if(words.begin() + 1, words.end(),
                                   [](const std::string& word) { return !is_one_of(word, harmless_options); });
    if (words.front() == "module" || verb == words.end() || is_one_of(*verb, replayed) ||
        is_one_of(*verb, only_reporting) || verb->starts_with("--")) {
        return {Strings(words.begin() + 1, words.end())};
    }
    std::vector<Strings> commands{{"unload"}, {"load"}};
    for (const std::string& word : Strings(verb, words.end())) {
        commands[word.starts_with('-') ? 0 : 1].push_back(word.substr(word.starts_with('-') ? 1 : 0));
    }
    std::erase_if(commands, [](const Strings& command) { return command.size() == 1; });
    return commands;
}

/// Another version of the same name, or else a name that is spelt alike.
std::string suggestion_for(const std::string& wanted, const std::vector<Module>& modules) {
    Strings names;
    Strings versions;
    for (const Module& module : modules) {
        const std::string stem = module.name.substr(0, module.name.rfind('/'));
        names.push_back(contains(wanted, "/") ? module.name : stem);
        append(versions, lower(stem) == lower(wanted.substr(0, wanted.rfind('/'))) && !contains(versions, module.name)
                             ? Strings{module.name}
                             : Strings{});
    }
    const auto near = nearest(wanted, names);
    return versions.size() > 1 && contains(wanted, "/") ? "there are " + some_of(versions, 5)
           : near || !versions.empty() ? fmt::format("did you mean {}?", near ? *near : versions.front())
                                       : fault::module_unknown.fix();
}

} // namespace

Finding explain_module_failure(const Finished& loading, const Strings& wanted, const Environment& environment) {
    // Lmod wraps its messages mid-sentence.
    const std::string said = join(fields(loading.err, " \n"), " ");
    const auto says = [&](std::initializer_list<std::string_view> phrases) {
        return std::ranges::any_of(phrases, [&](auto phrase) { return contains(said, phrase); });
    };
    const std::string evidence =
        last_lines(cut(cut(loading.err, "Please check the spelling").before, "While processing").before, 8);
    if (says({"module: command not found"})) {
        return error(fault::module_cmd_missing, "this machine has no module command");
    }
    if (says({"without these module", "At least one of these module", "missing prereq", "must be loaded first"})) {
        return error(fault::module_hierarchy, "a module needs another to be loaded first")
            .with_evidence(evidence)
            .with_fix("load first what it names");
    }
    if (says({"because these module(s) are loaded", "due to a conflict", "conflicts with", "ERROR: Conflicting"})) {
        return error(fault::module_failed, "a module conflicts with one that is loaded")
            .with_evidence(evidence)
            .with_fix("unload that one first");
    }
    const auto named = std::ranges::find_if(wanted, [&](const std::string& name) {
        return says({"\"" + name + "\"", "'" + name + "'"});
    });
    const bool is_behind = says({"cannot be loaded as requested"});
    if (loading.timed_out || (!is_behind && !says({"are unknown", "Unable to locate a modulefile"}))) {
        return note(fault::module_failed, loading.timed_out
                                              ? "the module command did not end in time"
                                              : "a module does not load here, though it may on a compute node")
            .with_evidence(evidence);
    }
    if (named == wanted.end()) {
        return error(is_behind ? fault::module_hierarchy : fault::module_unknown,
                     "a module that it needs cannot be loaded")
            .with_evidence(evidence);
    }
    AvailableModules available(environment);
    const auto hidden = std::ranges::find_if(available.all(), [&](const Module& one) {
        return names_module(*named, one.name) && !one.prerequisites.empty();
    });
    if (hidden != available.all().end()) {
        return error(fault::module_hierarchy,
                     fmt::format("{} loads only after {}", *named, join(hidden->prerequisites, " and ")))
            .with_fix(hidden->command());
    }
    return is_behind ? error(fault::module_hierarchy, *named + " loads only after another module")
                           .with_fix("load first what module spider " + *named + " names")
                     : error(fault::module_unknown, "there is no module " + *named)
                           .with_fix(suggestion_for(*named, available.all()));
}

std::optional<Finding> ModuleReplay::run(const Strings& arguments, int line, JobShell& shell) {
    Strings command{"/bin/bash", "-c", replay_script, "bash"};
    append(command, arguments);
    Environment environment = shell.for_modules;
    environment.unset("BASH_ENV");
    const Clock::time_point start = Clock::now();
    const Finished finished =
        capture(command, environment, std::chrono::ceil<Milliseconds>(time_left_)).value_or(Finished{1});
    time_left_ -= Clock::now() - start;
    // Environment Modules 3 complains, and yet returns 0.
    if (!finished.ok() || contains(finished.err, ":ERROR:")) {
        return explain_module_failure(finished, arguments, environment);
    }
    Environment after(split(finished.out, '\0'));
    for (const char* own : {"BASH_ENV", "SHLVL", "_"}) {
        shell.for_modules.has(own) ? after.set(own, shell.for_modules.get(own)) : after.unset(own);
    }
    steps_.push_back({"module " + join(arguments, " "), line, shell.for_modules, after});
    shell.follow_modules(after);
    return std::nullopt;
}

std::optional<Finding> ModuleReplay::replay(const Strings& words, int line, JobShell& shell) {
    constexpr std::size_t most_steps = 200;
    for (Strings arguments : commands_of(words)) {
        const auto is_option = [](const std::string& word) { return word.starts_with('-'); };
        const auto verb = std::ranges::find_if_not(arguments, is_option);
        if (verb == arguments.end() || is_one_of(*verb, only_reporting)) {
            continue;
        }
        const bool is_safe =
            is_one_of(*verb, replayed) && std::ranges::all_of(arguments, [&](const std::string& word) {
                return is_option(word) ? is_one_of(word, harmless_options) : is_word(word, "/._+-@:~,= ");
            });
        if (const auto meant =
                is_one_of(*verb, replayed) ? std::nullopt : nearest(*verb, {"load", "unload", "purge"})) {
            shell.lose_track("");
            return error(fault::module_failed, fmt::format("module has no command `{}`", *verb))
                .with_fix(fmt::format("did you mean {}?", *meant));
        }
        if (!is_safe || steps_.size() >= most_steps || time_left_ <= Clock::duration::zero() ||
            shell.directory.empty()) {
            shell.lose_track(fmt::format("the module command on line {}", line));
            return std::nullopt;
        }
        for (auto folder = verb + 1; is_one_of(*verb, "use unuse") && folder != arguments.end(); ++folder) {
            *folder = is_option(*folder) ? *folder : normal(shell.directory / *folder).string();
        }
        if (auto failure = run(arguments, line, shell)) {
            shell.lose_track("");
            return failure;
        }
    }
    return std::nullopt;
}

void ModuleReplay::explain_loss(const std::string& variable, const std::string& file, Finding& finding) const {
    for (const Step& step : steps_) {
        const Strings left = entries_of(step.after, variable);
        const auto had_it = [&](const std::string& entry) {
            return !contains(left, entry) && is_present(Path(entry) / file);
        };
        Strings unloaded = step.before.loaded_modules();
        std::erase_if(unloaded,
                      [&](const std::string& module) { return contains(step.after.loaded_modules(), module); });
        if (unloaded.empty() || std::ranges::none_of(entries_of(step.before, variable), had_it)) {
            continue;
        }
        const auto offered =
            std::ranges::find_if(unloaded, [&](const std::string& module) { return contains(finding.fix, module); });
        const std::string module = offered != unloaded.end() ? *offered : join(unloaded, " ");
        finding.evidence =
            fmt::format("`{}` on line {} unloads {}, which provides it", step.command, step.line, module);
        finding.fix = fmt::format("add `module load {}` after line {}", module, step.line);
    }
}

} // namespace jobkit
