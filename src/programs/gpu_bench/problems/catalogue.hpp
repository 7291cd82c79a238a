#pragma once

#include "gpu_bench/device.hpp"

#include <optional>

namespace gpu_bench {

class Problem;

void pose_copy(Problem& problem);
void pose_add(Problem& problem);
void pose_reduce(Problem& problem);
void pose_scan(Problem& problem);
void pose_compact(Problem& problem);
void pose_scatter(Problem& problem);
void pose_matvec(Problem& problem);
void pose_matmul(Problem& problem);
void pose_erosion(Problem& problem);
void pose_black_scholes(Problem& problem);

/// What a user can ask for.
struct Kernel {
    std::string name;
    std::string summary;
    void (*pose)(Problem&);
    bool needs_cuda;
    /// Its memory is `bytes_per_element` times the size to the power of `dimensions`.
    int bytes_per_element;
    int dimensions = 1;
    /// The defaults of the flags. One that is unset is not taken.
    Index size = Index{1} << 26;
    std::optional<Index> mask = std::nullopt;
    std::optional<int> keep_percent = std::nullopt;
};

inline const std::vector<Kernel>& catalogue() {
    constexpr bool cuda = true;
    constexpr bool both = false;
    constexpr Index usual = Index{1} << 26;
    static const std::vector<Kernel> kernels{
        {"copy", "Copies floats, on the device or from the host", pose_copy, both, 8},
        {"add", "Adds two arrays of ints", pose_add, both, 12},
        {"reduce", "Sums ints in 64 bits", pose_reduce, both, 4},
        {"matvec", "Multiplies a matrix by a vector", pose_matvec, both, 4, 2, 8192},
        {"matmul", "Multiplies two matrices", pose_matmul, both, 12, 2, 2048},
        {"erosion", "Takes the minimum of a sliding window", pose_erosion, both, 8, 1, usual, 31},
        {"scan", "Makes running sums", pose_scan, cuda, 8},
        {"compact", "Keeps the floats below a limit", pose_compact, cuda, 8, 1, usual, std::nullopt, 10},
        {"scatter", "Writes ints to random places", pose_scatter, cuda, 16},
        {"black-scholes", "Prices all options, or those that expire soonest", pose_black_scholes, cuda, 20, 1, usual,
         std::nullopt, 100},
    };
    return kernels;
}

inline const Kernel& find_kernel(const std::string& name) {
    for (const Kernel& kernel : catalogue()) {
        if (kernel.name == name) {
            return kernel;
        }
    }
    throw std::invalid_argument("there is no kernel " + name);
}

} // namespace gpu_bench
