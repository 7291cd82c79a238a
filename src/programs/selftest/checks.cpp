#include "selftest/checks.hpp"

#include "common/world.hpp"

#include <sys/wait.h>

#include <cstdio>
#include <cstdlib>
#include <iomanip>
#include <sstream>

namespace selftest {
namespace {

/// A GPU that hangs must not keep the other nodes from their verdicts.
constexpr int most_seconds = 120;
constexpr int timed_out = 124;

struct Finished {
    int status;
    std::string output;
};

Finished run_alone(const std::string& command) {
    std::string line = "unset";
    for (const std::string& variable : parallel::launcher_variables()) {
        line += " " + variable;
    }
#ifdef ENV_CHECK_FOLDER
    ::setenv("jobkit_tools", ENV_CHECK_FOLDER, 1);
    line += R"(; PATH="$PATH:$jobkit_tools")";
#endif
    line += "; timeout -k 5 " + std::to_string(most_seconds) + " " + command + " </dev/null 2>&1";
    // NOLINTNEXTLINE(bugprone-command-processor): the line is made of this program's constants
    std::FILE* pipe = ::popen(line.c_str(), "r");
    if (pipe == nullptr) {
        return {-1, "cannot start a shell\n"};
    }
    std::string output;
    for (int byte = std::fgetc(pipe); byte != EOF; byte = std::fgetc(pipe)) {
        output += static_cast<char>(byte);
    }
    const int status = ::pclose(pipe);
    return {WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status), output};
}

/// What follows the key in a JSON object of the sample programs.
std::istringstream value_of(const std::string& key, const std::string& json) {
    const std::string label = '"' + key + "\": ";
    const std::size_t at = json.find(label);
    return std::istringstream(at == std::string::npos ? "" : json.substr(at + label.size()));
}

} // namespace

std::vector<Check> checks(bool with_gpu) {
    // The generated digits are the same everywhere, and so is their count.
    const Check count{"count3s GB/s", "count3s --size 256M --repeat 21 --json", R"("count": 27264365,)", "hardware"};
    if (!with_gpu) {
        return {{"env-check", "env-check count3s"}, count};
    }
    const std::string copy = "gpu-bench copy --json";
    // A build without CUDA uses OpenCL, whose device may be a CPU.
    const std::string on_gpu = R"("device_type": "gpu")";
    return {{"env-check", "env-check --require gpu gpu-add gpu-bench count3s"},
            {"gpu-add", "gpu-add", "2+7=9"},
            {"copy GB/s", copy, on_gpu, "device"},
            {"from host GB/s", copy + " --variant from-host", on_gpu, "device"},
            count};
}

Outcome run(const Check& check) {
    const auto [status, output] = run_alone(check.command);
    Outcome outcome;
    std::string reason;
    if (status == timed_out) {
        reason = "did not end within " + std::to_string(most_seconds) + " s";
    } else if (status != 0) {
        reason = "ended with status " + std::to_string(status);
    } else if (output.find(check.expected) == std::string::npos) {
        reason = "did not print " + check.expected;
    } else if (!check.hardware_key.empty()) {
        value_of(check.hardware_key, output) >> std::quoted(outcome.hardware);
        reason = value_of("gb_per_s", output) >> outcome.gb_per_s ? "" : "reported no speed";
    }
    outcome.failure = reason.empty() ? "" : "`" + check.command + "` " + reason + "\n" + output;
    return outcome;
}

} // namespace selftest
