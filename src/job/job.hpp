#pragma once

#include "base/units.hpp"
#include "sys/environment.hpp"

#include <map>

namespace jobkit {

struct Gpus {
    int count = 0;
    std::string model;
};

struct Build {
    /// The folder with CMakeLists.txt, as a path from the working directory.
    Path source;
    /// `source` as the job file has it, which is the path from that file's folder.
    Path source_as_written;
    /// Empty builds everything.
    std::string target;
    Strings options;
    /// Unset leaves the choice to the site.
    std::optional<bool> in_job;
};

struct SweepAxis {
    std::string name;
    Strings values;

    /// Whether it varies the request itself, which one array job cannot.
    bool is_shape() const { return is_one_of(name, "nodes tasks cpus gpus"); }
};

/// What the user asks for, whatever the site. Empty text means unset.
struct Job {
    std::string name;
    /// At most one of `argv` and `shell_text` is set.
    Strings argv;
    std::string shell_text;
    Strings modules;
    std::vector<std::pair<std::string, std::string>> environment;

    std::optional<Seconds> time;
    /// Per node.
    std::optional<Bytes> memory;
    std::optional<Bytes> memory_per_cpu;
    std::optional<int> nodes;
    std::optional<int> tasks;
    /// Per task.
    std::optional<int> cpus;
    /// Per node.
    Gpus gpus;

    std::string account;
    std::string queue;
    std::string qos;
    std::string constraint;
    std::string output;
    std::string mail;
    Strings after;
    /// Raw directives for each scheduler; under "" those for whichever is used.
    std::map<std::string, Strings> directives;

    std::optional<Build> build;
    /// Those that vary the shape come first, and the last varies fastest.
    std::vector<SweepAxis> sweep;
    /// How many of its points may run at once.
    std::optional<int> max_running;

    /// Where each key that was given got its value.
    std::map<std::string, Position> origins;

    Position origin(const std::string& key) const;
    /// How often the job runs: once for each combination of the sweep.
    std::int64_t points() const;
    bool is_sweep() const { return points() > 1; }
    /// One for each axis.
    Strings values_at(std::int64_t point) const;
    std::int64_t points_per_shape() const;
};

inline constexpr std::int64_t most_sweep_points = 100'000;

} // namespace jobkit
