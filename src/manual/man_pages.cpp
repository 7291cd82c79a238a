#include "manual/manual.hpp"

#include <fmt/format.h>

namespace jobkit {
namespace {

constexpr std::string_view last_sections = R"(.SH EXIT STATUS
0 if all is well, warnings allowed; 1 if an error was found; 2 for wrong usage, or if it could not find out.
\fBjobkit run\fR and \fBjobkit wait\fR exit with the job's status.
.SH SEE ALSO
\fBjobkit\fR(1), \fBenv\-check\fR(1), and the manual in share/doc/jobkit
)";

std::string roff(std::string_view text) {
    return "\\&" + replace_all(replace_all(replace_all(text, "\\", "\\e"), "-", "\\-"), "'", "\\(aq");
}

std::string page_name(const Program& program, const Command& command) {
    return replace_all(full_name(program, command), " ", "-");
}

std::string page(const std::string& name, std::string_view summary, const std::string& synopsis,
                 const std::string& body, std::string_view example) {
    return fmt::format(".TH {} 1 \"\" \"jobkit " JOBKIT_VERSION
                       "\"\n.SH NAME\n{} \\- {}\n.SH SYNOPSIS\n{}\n{}.SH EXAMPLE\n.nf\n{}\n.fi\n{}",
                       name, name, roff(summary).substr(2), roff(synopsis), body, roff(example), last_sections);
}

std::string command_page(const Program& program, const Command& command) {
    std::string synopsis = full_name(program, command) + " [OPTION...]";
    std::string options = ".SH OPTIONS\n";
    for (const Option& option : options_of(command)) {
        const Strings names = spellings(option);
        synopsis += names.empty() ? fmt::format(" [{}]", option.names) : "";
        options += fmt::format(".TP\n\\fB{}\\fR \\fI{}\\fR\n{}\n",
                               roff(names.empty() ? std::string(option.names) : join(names, ", ")),
                               roff(names.empty() ? "" : option.value_name), roff(option.help));
    }
    const bool runs_command = command.takes_command && !command.name.empty();
    return page(page_name(program, command), command.summary, synopsis + (runs_command ? " [-- COMMAND...]" : ""),
                options, command.example);
}

} // namespace

std::string full_name(const Program& program, const Command& command) {
    return command.name.empty() ? program.name : program.name + " " + command.name;
}

Strings spellings(const Option& option) {
    return option.names.starts_with('-') ? fields(cut(option.names, "{").before, ",") : Strings{};
}

std::map<std::string, std::string> man_pages(const Program& program) {
    std::map<std::string, std::string> pages;
    std::string commands = ".SH COMMANDS\n";
    for (const Command& command : program.commands) {
        pages[page_name(program, command) + ".1"] = command_page(program, command);
        commands += fmt::format(".TP\n\\fB{}\\fR(1)\n{}\n", roff(page_name(program, command)), roff(command.summary));
    }
    // A program without subcommands has its page already.
    pages.emplace(program.name + ".1", page(program.name, program.summary, program.name + " COMMAND [OPTION...]",
                                            commands, program.example));
    return pages;
}

} // namespace jobkit
