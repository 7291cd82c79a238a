#include "base/faults.hpp"
#include "base/pasted.hpp"
#include "cli/command.hpp"
#include "sys/files.hpp"

#include <CLI/CLI.hpp>
#include <fmt/format.h>

namespace jobkit {
namespace {

struct Parser {
    const Command* command;
    CLI::App* app;
    std::map<std::string, CLI::Option*> options;
};

CLI::App* subcommand(CLI::App& root, const std::string& name) {
    CLI::App* app = &root;
    for (const std::string& word : fields(name, " ")) {
        app->require_subcommand(0, 1);
        const auto existing = app->get_subcommands([&](const CLI::App* one) { return one->get_name() == word; });
        app = existing.empty() ? app->add_subcommand(word, "See the " + word + " commands") : existing.front();
    }
    return app;
}

Parser declare(CLI::App& root, const Command& command) {
    Parser parser{&command, subcommand(root, command.name), {}};
    parser.app->description(std::string(command.summary));
    parser.app->footer(fmt::format("Example: {}", command.example));
    for (const Option& option : options_of(command)) {
        const auto [stem, rest, repeats] = cut(option.names, "...");
        const std::string names(stem);
        const std::string help(option.help);
        CLI::Option* declared =
            option.value_name.empty() ? parser.app->add_flag(names, help) : parser.app->add_option(names, help);
        if (!option.value_name.empty() && names.starts_with('-')) {
            declared->type_name(std::string(option.value_name))->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
        }
        if (repeats) {
            declared->expected(0, -1)->allow_extra_args();
        }
        parser.options[key_of(option)] = declared->group(std::string(option.group));
    }
    return parser;
}

/// The options or subcommands that could have stood where the parser has got to.
Strings choices_of(CLI::App& app, bool wants_option) {
    Strings choices;
    for (const CLI::App* inner : app.get_subcommands([&](const CLI::App*) { return !wants_option; })) {
        choices.push_back(inner->get_name());
    }
    for (const CLI::Option* option : app.get_options([&](const CLI::Option*) { return wants_option; })) {
        for (const std::string& name : option->get_lnames()) {
            choices.push_back("--" + name);
        }
    }
    return choices;
}

Finding unexpected(CLI::App& app, const std::string& word, bool takes_command) {
    const bool is_option = word.starts_with('-');
    const Strings choices = choices_of(app, is_option);
    Finding problem = error(fault::usage, fmt::format("unexpected `{}`", word));
    if (const std::string_view name = cut(word, "=").before;
        nearest(name, choices) || (!is_option && !choices.empty())) {
        problem.fix = suggest(name, choices);
    } else if (takes_command) {
        problem.fix = "see --help; a program and its arguments go after --";
    }
    return problem;
}

Result<int> parse_and_run(const Program& program, Strings words, const Environment& environment, Report& report) {
    CLI::App root(std::string(program.summary), program.name);
    root.allow_extras()->set_version_flag("--version", program.name + " " JOBKIT_VERSION);
    root.footer(fmt::format("Example: {}", program.example));
    std::vector<Parser> parsers;
    parsers.reserve(program.commands.size());
    for (const Command& command : program.commands) {
        parsers.push_back(declare(root, command));
    }

    Arguments arguments;
    if (const auto dashes = std::ranges::find(words, "--"); dashes != words.end()) {
        arguments.command.emplace(dashes + 1, words.end());
        words.erase(dashes, words.end());
    }
    if (contains(words, "--json")) {
        report.use_json();
    }
    for (const std::string& word : words) {
        const auto starts_word = [&](std::string_view dash) { return word.starts_with(dash); };
        if (std::ranges::any_of(pasted_dashes, starts_word) && !is_present(word)) {
            return cannot_run(
                error(fault::usage, fmt::format("unexpected `{}`", word)).with_fix(mend_for_pasted(word).value()));
        }
    }
    try {
        std::ranges::reverse(words);
        root.parse(words);
    } catch (const CLI::Success& request) {
        return root.exit(request);
    } catch (const CLI::ParseError& problem) {
        return cannot_run(error(fault::usage, problem.what()));
    }

    CLI::App* reached = &root;
    while (!reached->get_subcommands().empty()) {
        reached = reached->get_subcommands().front();
    }
    const auto parser = std::ranges::find(parsers, reached, &Parser::app);
    const bool takes_command = parser != parsers.end() && parser->command->takes_command;
    if (const Strings extras = root.remaining(true); !extras.empty() || (arguments.command && !takes_command)) {
        return cannot_run(unexpected(*reached, extras.empty() ? "--" : extras.front(), takes_command));
    }
    if (parser == parsers.end()) {
        return cannot_run(error(fault::usage, "a command is missing").with_evidence(root.help()));
    }
    for (const auto& [key, option] : parser->options) {
        if (option->count() > 0) {
            arguments.options[key] = option->results();
        }
    }
    return parser->command->run(arguments, environment, report);
}

} // namespace

std::vector<Option> options_of(const Command& command) {
    std::vector<Option> options = command.options;
    options.push_back({"--json", "", "Report as one JSON object"});
    return options;
}

std::string key_of(const Option& option) {
    const Cut dashes = cut(option.names, "--");
    return fields(dashes.found ? dashes.after : option.names, ",{.").front();
}

int run_program(const Program& program, int argc, char** argv) {
    const Environment environment = Environment::of_this_process();
    Report report(environment, program.findings_stream);
    return report.finish(parse_and_run(program, {argv + 1, argv + argc}, environment, report));
}

} // namespace jobkit
