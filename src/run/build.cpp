#include "run/build.hpp"

#include "check/job_modules.hpp"
#include "records/state.hpp"
#include "run/artifacts.hpp"
#include "sys/files.hpp"
#include "sys/process.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sched.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>

namespace jobkit {
namespace {

constexpr std::string_view toolchain_programs = "cmake cc c++ gcc g++ gfortran nvcc mpicc mpicxx mpifort";
constexpr std::string_view compiler_variables = "CC CXX FC CUDACXX CUDAHOSTCXX";
constexpr std::string_view toolchain_variables =
    "LOADEDMODULES CFLAGS CXXFLAGS FFLAGS CUDAFLAGS CUDAARCHS LDFLAGS CPATH CPLUS_INCLUDE_PATH LIBRARY_PATH "
    "CMAKE_PREFIX_PATH CMAKE_GENERATOR CMAKE_TOOLCHAIN_FILE CONDA_PREFIX CUDA_HOME MPI_HOME";

/// Everything that CMake would cache and never look at again.
std::string describe_toolchain(const Environment& environment) {
    Strings programs = fields(toolchain_programs, " ");
    std::string description;
    for (const std::string& variable : fields(compiler_variables, " ")) {
        append(programs, fields(environment.get(variable), " "));
        description += fmt::format("{}={}\n", variable, environment.get(variable));
    }
    for (const std::string& variable : fields(toolchain_variables, " ")) {
        description += fmt::format("{}={}\n", variable, environment.get(variable));
    }
    for (const std::string& program : programs) {
        const auto path = environment.which(program);
        if (const auto stamp = path ? stamp_of(*path) : std::nullopt) {
            description += fmt::format("{} is {} {}\n", program, resolved(*path).string(), stamp->text());
        }
    }
    return description;
}

Result<Path> unpack_headers(const Environment& environment) {
    std::string everything;
    for (const EmbeddedFile& header : cli11_headers()) {
        everything += header.text;
    }
    return fill_once(TRY(state_folder(environment)) / "include" / fingerprint(everything),
                     [](const Path& draft) -> Status {
                         for (const EmbeddedFile& header : cli11_headers()) {
                             TRY(make_folders((draft / header.name).parent_path()));
                             TRY(create_file(draft / header.name, header.text));
                         }
                         return {};
                     });
}

/// Login nodes are shared.
int parallel_jobs() {
    constexpr int most = 4;
    cpu_set_t cpus{};
    ::sched_getaffinity(0, sizeof cpus, &cpus);
    return std::clamp(CPU_COUNT(&cpus), 1, most);
}

/// On a terminal CMake shows its progress. Elsewhere only its warnings and errors are passed on.
Status run_cmake(Strings arguments, const Environment& environment, const Plan& plan, Observer& observer) {
    arguments.insert(arguments.begin(), "cmake");
    const Finding failed =
        error(fault::build_failed, "cannot build " + plan.job.build->source.string()).at(plan.job.origin("build"));
    if (::isatty(STDERR_FILENO) != 0) {
        return TRY(run_with(arguments, environment, {-1, STDERR_FILENO, STDERR_FILENO})) == 0 ? Status{} : fail(failed);
    }
    const Finished cmake = TRY(capture(arguments, environment, std::chrono::days(7)));
    if (!cmake.ok()) {
        return fail(Finding(failed).with_evidence(last_lines(cmake.out, 8) + "\n" + last_lines(cmake.err, 200)));
    }
    if (!trim(cmake.err).empty()) {
        observer.progress(trim(cmake.err));
    }
    return {};
}

Status require_source(const Plan& plan) {
    const Path& source = plan.job.build->source;
    if (is_present(source / "CMakeLists.txt")) {
        return {};
    }
    return fail(error(fault::path_missing, fmt::format("there is no CMakeLists.txt in {}", resolved(source).string()))
                    .at(plan.job.origin("build"))
                    .with_fix("set source under [build], as a path from the job file's folder"));
}

} // namespace

Result<std::vector<Path>> build(const Plan& plan, const Environment& environment, Observer& observer) {
    const Build& wanted = *plan.job.build;
    TRY(require_source(plan));
    const Environment loaded = TRY(load_modules(plan, environment));
    observer.found_all(check_stray_modules(plan, environment, loaded));
    if (!loaded.which("cmake")) {
        return fail(error(fault::path_missing, "there is no cmake on PATH once the job's modules are loaded")
                        .at(plan.job.origin("modules"))
                        .with_fix(R"(add "cmake" to the job's modules)"));
    }

    // $ORIGIN lets a copy of the programs find the copy of their libraries.
    Strings configure{"-S", resolved(wanted.source), "-DCMAKE_BUILD_RPATH_USE_ORIGIN=ON"};
    append(configure, cmake_options(wanted, TRY(unpack_headers(environment))));
    // A folder for each toolchain: a cache is never stale, and switching back costs nothing.
    const std::string toolchain = join(configure, "\n") + "\n" + describe_toolchain(loaded);
    const Path state = TRY(state_folder(environment));
    const std::string project = plain_name(resolved(wanted.source).filename().string());
    const Path folder = state / "builds" / fmt::format("{}-{}", project, fingerprint(toolchain));
    TRY(make_folders(folder));

    // Several submissions at once take turns, as far as the file system has locks.
    const Descriptor lock = Descriptor::open(folder / "lock", O_RDWR | O_CREAT);
    ::flock(lock.number(), LOCK_EX);
    const Path tree = folder / "cmake";
    if (!is_present(folder / "toolchain.txt") || !is_present(tree / "CMakeCache.txt")) {
        observer.progress(fmt::format("configuring {} from scratch for this toolchain", project));
        remove_tree(folder / "toolchain.txt");
        remove_tree(tree);
        TRY(request_artifact_list(tree));
        append(configure, Strings{"-B", tree});
        TRY(run_cmake(configure, loaded, plan, observer));
        TRY(write_file(folder / "toolchain.txt", toolchain));
    } else if (!wanted.target.empty() && !has_program(tree, wanted.target)) {
        // make would not know a target that was added since the last configuration.
        TRY(run_cmake({tree}, loaded, plan, observer));
    }

    observer.progress("building " + (wanted.target.empty() ? project : wanted.target));
    Strings compile{"--build", tree, "--parallel", std::to_string(parallel_jobs())};
    append(compile, wanted.target.empty() ? Strings{} : Strings{"--target", wanted.target});
    TRY(run_cmake(compile, loaded, plan, observer));
    return freeze_programs(tree, wanted.target, state / "programs");
}

Result<ScriptLinks> prepare_programs(const Plan& plan, const Environment& environment, Observer& observer) {
    ScriptLinks links;
    if (plan.builds_in_job()) {
        TRY(require_source(plan));
        links.headers = TRY(unpack_headers(environment));
    } else if (plan.job.build) {
        for (const Path& program : TRY(build(plan, environment, observer))) {
            if (std::ranges::find(links.program_folders, program.parent_path()) == links.program_folders.end()) {
                links.program_folders.push_back(program.parent_path());
            }
        }
    }
    return links;
}

} // namespace jobkit
