#include "common/world.hpp"
#include "selftest/verdicts.hpp"

#include <algorithm>
#include <cstdlib>
#include <stdexcept>

namespace selftest {
namespace {

using parallel::World;

constexpr const char* usage = "Usage: selftest [--no-gpu]\n"
                              "Runs env-check, gpu-add, a GPU copy and count3s on each node that has an MPI rank,\n"
                              "and prints a table of the nodes that pass, fail or are much slower than their peers.\n"
                              "Example: jobkit run jobs/selftest.toml --nodes 4\n";

/// `sbatch --nodes 4` on a script for one node would otherwise pass with three untested.
void require_all_nodes(const World& world) {
    const char* allocated = std::getenv("SLURM_JOB_NUM_NODES");
    if (allocated != nullptr && std::strtol(allocated, nullptr, 10) > world.nodes()) {
        throw std::invalid_argument("the job has " + std::string(allocated) + " nodes, but this was started on " +
                                    std::to_string(world.nodes()) + ". Give --nodes to jobkit, or start it with srun");
    }
}

/// The first rank of each node works, so that nothing competes with it.
std::vector<Node> test_nodes(const World& world, const std::vector<Check>& checks) {
    const bool works = world.rank_on_node() == 0;
    std::vector<Node> ranks;
    for (const std::string& name : world.gather(works ? parallel::host_name() : "")) {
        ranks.push_back({name, {}});
    }
    for (const Check& check : checks) {
        const Outcome own = works ? run(check) : Outcome{};
        const std::vector<std::string> failures = world.gather(own.failure);
        const std::vector<std::string> hardware = world.gather(own.hardware);
        const std::vector<std::string> speeds = world.gather(std::to_string(own.gb_per_s));
        for (std::size_t rank = 0; rank < ranks.size(); ++rank) {
            ranks[rank].outcomes.push_back({failures[rank], hardware[rank], std::stod(speeds[rank])});
        }
    }
    const auto is_idle = [](const Node& rank) { return rank.name.empty(); };
    ranks.erase(std::remove_if(ranks.begin(), ranks.end(), is_idle), ranks.end());
    return ranks;
}

int run_all(const World& world, const std::vector<std::string>& arguments) {
    const auto is_given = [&](const std::string& flag) { return arguments == std::vector<std::string>{flag}; };
    if (is_given("--help") || is_given("-h")) {
        world.print(usage);
        return 0;
    }
    world.require_joined();
    world.together([&] {
        if (!arguments.empty() && !is_given("--no-gpu")) {
            throw std::invalid_argument("the only option is --no-gpu. See selftest --help");
        }
        require_all_nodes(world);
    });
    const std::vector<Check> chosen = checks(!is_given("--no-gpu"));
    const Verdicts verdicts = judge(chosen, test_nodes(world, chosen));
    world.print(verdicts.text);
    // One failing rank fails the job, and the launcher then has only one to complain of.
    return verdicts.all_pass || world.rank() != 0 ? 0 : 1;
}

} // namespace
} // namespace selftest

int main(int argc, char** argv) {
    const parallel::World world("selftest");
    try {
        return selftest::run_all(world, {argv + 1, argv + argc});
    } catch (const parallel::Stopped& stopped) {
        return stopped.exit_status;
    }
}
