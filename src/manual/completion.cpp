#include "base/fault_text.hpp"
#include "job/job_file.hpp"
#include "manual/manual.hpp"
#include "site/catalogue.hpp"

#include <fmt/format.h>

namespace jobkit {
namespace {

std::string stems_of(std::span<const EmbeddedFile> files) {
    Strings stems;
    for (const EmbeddedFile& file : files) {
        stems.push_back(Path(file.name).stem());
    }
    return join(stems, " ");
}

/// What may follow the command, besides options and files.
std::string arguments_of(const Command& command) {
    Strings words;
    for (const FaultText& fault : command.name == "explain" ? fault_texts() : std::vector<FaultText>{}) {
        words.emplace_back(fault.id);
    }
    return command.name == "init" ? stems_of(job_templates()) : join(words, " ");
}

/// Both shells read this. From the words before the cursor, in $typed, it sets the candidates in $offer.
/// Nothing here asks the scheduler: a key press must not.
std::string offer_lines(const Program& program) {
    std::string cases = fmt::format("        *' -- '*) ;;\n        *' --site ' | *' --to ') offer='{}' ;;\n",
                                    stems_of(shipped_sites()));
    std::map<std::string, Strings, std::greater<>> next_words;
    for (const Command& command : program.commands) {
        Strings options{"--help"};
        for (const Option& option : options_of(command)) {
            append(options, spellings(option));
        }
        cases += fmt::format("        '{}'*) offer='{}'; options='{}' ;;\n",
                             command.name.empty() ? "" : " " + command.name + " ", arguments_of(command),
                             join(options, " "));
        std::string before = " ";
        for (const std::string& word : fields(command.name, " ")) {
            append(next_words[before], contains(next_words[before], word) ? Strings{} : Strings{word});
            before += word + " ";
        }
    }
    for (const auto& [before, words] : next_words) {
        cases += fmt::format("        '{}') offer='{}' ;;\n", before, join(words, " "));
    }
    return fmt::format("    local offer='' options='--help --version'\n    case $typed in\n{}    esac\n", cases);
}

} // namespace

std::string bash_completion(const Program& program) {
    return fmt::format(R"sh(# shellcheck shell=bash
_{0}() {{
    local current=${{COMP_WORDS[COMP_CWORD]}} typed=' ' word
    for word in "${{COMP_WORDS[@]:1:COMP_CWORD-1}}"; do typed+="$word "; done
{2}    [[ $current != -* ]] || offer=$options
    # With nothing to offer, bash goes on to file names.
    [[ $current || $typed != ' explain '* ]] || offer=''
    mapfile -t COMPREPLY < <(compgen -W "$offer" -- "$current")
}}
complete -o default -F _{0} {1}
)sh",
                       replace_all(program.name, "-", "_"), program.name, offer_lines(program));
}

std::string zsh_completion(const Program& program) {
    return fmt::format(R"sh(#compdef {0}
    local typed=' ' word
    for word in "${{(@)words[2,CURRENT-1]}}"; do typed+="$word "; done
{1}    [[ $PREFIX != -* ]] || offer=$options
    [[ -n $PREFIX || $typed != ' explain '* ]] || offer=''
    compadd -- ${{=offer}} || _files
)sh",
                       program.name, offer_lines(program));
}

} // namespace jobkit
