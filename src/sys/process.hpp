#pragma once

#include "base/result.hpp"
#include "sys/environment.hpp"

#include <sys/types.h>

#include <chrono>

namespace jobkit {

using Clock = std::chrono::steady_clock;
using Milliseconds = std::chrono::milliseconds;

/// The descriptors that a child gets. -1 is /dev/null.
struct Streams {
    int in = -1;
    int out = -1;
    int err = -1;
};

/// Starts a program found on the environment's PATH. No shell reads the arguments.
Result<pid_t> start(const Strings& argv, const Environment& environment, Streams streams, bool own_group = false);

/// The child's status as a shell reports it, or none if it still runs at the deadline.
std::optional<int> wait_until(pid_t child, Clock::time_point deadline);

struct Finished {
    /// As a shell reports it: 128 plus the number, for a signal.
    int status = 0;
    bool timed_out = false;
    std::string out;
    std::string err;

    bool ok() const { return status == 0; }
};

/// Runs a program and collects what it prints. It is killed at the time limit.
Result<Finished> capture(const Strings& argv, const Environment& environment, Milliseconds time_limit);

/// Runs a program to its end and returns its status.
Result<int> run_with(const Strings& argv, const Environment& environment, Streams streams);

std::string host_name();
/// Empty if neither the environment nor /etc/passwd has it. A static program cannot ask the directory service.
std::string user_name(const Environment& environment);

/// Whether a process on this machine has `text` on its command line.
bool is_on_a_command_line(std::string_view text);

/// From now on Ctrl-C, a hang-up and SIGTERM only set what interruption() returns.
void catch_interruptions();
/// The signal that was caught, or 0.
int interruption();

/// Sleeps, but not past a caught signal.
void pause_for(Milliseconds duration);

} // namespace jobkit
