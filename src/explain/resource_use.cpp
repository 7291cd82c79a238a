#include "explain/resource_use.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace jobkit {
namespace {

/// With half as much again, in steps that a person would choose.
Seconds enough_time(double seconds) {
    const std::int64_t step = seconds < 3600 ? 300 : 1800;
    return Seconds(divide_up(static_cast<std::int64_t>(seconds * 1.5) + 1, step) * step);
}

Bytes enough_memory(Bytes used) {
    const Bytes step = (used < 2048 * mebibyte ? 128 : 1024) * mebibyte;
    return divide_up(used + used / 4, step) * step;
}

std::string share(double used, double asked) {
    return fmt::format("{:.0f}%", 100 * used / asked);
}

Strings better_request(const ResourceUse& use) {
    // Less than this is mostly starting up.
    constexpr double shortest_telling_run = 2;
    const Allocation& asked = use.asked;
    Strings changes;
    const Seconds time = enough_time(use.seconds);
    if (asked.time >= 2 * time ||
        (asked.time > Seconds(0) && use.seconds > 0.9 * static_cast<double>(asked.time.count()))) {
        changes.push_back("--time " + duration_text(time));
    }
    const Bytes memory = enough_memory(use.memory);
    if (use.memory > 0 && use.seconds >= shortest_telling_run &&
        (asked.memory >= 2 * memory || (asked.memory > 0 && use.memory > asked.memory - asked.memory / 10))) {
        changes.push_back("--mem " + memory_text(memory));
    }
    if (use.cpu_seconds && use.seconds >= shortest_telling_run && *use.cpu_seconds < use.cpu_seconds_held / 2) {
        const auto busy = std::llround(
            std::max(1.0, std::ceil(static_cast<double>(asked.cpus) * *use.cpu_seconds / use.cpu_seconds_held - 0.1)));
        append(changes, busy < asked.cpus ? Strings{several(busy, "CPU", "CPUs") + " in all"} : Strings{});
    }
    return changes;
}

} // namespace

std::optional<ResourceUse> resource_use(const std::vector<const Point*>& points) {
    std::optional<ResourceUse> use;
    for (const Point* point : points) {
        const TaskState& task = point->state;
        const auto seconds = task.seconds();
        if (!task.has_ended() || !seconds) {
            continue;
        }
        ResourceUse& all = use ? *use : use.emplace();
        all.seconds = std::max(all.seconds, *seconds);
        all.memory = std::max(all.memory, task.usage.memory);
        all.asked = {std::max(all.asked.time, task.allocation.time), std::max(all.asked.memory, task.allocation.memory),
                     std::max(all.asked.cpus, task.allocation.cpus), std::max(all.asked.nodes, task.allocation.nodes)};
        if (task.usage.cpu_seconds) {
            all.cpu_seconds = all.cpu_seconds.value_or(0) + *task.usage.cpu_seconds;
            all.cpu_seconds_held += *seconds * static_cast<double>(task.allocation.cpus);
        }
    }
    if (use) {
        use->has_succeeded = std::ranges::all_of(points, &TaskState::has_succeeded, &Point::state);
    }
    return use;
}

Finding as_finding(const ResourceUse& use) {
    const Allocation& asked = use.asked;
    Strings lines{"time:   " + elapsed_text(use.seconds), "CPU:    not measured", "memory: not measured"};
    if (asked.time > Seconds(0)) {
        lines[0] += fmt::format(" of {} ({})", duration_text(asked.time),
                                share(use.seconds, static_cast<double>(asked.time.count())));
    }
    if (use.cpu_seconds && use.cpu_seconds_held > 0) {
        lines[1] = fmt::format("CPU:    {} on {} ({} busy)", elapsed_text(*use.cpu_seconds),
                               several(asked.cpus, "CPU", "CPUs"), share(*use.cpu_seconds, use.cpu_seconds_held));
    }
    if (use.memory > 0) {
        lines[2] = fmt::format(
            "memory: {}{}{}", memory_text(use.memory),
            asked.memory > 0 ? fmt::format(" of {} ({})", memory_text(asked.memory),
                                           share(static_cast<double>(use.memory), static_cast<double>(asked.memory)))
                             : "",
            asked.nodes > 1 ? " on the fullest node" : "");
    }
    const Strings changes = better_request(use);
    return note(fault::resource_use, "what it used, against what it asked for")
        .with_evidence(join(lines, "\n"))
        .with_fix(!use.has_succeeded ? "none: until a job has succeeded, this does not show what it needs"
                  : changes.empty()  ? fault::resource_use.fix()
                                     : "next time ask for " + join(changes, ", "));
}

} // namespace jobkit
