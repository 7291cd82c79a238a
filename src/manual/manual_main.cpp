// Run by the build: write-manual FOLDER fills that folder as share/ is laid out.
#include "manual/manual.hpp"
#include "sys/files.hpp"

namespace {

using namespace jobkit;

Status write_all(const Path& folder) {
    std::map<Path, std::string> files{{"doc/jobkit/faults.md", fault_reference()}};
    for (const Program& program : {jobkit_tool(), env_check_tool()}) {
        for (const auto& [name, text] : man_pages(program)) {
            files["man/man1/" + name] = text;
        }
        files["bash-completion/completions/" + program.name] = bash_completion(program);
        files["zsh/site-functions/_" + program.name] = zsh_completion(program);
    }
    remove_tree(folder / "man");
    for (const auto& [name, text] : files) {
        TRY(make_folders((folder / name).parent_path()));
        TRY(write_file(folder / name, text));
    }
    return {};
}

} // namespace

int main(int argc, char** argv) {
    Report report(Environment::of_this_process(), stderr);
    return argc != 2 ? exit_could_not_run : report.finish(write_all(argv[1]).map([] { return 0; }));
}
