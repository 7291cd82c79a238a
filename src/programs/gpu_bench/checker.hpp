#pragma once

#include "gpu_bench/problem.hpp"

namespace gpu_bench {

/// Checks the runs of one variant. The first is fetched and compared with the reference, element by element.
/// The others must give the same bits, which a checksum on the device tells without the slow way to the host.
class Checker {
  public:
    Checker(Device& device, const std::vector<Output>& outputs);

    /// Before each run, so that a result left by another cannot pass.
    void poison();

    /// After each run. Returns what is wrong, or nothing.
    std::string mistake();

    /// Of all outputs of the first run, added up.
    std::uint64_t checksum() const { return checksum_; }

  private:
    std::string compare(const Output& output);

    Device& device_;
    std::vector<Output> outputs_;
    Buffer sum_;
    std::vector<Work> checksums_;
    std::uint64_t checksum_ = 0;
    int runs_ = 0;
};

} // namespace gpu_bench
