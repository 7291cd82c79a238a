// Commands describe their options as data, and only parser.cpp sees CLI11, which is slow to compile.
#pragma once

#include "cli/output.hpp"

#include <span>

namespace jobkit {

struct Option {
    /// As CLI11 takes them: "-t,--time", or "JOB" for a positional one, with "..." if it repeats.
    /// The first long name is its key.
    std::string_view names;
    /// Empty for a switch.
    std::string_view value_name;
    std::string_view help;
    std::string_view group = "Options";
};

/// What the user typed.
struct Arguments {
    /// For each option that was given, by key, its values in order.
    std::map<std::string, Strings, std::less<>> options;
    /// What follows `--`.
    std::optional<Strings> command;

    bool has(std::string_view key) const { return options.contains(key); }
    Strings values(std::string_view key) const { return has(key) ? options.find(key)->second : Strings{}; }
    /// The last value given, or empty.
    std::string value(std::string_view key) const { return has(key) ? options.find(key)->second.back() : ""; }
};

struct Command {
    /// Such as "submit" or "site show". Empty for a program without subcommands.
    std::string name;
    std::string_view summary;
    std::string_view example;
    std::vector<Option> options;
    Result<int> (*run)(const Arguments&, const Environment&, Report&);
    bool takes_command = false;
};

struct Program {
    std::string name;
    std::string_view summary;
    std::string_view example;
    std::vector<Command> commands;
    std::FILE* findings_stream;
};

/// Its own, and --json, which every command has.
std::vector<Option> options_of(const Command& command);

/// "time" for "-t,--time".
std::string key_of(const Option& option);

/// Parses the command line, runs the command and returns the exit status.
int run_program(const Program& program, int argc, char** argv);

Program jobkit_tool();
Program env_check_tool();

Command init_command();
Command build_command();
Command script_command();
Command check_command();
Command convert_command();
Command submit_command();
Command run_command();
Command shell_command();
Command status_command();
Command logs_command();
Command wait_command();
Command cancel_command();
Command explain_command();
Command retry_command();
Command report_command();
Command bundle_command();
Command site_list_command();
Command site_show_command();
Command site_probe_command();
Command env_check_command();

} // namespace jobkit
