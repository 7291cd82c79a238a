#include "sched/client.hpp"

#include "base/faults.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace jobkit {
namespace {

constexpr Seconds query_limit{120};

bool mentions_any(const Finished& finished, std::initializer_list<std::string_view> phrases) {
    const std::string said = lower(finished.err);
    return std::ranges::any_of(phrases, [&](std::string_view phrase) { return contains(said, phrase); });
}

bool never_connected(const Finished& finished) {
    return mentions_any(finished, {"unable to contact", "cannot connect", "connection refused", "configuration source",
                                   "unable to communicate", "could not connect"});
}

bool answer_was_lost(const Finished& finished) {
    constexpr int killed_by_signal = 128;
    return finished.ok() || finished.timed_out || (finished.status > killed_by_signal && finished.err.empty()) ||
           mentions_any(finished, {"timed out", "zero bytes were transmitted", "end of file", "connection reset",
                                   "premature end", "protocol error", "receive failure"});
}

/// 48213, 48213;cluster, 12.server or 12[].server
bool is_job_id(std::string_view line) {
    const std::string_view rest = line.substr(std::min(line.find_first_not_of(decimal_digits), line.size()));
    return is_word(line, "._-;[]@:") && is_digit(line.front()) && (rest.empty() || contains(".;[", rest.substr(0, 1)));
}

std::string complaint(const Finished& finished) {
    // After a bad option qsub prints its whole usage.
    const std::string said = finished.err + finished.out;
    return last_lines(cut(said, "\nusage: qsub").before, 12);
}

Result<Finished> run_client(const Strings& argv, const Environment& environment, Seconds limit) {
    if (!environment.which(argv.front())) {
        return cannot_run(error(fault::path_missing, fmt::format("{} is not on PATH", argv.front()))
                              .with_fix("load the scheduler's module, or use --site local to run on this machine"));
    }
    return capture(argv, environment, limit);
}

} // namespace

Result<Strings> command_with_directives(Strings program, const Plan& plan) {
    for (const Directive& directive : TRY(scheduler_of(plan.site).directives(plan))) {
        append(program, directive);
    }
    return program;
}

Strings options_of(const Plan& plan) {
    return command_with_directives({}, plan).value_or(Strings{});
}

std::string dependencies_of(const Plan& plan) {
    Strings conditions = plan.job.after.empty() ? Strings{} : Strings{"afterok:" + join(plan.job.after, ":")};
    append(conditions, plan.follows.empty() ? Strings{} : Strings{"afterany:" + plan.follows});
    return join(conditions, ",");
}

Result<Submitted> submit_with(const Strings& program, const Plan& plan, const Path& script,
                              const Environment& environment) {
    Strings argv = plan.purpose == Purpose::overrides ? TRY(command_with_directives(program, plan)) : program;
    argv.push_back(script);
    const Finished finished = TRY(run_client(argv, environment, submit_limit));

    // Sites' submit filters print lines of their own.
    Strings lines = fields(finished.out, "\n");
    const auto id = std::ranges::find_if(lines.rbegin(), lines.rend(), is_job_id);
    if (id != lines.rend() && (finished.ok() || lines.size() == 1)) {
        const Cut parts = cut(*id, ";");
        JobHandle handle{std::string(parts.before), std::string(parts.after), script.parent_path()};
        lines.erase(std::next(id).base());
        append(lines, fields(finished.err, "\n"));
        return Submitted{std::move(handle), join(lines, "\n")};
    }
    if (answer_was_lost(finished)) {
        return cannot_run(error(fault::outcome_unknown, program.front() + " gave no job id, but the job may exist")
                              .with_evidence(complaint(finished))
                              .with_fix("look in the queue before you submit it again"));
    }
    if (never_connected(finished)) {
        return no_answer(program.front(), finished);
    }
    return fail(
        error(fault::request_rejected, program.front() + " refused the job").with_evidence(complaint(finished)));
}

Result<Finished> ask(const Strings& argv, const Environment& environment) {
    return run_client(argv, environment, query_limit);
}

tl::unexpected<Failure> no_answer(std::string_view program, const Finished& finished) {
    return cannot_run(error(fault::scheduler_silent, fmt::format("{} got no answer from the scheduler", program))
                          .with_evidence(complaint(finished)));
}

tl::unexpected<Failure> not_done(std::string_view program, const Finished& finished) {
    return never_connected(finished) || finished.timed_out
               ? no_answer(program, finished)
               : fail(error(fault::request_rejected, fmt::format("{} was refused", program))
                          .with_evidence(complaint(finished))
                          .with_fix("check that the job is yours"));
}

std::optional<int> limit_after(std::string_view name, std::string_view settings) {
    const auto limit = to_integer(job_number(trim(cut(cut(settings, name).after, "=").after)));
    return limit ? std::optional(static_cast<int>(std::clamp<std::int64_t>(*limit, 1, most_sweep_points)))
                 : std::nullopt;
}

} // namespace jobkit
