#include "sys/process.hpp"

#include "base/faults.hpp"
#include "sys/files.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstring>

namespace jobkit {
namespace {

constexpr int signal_base = 128;
constexpr Milliseconds longest_nap{20};

volatile std::sig_atomic_t caught_signal = 0;

std::vector<char*> as_pointers(Strings& strings) {
    std::vector<char*> pointers;
    for (std::string& text : strings) {
        pointers.push_back(text.data());
    }
    pointers.push_back(nullptr);
    return pointers;
}

/// Reads what is there within `patience`. False if there was nothing.
bool drain(std::array<Pipe, 2>& pipes, Finished& finished, Milliseconds patience) {
    std::array<pollfd, 2> watched{{{pipes[0].reader.number(), POLLIN, 0}, {pipes[1].reader.number(), POLLIN, 0}}};
    if (::poll(watched.data(), watched.size(), static_cast<int>(patience.count())) <= 0) {
        return false;
    }
    for (std::size_t i = 0; i < pipes.size(); ++i) {
        if (watched[i].revents != 0 && !pipes[i].reader.read_more(i == 0 ? finished.out : finished.err)) {
            pipes[i].reader = Descriptor();
        }
    }
    return true;
}

} // namespace

Result<pid_t> start(const Strings& argv, const Environment& environment, Streams streams, bool own_group) {
    const auto program = environment.which(argv.front());
    if (!program) {
        return cannot_run(error(fault::path_missing, fmt::format("{}: command not found", argv.front())));
    }
    // If our parent ignores SIGCHLD, the kernel would discard the child's status.
    static_cast<void>(std::signal(SIGCHLD, SIG_DFL));

    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    int target = 0;
    for (const int source : {streams.in, streams.out, streams.err}) {
        if (source < 0) {
            posix_spawn_file_actions_addopen(&actions, target, "/dev/null", O_RDWR, 0);
        } else if (source != target) {
            posix_spawn_file_actions_adddup2(&actions, source, target);
        }
        ++target;
    }
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, own_group ? POSIX_SPAWN_SETPGROUP : 0);

    Strings arguments = argv;
    Strings variables = environment.entries();
    pid_t child = 0;
    const int problem = ::posix_spawn(&child, program->c_str(), &actions, &attributes, as_pointers(arguments).data(),
                                      as_pointers(variables).data());
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    if (problem != 0) {
        return cannot_run(
            error(fault::path_missing, fmt::format("cannot start {}: {}", program->string(), std::strerror(problem))));
    }
    return child;
}

std::optional<int> wait_until(pid_t child, Clock::time_point deadline) {
    const int flags = deadline == Clock::time_point::max() ? 0 : WNOHANG;
    // Old kernels cannot poll a process. Most children are about to end, so the first naps are short.
    for (std::chrono::microseconds nap{50};; nap = std::min<std::chrono::microseconds>(nap * 3 / 2, longest_nap)) {
        int status = 0;
        if (TEMP_FAILURE_RETRY(::waitpid(child, &status, flags)) == child) {
            return WIFSIGNALED(status) ? signal_base + WTERMSIG(status) : WEXITSTATUS(status);
        }
        if (Clock::now() >= deadline) {
            return std::nullopt;
        }
        ::usleep(static_cast<useconds_t>(nap.count()));
    }
}

Result<Finished> capture(const Strings& argv, const Environment& environment, Milliseconds time_limit) {
    const Clock::time_point deadline = Clock::now() + time_limit;
    std::array<Pipe, 2> pipes;
    const pid_t child = TRY(start(argv, environment, {-1, pipes[0].writer.number(), pipes[1].writer.number()}));
    for (Pipe& pipe : pipes) {
        pipe.writer = Descriptor();
    }
    Finished finished;
    std::optional<int> status;
    // The end of the pipes is not enough to wait for: a daemon that the child left may hold them open.
    while (!status && Clock::now() < deadline) {
        const bool open = pipes[0].reader || pipes[1].reader;
        if (!open || !drain(pipes, finished, longest_nap)) {
            status = wait_until(child, open ? Clock::now() : deadline);
        }
    }
    while (status && Clock::now() < deadline && drain(pipes, finished, {})) {
    }
    if (!status) {
        // A process stuck on a dead mount outlives even this, so it is not waited for long.
        ::kill(child, SIGKILL);
        wait_until(child, Clock::now() + longest_nap);
    }
    finished.status = status.value_or(signal_base + SIGKILL);
    finished.timed_out = !status;
    return finished;
}

Result<int> run_with(const Strings& argv, const Environment& environment, Streams streams) {
    const pid_t child = TRY(start(argv, environment, streams));
    return wait_until(child, Clock::time_point::max()).value();
}

std::string host_name() {
    return std::string(trim(read_or_empty("/proc/sys/kernel/hostname")));
}

std::string user_name(const Environment& environment) {
    for (const std::string& line : fields(read_or_empty("/etc/passwd"), "\n")) {
        if (const auto columns = split(line, ':'); columns.size() > 2 && to_integer(columns[2]) == ::getuid()) {
            return std::string(columns[0]);
        }
    }
    return environment.get(environment.has("USER") ? "USER" : "LOGNAME");
}

bool is_on_a_command_line(std::string_view text) {
    return std::ranges::any_of(names_in("/proc"), [&](const std::string& pid) {
        return to_integer(pid) && contains(read_or_empty("/proc/" + pid + "/cmdline"), text);
    });
}

void catch_interruptions() {
    for (const int number : {SIGINT, SIGHUP, SIGTERM}) {
        struct sigaction action {};
        ::sigaction(number, nullptr, &action);
        // nohup has asked for hang-ups to be ignored.
        if (number != SIGHUP || action.sa_handler != SIG_IGN) {
            action.sa_handler = [](int caught) { caught_signal = caught; };
            action.sa_flags = SA_RESTART;
            ::sigaction(number, &action, nullptr);
        }
    }
}

int interruption() {
    return caught_signal;
}

void pause_for(Milliseconds duration) {
    ::poll(nullptr, 0, static_cast<int>(duration.count()));
}

} // namespace jobkit
