#include "explain/diagnosis.hpp"

#include "base/lines.hpp"
#include "explain/script_blame.hpp"
#include "logs/verdict.hpp"
#include "sys/files.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>

namespace jobkit {
namespace {

Finding waiting(const TaskState& task) {
    const std::string why = task.detail.empty() ? "the scheduler has not looked at it yet" : task.detail;
    if (!task.cause.empty()) {
        return error({task.cause}, "the job is stuck: " + why).with_fix("cancel it; then " + Fault{task.cause}.fix());
    }
    return note(fault::pending, "the job is queued: " + why)
        .with_evidence(task.started > now() ? "expected to start " + local_text(task.started) : "");
}

std::string ending_of(const TaskState& task) {
    constexpr int signal_base = 128;
    const int status = task.exit_status.value_or(0);
    const bool is_signal = status > signal_base && status < signal_base + 32;
    return !task.detail.empty() || status == 0
               ? task.detail
               : fmt::format("it ended with status {}{}", status,
                             is_signal ? fmt::format(" ({})", lower(::strsignal(status - signal_base))) : "");
}

/// A shell says nothing when its last command dies of a signal, so the status may be all that there is.
std::string cause_of(const TaskState& task) {
    constexpr int exit_illegal_instruction = 132;
    return task.cause.empty() && task.exit_status == exit_illegal_instruction
               ? std::string(fault::illegal_instruction.id)
               : task.cause;
}

/// Shells name the line of the scheduler's copy of the script.
std::string script_line_named_in(std::string_view message, const Lines& script) {
    const Cut named = cut(message, ": line ");
    const auto line = to_integer(job_number(named.after));
    const bool is_job_script =
        named.before.ends_with("slurm_script") || named.before.ends_with(".SC") || contains(named.before, "/jobs/2");
    return is_job_script && line > 0 && line <= script.count()
               ? fmt::format("line {} of the script: {}", *line, trim(script[static_cast<int>(*line)]))
               : "";
}

} // namespace

Result<OwnScript> own_script_of(const Tracked& job, const Request& request, const Environment& environment) {
    if (job.is_recorded()) {
        const std::string text = TRY(read_file(job.record().folder / request.script, script_size_limit));
        return OwnScript{TRY(as_user_script(request.script.filename(), text)), request.options};
    }
    const Listed& origin = job.origin();
    if (origin.options.empty() && origin.script.empty()) {
        return cannot_run(
            error(fault::job_unknown, fmt::format("the scheduler has forgotten the script of job {}", origin.id))
                .with_fix("submit that script again yourself"));
    }
    const std::string text = TRY(job.scheduler().script_of(origin, environment));
    const bool has_file = stamp_of(Path(origin.directory) / origin.script).has_value();
    return OwnScript{TRY(as_user_script(has_file ? origin.script : plain_name(origin.name), text)), origin.options};
}

Diagnosis::Diagnosis(const Tracked& job, Search search, const Environment& environment)
    : job_(job), search_(std::move(search)), environment_(environment),
      request_(read_request(job.record()).value_or(Request{})) {}

const std::optional<OwnScript>& Diagnosis::own_script() {
    if (!own_script_) {
        Result<OwnScript> read = own_script_of(job_, request_, environment_);
        own_script_ = read && !job_.record().is_generated ? std::optional(std::move(*read)) : std::nullopt;
    }
    return *own_script_;
}

std::optional<Finding> Diagnosis::failed_predecessor() {
    for (const std::string& id : failed_predecessor_ ? Strings{} : request_.job.after) {
        const Result<Found> found = find_job(id, search_, environment_);
        if (found && std::ranges::any_of(found->points(), &TaskState::has_failed, &Point::state)) {
            failed_predecessor_ =
                error(fault::dependency_failed, fmt::format("it waited for job {}, which failed", id))
                    .with_fix(fmt::format("jobkit explain {} tells why; retry that job, then this one", id));
        }
    }
    failed_predecessor_ = failed_predecessor_.value_or(std::nullopt);
    return *failed_predecessor_;
}

void Diagnosis::join_script(Findings& findings) {
    const std::optional<OwnScript>& own = own_script();
    if (!own) {
        return;
    }
    Finding& root = findings.front();
    if (const std::string line = script_line_named_in(root.position.excerpt, Lines(own->script.cleaned));
        !line.empty()) {
        root.evidence = root.position.excerpt + "\n" + line;
    }
    if (!script_findings_) {
        script_findings_ = check_text_of(own->script, job_.record().scheduler, own->options);
    }
    blame_script(*script_findings_, findings);
}

Findings Diagnosis::of(const Point& point) {
    const TaskState& task = point.state;
    const Record& record = job_.record();
    if (!task.has_succeeded() && (task.phase == Phase::queued || task.started == 0)) {
        if (auto predecessor = failed_predecessor()) {
            return {std::move(*predecessor)};
        }
    }
    if (task.phase == Phase::queued) {
        return {waiting(task)};
    }
    std::vector<Scan> logs;
    Findings unread;
    for (const Path& file : job_.written_logs_of(point)) {
        const Path nearby = file.lexically_relative(working_folder());
        Result<Scan> scan = scan_log(nearby.empty() || nearby.string().starts_with("..") ? file : nearby);
        if (scan) {
            logs.push_back(std::move(*scan));
        } else {
            unread.push_back(warning(fault::file_unreadable, scan.error().findings.front().message));
        }
    }
    Circumstances known{task.exit_status ? std::optional(task.has_failed()) : std::nullopt,
                        !task.has_ended(),
                        record.is_generated,
                        {},
                        cause_of(task),
                        ending_of(task)};
    // A scaling study starts with one rank, which may well say so more than once.
    append(known.ruled_out, task.allocation.cpus == 1 ? Strings{"mpi-mismatch"} : Strings{});
    append(known.ruled_out, record.is_generated ? Strings{"wrong-workdir"} : Strings{});
    Findings findings = judge(logs, known);

    if (has_error(findings)) {
        join_script(findings);
        if (task.has_succeeded() && findings.front().id != fault::failure_masked.id) {
            findings.insert(findings.begin() + 1,
                            warning(fault::failure_masked, "the job ended with status 0 all the same"));
            findings[1].fix = findings.front().id == fault::mpi_mismatch.id || record.is_generated
                                  ? "do not trust its results"
                                  : findings[1].fix;
        }
    } else if (outcome_of(task) == Outcome::unknown) {
        findings.insert(findings.begin(),
                        warning(fault::outcome_unknown, "how the job ended is unknown").with_evidence(task.detail));
    }
    append(findings, unread);
    return findings;
}

Findings Diagnosis::of(const std::vector<const Point*>& points) {
    if (!job_.is_array()) {
        return of(*points.front());
    }
    struct Group {
        Findings findings;
        Indices points;
    };
    std::map<std::string, Group> by_cause;
    for (const Point* point : points) {
        if (Findings findings = of(*point); !findings.empty()) {
            Group& group = by_cause[fmt::format("{} {}", findings.front().id, name_of(findings.front().severity))];
            if (group.points.empty()) {
                group.findings = std::move(findings);
            }
            group.points.push_back(point->number);
        }
    }
    std::vector<Group> groups;
    std::ranges::transform(by_cause, std::back_inserter(groups), [](auto& entry) { return std::move(entry.second); });
    std::ranges::sort(groups, {}, [](const Group& group) {
        return std::tuple(group.findings.front().severity, -std::ssize(group.points), group.points.front());
    });
    Findings all;
    for (Group& group : groups) {
        constexpr std::size_t shown = 8;
        const Indices others(group.points.begin() + 1, group.points.end());
        std::string& message = group.findings.front().message;
        message = fmt::format("point {}: {}{}", point_label(request_.job, group.points.front()), message,
                              others.empty() ? ""
                                             : fmt::format("; likewise {} {}", others.size() > 1 ? "points" : "point",
                                                           some_of(fields(ranges_text(others), ","), shown)));
        append(all, group.findings);
    }
    return all;
}

std::string point_label(const Job& job, std::int64_t point) {
    Strings values = job.values_at(point);
    for (std::size_t axis = 0; axis < values.size(); ++axis) {
        values[axis] = fmt::format("{}={}", job.sweep[axis].name, values[axis]);
    }
    return std::to_string(point) + (values.empty() ? "" : " (" + join(values, ", ") + ")");
}

} // namespace jobkit
