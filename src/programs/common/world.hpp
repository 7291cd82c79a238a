#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

namespace parallel {

/// Thrown on every rank, once one of them has printed why.
struct Stopped {
    int exit_status;
};

std::string host_name();

/// A program that inherits any of these takes itself for a rank.
std::vector<std::string> launcher_variables();

/// The MPI ranks. All must make the same calls in the same order.
/// Without a launcher there is one rank, and MPI, which takes 0.3 s to start, is left alone.
class World {
  public:
    /// `program` starts the messages.
    explicit World(std::string program);
    World(const World&) = delete;
    World& operator=(const World&) = delete;
    ~World();

    int rank() const { return rank_; }
    int ranks() const { return ranks_; }
    int nodes() const { return nodes_; }
    int rank_on_node() const { return rank_on_node_; }

    /// How many threads this rank can run without taking CPUs from another.
    int cpus() const;

    /// Throws if a launcher started several ranks that MPI could not join.
    void require_joined() const;

    /// Runs `step` on every rank. If it throws on any, the lowest such rank prints why and all throw Stopped.
    void together(const std::function<void()>& step) const;

    std::uint64_t sum(std::uint64_t value) const;
    void keep_largest(std::vector<double>& values) const;
    /// Every rank's text, in their order.
    std::vector<std::string> gather(const std::string& text) const;
    /// Rank 0's text goes to standard output.
    void print(const std::string& text) const;

  private:
    void meet_node();

    std::string program_;
    bool uses_mpi_;
    int rank_ = 0;
    int ranks_ = 1;
    int nodes_ = 1;
    int rank_on_node_ = 0;
    int ranks_on_node_ = 1;
    int cpus_on_node_ = 0;
};

} // namespace parallel
