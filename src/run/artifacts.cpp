#include "run/artifacts.hpp"

#include "records/state.hpp"
#include "sys/files.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <set>

namespace jobkit {
namespace {

using Json = nlohmann::json;

struct Target {
    std::string type;
    /// From the tree, or absolute if outside it.
    Path artifact;
    Strings dependencies;
};

Json read_reply(const Path& tree, const std::string& name) {
    const Json reply = Json::parse(read_or_empty(tree / ".cmake/api/v1/reply" / name), nullptr, false);
    return reply.is_object() ? reply : Json::object();
}

std::map<std::string, Target> read_targets(const Path& tree) {
    Strings indexes = names_in(tree / ".cmake/api/v1/reply");
    std::erase_if(indexes, [](const std::string& name) { return !name.starts_with("index-"); });
    const Json index = read_reply(tree, indexes.empty() ? "" : indexes.back());
    const Json model = read_reply(tree, index.value("/reply/codemodel-v2/jsonFile"_json_pointer, ""));

    std::map<std::string, Target> targets;
    for (const Json& entry : model.value("/configurations/0/targets"_json_pointer, Json::array())) {
        const Json details = read_reply(tree, entry.value("jsonFile", ""));
        Target& target = targets[entry.value("name", "")];
        target.type = details.value("type", "");
        target.artifact = details.value("/artifacts/0/path"_json_pointer, "");
        for (const Json& dependency : details.value("dependencies", Json::array())) {
            target.dependencies.emplace_back(cut(dependency.value("id", ""), "::@").before);
        }
    }
    return targets;
}

/// A shared library comes with its links: libx.so, libx.so.1 and libx.so.1.2.
std::vector<Path> files_of(const Path& tree, const Target& target) {
    const std::string name = target.artifact.filename();
    std::vector<Path> files;
    for (const std::string& other : names_in((tree / target.artifact).parent_path())) {
        if (other == name || (target.type != "EXECUTABLE" && other.starts_with(name + "."))) {
            files.push_back(target.artifact.parent_path() / other);
        }
    }
    return files;
}

Status copy_files(const Path& tree, const std::vector<Path>& files, const Path& destination) {
    for (const Path& file : files) {
        const Path copy = destination / file.relative_path();
        TRY(make_folders(copy.parent_path()));
        std::error_code problem;
        if (!std::filesystem::copy_file(tree / file, copy, problem)) {
            errno = problem.value();
            return cannot_write(copy);
        }
    }
    return {};
}

} // namespace

Status request_artifact_list(const Path& tree) {
    TRY(make_folders(tree / ".cmake/api/v1/query"));
    return write_file(tree / ".cmake/api/v1/query/codemodel-v2", "");
}

bool has_program(const Path& tree, const std::string& target) {
    return read_targets(tree)[target].type == "EXECUTABLE";
}

Result<std::vector<Path>> freeze_programs(const Path& tree, const std::string& target, const Path& store) {
    std::map<std::string, Target> targets = read_targets(tree);
    Strings pending = targets.contains(target) ? Strings{target} : keys_of(targets);
    std::set<std::string> seen;
    std::vector<Path> files;
    std::vector<Path> programs;
    for (std::size_t next = 0; next < pending.size(); ++next) {
        if (!seen.insert(pending[next]).second) {
            continue;
        }
        const Target& made = targets[pending[next]];
        append(pending, made.dependencies);
        if (made.type == "EXECUTABLE" || made.type == "SHARED_LIBRARY" || made.type == "MODULE_LIBRARY") {
            const std::vector<Path> own = files_of(tree, made);
            append(files, own);
            append(programs, made.type == "EXECUTABLE" ? own : std::vector<Path>{});
        }
    }
    if (programs.empty()) {
        return fail(error(fault::build_failed, "the build made no program")
                        .with_fix("set target under [build] to a name from add_executable, with CMake 3.14 or later"));
    }

    std::string state = tree.string();
    for (const Path& file : files) {
        state += fmt::format("\n{} {}", file.string(), stamp_of(tree / file).value_or(FileStamp{}).text());
    }
    const Path frozen =
        TRY(fill_once(store / fmt::format("{}-{}", programs.front().filename().string(), fingerprint(state)),
                      [&](const Path& draft) { return copy_files(tree, files, draft); }));
    for (Path& program : programs) {
        program = frozen / program.relative_path();
    }
    return programs;
}

} // namespace jobkit
