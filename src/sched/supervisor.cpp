#include "sched/supervisor.hpp"

#include "sys/files.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>

namespace jobkit {
namespace {

constexpr Milliseconds tick{50};
constexpr Seconds grace{5};

/// The fields of /proc/PID/stat that follow the name. The state is first, then the parent.
Strings process_facts(const std::string& pid) {
    const std::string stat = read_or_empty("/proc/" + pid + "/stat");
    return fields(stat.substr(stat.rfind(')') + 1), " ");
}

/// The pid with its start time, which tells a process from a later one with the same number. Empty if it is dead.
std::string identity(const std::string& pid) {
    constexpr std::size_t start_time = 19;
    const Strings facts = process_facts(pid);
    return facts.size() > start_time && facts[0] != "Z" ? pid + " " + facts[start_time] : "";
}

/// Kills what the job left behind, as a scheduler would. Orphans come to us, whatever their process group.
void kill_leftovers() {
    const std::string self = std::to_string(::getpid());
    const Clock::time_point deadline = Clock::now() + grace;
    while (::waitpid(-1, nullptr, WNOHANG) >= 0 && Clock::now() < deadline) {
        for (const std::string& pid : names_in("/proc")) {
            if (const Strings facts = to_integer(pid) ? process_facts(pid) : Strings{};
                facts.size() > 1 && facts[1] == self) {
                ::kill(static_cast<pid_t>(to_integer(pid).value()), SIGKILL);
            }
        }
    }
}

std::optional<pid_t> live_supervisor(const Path& folder) {
    const std::string noted = read_or_empty(folder / "supervisor");
    const auto pid = to_integer(cut(noted, " ").before);
    return pid && identity(std::to_string(*pid)) == noted ? std::optional(static_cast<pid_t>(*pid)) : std::nullopt;
}

/// What the job's processes have in memory together. The kernel remembers only the largest.
Bytes resident_memory() {
    constexpr std::size_t session = 3;
    constexpr std::size_t resident_pages = 21;
    const std::string self = std::to_string(::getpid());
    Bytes sum = 0;
    for (const std::string& pid : names_in("/proc")) {
        const Strings facts = to_integer(pid) && pid != self ? process_facts(pid) : Strings{};
        if (facts.size() > resident_pages && facts[session] == self) {
            sum += to_integer(facts[resident_pages]).value_or(0) * ::sysconf(_SC_PAGESIZE);
        }
    }
    return sum;
}

double cpu_seconds_of_children() {
    rusage used{};
    ::getrusage(RUSAGE_CHILDREN, &used);
    return static_cast<double>(used.ru_utime.tv_sec + used.ru_stime.tv_sec) +
           static_cast<double>(used.ru_utime.tv_usec + used.ru_stime.tv_usec) / 1e6;
}

struct PointEnding {
    int exit_status;
    std::string words;
};

constexpr std::string_view was_cancelled = "it was cancelled";
constexpr std::string_view reached_limit = "it reached its time limit";
constexpr std::string_view followed_failure = "a job before it failed";

PointEnding run_point(const LocalJob& job, std::size_t point, Bytes& most_memory) {
    const Descriptor log = Descriptor::open(job.logs[point], O_WRONLY | O_CREAT | O_TRUNC | O_APPEND);
    if (!log) {
        return {1, "its log could not be opened"};
    }
    Environment environment = job.environment;
    environment.set(local_point_variable, std::to_string(point));
    const Result<pid_t> child = start(job.argv, environment, {-1, log.number(), log.number()}, true);
    if (!child) {
        return {127, child.error().findings.front().message};
    }
    const Clock::time_point began = Clock::now();
    const Clock::time_point deadline = job.time_limit ? began + *job.time_limit : Clock::time_point::max();
    for (Clock::time_point next_sample = began + 4 * tick; interruption() == 0 && Clock::now() < deadline;) {
        if (const auto status = wait_until(*child, std::min(deadline, Clock::now() + tick))) {
            return {*status, {}};
        }
        if (Clock::now() >= next_sample) {
            most_memory = std::max(most_memory, resident_memory());
            next_sample = Clock::now() + std::clamp<Clock::duration>((Clock::now() - began) / 20, 4 * tick, grace);
        }
    }
    ::kill(-*child, SIGTERM);
    // Let the whole group save its work, not only the shell at its head.
    for (const auto until = Clock::now() + grace; ::kill(-*child, 0) == 0 && Clock::now() < until;) {
        if (::waitpid(-1, nullptr, WNOHANG) <= 0) {
            pause_for(tick);
        }
    }
    PointEnding ending = interruption() != 0 ? PointEnding{exit_terminated, std::string(was_cancelled)}
                                             : PointEnding{exit_timed_out, std::string(reached_limit)};
    log.write_all(fmt::format("jobkit: job {} was stopped: {}\n", job.handle.id, ending.words));
    return ending;
}

/// Waits for the job of this folder.
bool succeeds(const Path& folder) {
    while (live_supervisor(folder) && interruption() == 0) {
        pause_for(tick);
    }
    const Listing tasks = read_supervised({.folder = folder});
    return !tasks.empty() && std::ranges::all_of(tasks, &TaskState::has_succeeded, &Listed::state);
}

/// For each point the journal gets "start LOG", "began TIME" and "used TIME CPU MEMORY" if it runs, and then always
/// "end STATUS WORDS".
void supervise(const LocalJob& job, const Descriptor& journal) {
    const bool may_run = std::ranges::all_of(job.after, succeeds);
    if (!job.follows.empty()) {
        succeeds(job.follows);
    }
    for (std::size_t point = 0; point < job.logs.size(); ++point) {
        PointEnding ending{exit_terminated, std::string(interruption() != 0 ? was_cancelled : followed_failure)};
        if (may_run && interruption() == 0) {
            const std::string log = replace_all(job.logs[point].string(), "\n", " ");
            journal.write_all(fmt::format("start {}\nbegan {:.6f}\n", log, now()));
            const double cpu_before = cpu_seconds_of_children();
            Bytes memory = 0;
            ending = run_point(job, point, memory);
            kill_leftovers();
            journal.write_all(
                fmt::format("used {:.6f} {:.3f} {}\n", now(), cpu_seconds_of_children() - cpu_before, memory));
        }
        journal.write_all(fmt::format("end {} {}\n", ending.exit_status, ending.words));
    }
}

void read_event(std::string_view event, const std::string& rest, TaskState& task) {
    if (event == "start") {
        task.phase = Phase::running;
        task.output = rest;
    } else if (event == "began") {
        task.started = parse_moment(rest);
    } else if (const Strings used = fields(rest, " "); event == "used" && used.size() == 3) {
        task.ended = parse_moment(used[0]);
        task.usage = {std::strtod(used[1].c_str(), nullptr), to_integer(used[2]).value_or(0)};
    } else if (event == "end") {
        task.phase = Phase::finished;
        task.exit_status = static_cast<int>(to_integer(cut(rest, " ").before).value_or(1));
        task.detail = cut(rest, " ").after;
        task.cause = task.detail == was_cancelled      ? fault::cancelled.id
                     : task.detail == reached_limit    ? fault::time_limit.id
                     : task.detail == followed_failure ? fault::dependency_failed.id
                                                       : "";
    }
}

void detach(const Descriptor& journal) {
    catch_interruptions();
    ::setsid();
    ::prctl(PR_SET_CHILD_SUBREAPER, 1);
    // Whoever reads our output, as in id=$(jobkit submit ...), must not have to wait for the job.
    const Descriptor null = Descriptor::open("/dev/null", O_RDWR);
    for (const std::string& name : names_in("/proc/self/fd")) {
        const auto number = static_cast<int>(to_integer(name).value());
        if (number <= STDERR_FILENO) {
            ::dup2(null.number(), number);
        } else if (number != journal.number() && number != null.number()) {
            ::close(number);
        }
    }
}

} // namespace

Status start_supervisor(const LocalJob& job) {
    const Path journal_path = job.handle.folder / "journal";
    const Descriptor journal = Descriptor::open(journal_path, O_WRONLY | O_CREAT | O_APPEND);
    if (!journal || !journal.write_all(fmt::format("id {}\npoints {}\n", job.handle.id, job.logs.size()))) {
        return cannot_write(journal_path);
    }
    Pipe ready;
    const pid_t supervisor = ::fork();
    if (supervisor == 0) {
        // It signs in itself, so that no job runs unseen if we are killed now. Detaching closes the pipe.
        if (write_file(job.handle.folder / "supervisor", identity(std::to_string(::getpid())))) {
            detach(journal);
            supervise(job, journal);
        }
        ::_exit(0);
    }
    ready.writer = Descriptor();
    std::string nothing;
    ready.reader.read_more(nothing);
    return is_present(job.handle.folder / "supervisor") ? Status{} : cannot_write(job.handle.folder / "supervisor");
}

Listing read_supervised(const JobHandle& job) {
    // Looked at before the journal, so that a supervisor that has just finished is not taken for dead.
    const bool is_alive = live_supervisor(job.folder).has_value();
    const std::string journal = read_or_empty(job.folder / "journal");
    Listing tasks;
    std::string id = job.id;
    std::size_t point = 0;
    for (const std::string& line : fields(journal.substr(0, journal.rfind('\n') + 1), "\n")) {
        const Cut event = cut(line, " ");
        if (event.before == "points") {
            tasks.resize(std::clamp<std::int64_t>(to_integer(event.after).value_or(1), 1, most_sweep_points));
        } else if (event.before == "id") {
            id = event.after;
        } else if (point < tasks.size()) {
            read_event(event.before, std::string(event.after), tasks[point].state);
            point += event.before == "end" ? 1 : 0;
        }
    }
    for (std::int64_t index = 0; Listed & task : tasks) {
        task.id = id;
        task.script = job.folder / "";
        task.indices = tasks.size() > 1 ? Indices{index++} : Indices{};
        task.state.phase = is_alive ? task.state.phase : Phase::finished;
    }
    return tasks;
}

void stop_supervisor(const Path& folder) {
    if (const auto pid = live_supervisor(folder)) {
        ::kill(*pid, SIGTERM);
    }
}

} // namespace jobkit
