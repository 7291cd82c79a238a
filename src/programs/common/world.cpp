#include "common/world.hpp"

#include <mpi.h>
#include <omp.h>
#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <iostream>
#include <optional>
#include <stdexcept>
#include <string>

namespace parallel {
namespace {

/// The number in the first of these variables that is set.
std::optional<int> number_in(const std::vector<const char*>& variables) {
    for (const char* variable : variables) {
        if (const char* text = std::getenv(variable)) {
            return static_cast<int>(std::strtol(text, nullptr, 10));
        }
    }
    return std::nullopt;
}

constexpr std::array rank_variables{
    "OMPI_COMM_WORLD_RANK", "PMI_RANK",       "PMIX_RANK",    "PMI_ID",   "MV2_COMM_WORLD_RANK",
    "MPIRUN_RANK",          "MPI_RANKID",     "MPT_MPI_RANK", "MPI_RANK", "ALPS_APP_PE",
    "PALS_RANKID",          "FLUX_TASK_RANK", "MP_CHILD"};

// srun comes last: under mpirun its variables describe mpirun's daemons.
std::optional<int> launched_rank() {
    if (const auto rank = number_in({rank_variables.begin(), rank_variables.end()})) {
        return rank;
    }
    return number_in({"SLURM_STEP_NUM_TASKS"}) > 1 ? number_in({"SLURM_PROCID"}) : std::nullopt;
}

} // namespace

std::string host_name() {
    std::array<char, 256> name{};
    ::gethostname(name.data(), name.size() - 1);
    return name.data();
}

std::vector<std::string> launcher_variables() {
    std::vector<std::string> names(rank_variables.begin(), rank_variables.end());
    names.emplace_back("SLURM_STEP_NUM_TASKS");
    return names;
}

World::World(std::string program) : program_(std::move(program)), uses_mpi_(launched_rank().has_value()) {
    if (uses_mpi_) {
        int provided = 0;
        MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
        MPI_Comm_rank(MPI_COMM_WORLD, &rank_);
        MPI_Comm_size(MPI_COMM_WORLD, &ranks_);
        meet_node();
    }
}

World::~World() {
    if (uses_mpi_) {
        MPI_Finalize();
    }
}

void World::meet_node() {
    MPI_Comm node = MPI_COMM_NULL;
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, rank_, MPI_INFO_NULL, &node);
    MPI_Comm_rank(node, &rank_on_node_);
    MPI_Comm_size(node, &ranks_on_node_);
    cpu_set_t cpus{};
    ::sched_getaffinity(0, sizeof cpus, &cpus);
    MPI_Allreduce(MPI_IN_PLACE, &cpus, sizeof cpus, MPI_BYTE, MPI_BOR, node);
    cpus_on_node_ = CPU_COUNT(&cpus);
    MPI_Comm_free(&node);
    nodes_ = static_cast<int>(sum(rank_on_node_ == 0 ? 1 : 0));
}

int World::cpus() const {
    if (const auto given = number_in({"OMP_NUM_THREADS", "SLURM_CPUS_PER_TASK"}); given > 0) {
        return *given;
    }
    const int own = omp_get_num_procs();
    const int reachable = std::max(own, cpus_on_node_);
    // Not every scheduler confines a job to the CPUs that it was given.
    const int allocated = number_in({"SLURM_CPUS_ON_NODE", "PBS_NUM_PPN", "NCPUS"}).value_or(reachable);
    return std::clamp(std::min(reachable, allocated) / ranks_on_node_, 1, own);
}

void World::require_joined() const {
    const int launched = number_in({"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS"}).value_or(1);
    if (uses_mpi_ && ranks_ == 1 && launched > 1) {
        if (launched_rank() == 0) {
            std::cerr << program_ + ": " + std::to_string(launched) +
                             " ranks were started, but each is alone: the launcher does not belong to the MPI that "
                             "this was built with. Use that MPI's mpirun, or srun --mpi=pmix\n";
        }
        throw Stopped{1};
    }
}

void World::together(const std::function<void()>& step) const {
    struct Verdict {
        int failed_rank;
        int exit_status;
    } verdict{ranks_, 0};
    std::string message;
    try {
        step();
    } catch (const std::invalid_argument& error) {
        verdict = {rank_, 2};
        message = error.what();
    } catch (const std::exception& error) {
        verdict = {rank_, 1};
        message = (ranks_ > 1 ? "rank " + std::to_string(rank_) + " on " + host_name() + ": " : "") + error.what();
    }
    if (uses_mpi_) {
        MPI_Allreduce(MPI_IN_PLACE, &verdict, 1, MPI_2INT, MPI_MINLOC, MPI_COMM_WORLD);
    }
    if (verdict.failed_rank == ranks_) {
        return;
    }
    if (verdict.failed_rank == rank_) {
        std::cerr << program_ + ": " + message + "\n";
    }
    // The launcher kills everything at the first exit, so nobody leaves before the message is out.
    sum(0);
    throw Stopped{verdict.exit_status};
}

std::uint64_t World::sum(std::uint64_t value) const {
    if (uses_mpi_) {
        MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_UINT64_T, MPI_SUM, MPI_COMM_WORLD);
    }
    return value;
}

void World::keep_largest(std::vector<double>& values) const {
    if (uses_mpi_) {
        MPI_Allreduce(MPI_IN_PLACE, values.data(), static_cast<int>(values.size()), MPI_DOUBLE, MPI_MAX,
                      MPI_COMM_WORLD);
    }
}

std::vector<std::string> World::gather(const std::string& text) const {
    std::vector<std::string> texts(ranks_, text);
    if (uses_mpi_) {
        int longest = static_cast<int>(text.size()) + 1;
        MPI_Allreduce(MPI_IN_PLACE, &longest, 1, MPI_INT, MPI_MAX, MPI_COMM_WORLD);
        const std::size_t room = longest;
        std::vector<char> all(room * ranks_);
        text.copy(&all[room * rank_], text.size());
        MPI_Allgather(MPI_IN_PLACE, 0, MPI_CHAR, all.data(), longest, MPI_CHAR, MPI_COMM_WORLD);
        for (int rank = 0; rank < ranks_; ++rank) {
            texts[rank] = &all[room * rank];
        }
    }
    return texts;
}

void World::print(const std::string& text) const {
    together([&] {
        if (rank_ == 0 && !(std::cout << text << std::flush)) {
            throw std::runtime_error("cannot write to standard output");
        }
    });
}

} // namespace parallel
