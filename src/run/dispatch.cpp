#include "run/dispatch.hpp"

#include "header/log_patterns.hpp"
#include "job/log_name.hpp"
#include "records/state.hpp"
#include "records/tracked.hpp"
#include "run/predecessors.hpp"
#include "sched/client.hpp"
#include "sys/files.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace jobkit {
namespace {

constexpr const char* original_folder = "original";

Allocation allocation_of(const Plan& plan) {
    const int nodes = plan.job.nodes.value_or(0);
    return {plan.job.time.value_or(Seconds(0)), plan.memory_for(plan.cpus_per_node()).value_or(0),
            std::int64_t{plan.tasks()} * plan.cpus(), nodes};
}

Header header_of(const UserScript& script, const Plan& plan, const Environment& environment) {
    return read_header(Lines(script.cleaned), plan.site.scheduler, options_of(plan), environment);
}

void describe_generated(const Plan& plan, Record& record, Part& part) {
    part = {.script = plain_name(plan.job.name) + ".sh",
            .points = plan.points,
            .indices = plan.indices,
            .budget = Budget::of(plan.job),
            .allocation = allocation_of(plan),
            .runs_in_script = plan.tasks() == 1 && !contains(plan.job.shell_text + join(plan.job.argv, " "), "srun")};
    record.is_generated = true;
    record.is_sweep = plan.job.is_sweep();
    record.name = plan.job.name;
    record.output = plan.job.output;
    if (is_one_of(plan.site.scheduler, "torque openpbs")) {
        // What PBS has to say of the job goes there. Some parts may be arrays, and others not.
        const Header array{.scheduler = plan.site.scheduler, .array = "yes"};
        record.scheduler_logs = {pbs_log_pattern("", 'o', {plan.site.scheduler}), pbs_log_pattern("", 'o', array)};
    }
}

void describe_script(const UserScript& script, const Plan& plan, const Environment& environment, Record& record,
                     Part& part) {
    // It keeps its name, which the job and its log are named after.
    part = {.script = Path(script.cleaned->name).filename(), .points = {0}, .budget = Budget::of(plan.job)};
    record.name = plan.job.name.empty() ? part.script.string() : plan.job.name;
    if (scheduler_of(plan.site).is_local()) {
        part.allocation.time = plan.job.time.value_or(Seconds(0));
        record.output = plan.job.output.empty() ? plain_name(part.script.stem().string()) + "-%j.out" : plan.job.output;
        return;
    }
    const Header header = header_of(script, plan, environment);
    part.indices = parse_ranges(header.array);
    part.points = part.indices.empty() ? part.points : part.indices;
    part.budget = Budget::of(header.job);
    part.allocation.time = header.job.time.value_or(Seconds(0));
    record.is_sweep = !part.indices.empty();
    record.name = header.job.name.empty() ? record.name : header.job.name;
    record.scheduler_logs = log_patterns(header);
}

class Dispatcher {
  public:
    Dispatcher(Dispatch job, const Environment& environment, Observer& observer)
        : job_(std::move(job)), site_(job_.parts.front().site), scheduler_(scheduler_of(site_)),
          environment_(environment), observer_(observer) {}

    Result<Record> run() {
        TRY(wait_for_predecessors());
        describe();
        TRY(make_job_folder([&](const Path& folder) { return fill(folder); }, environment_));
        if (job_.previous != nullptr && !job_.previous->folder.empty()) {
            if (const Status claimed = claim_retry(*job_.previous, record_.folder); !claimed) {
                remove_tree(record_.folder);
                return tl::unexpected(claimed.error());
            }
        }
        for (std::size_t number = 0; number < job_.parts.size(); ++number) {
            if (Status sent = send(number); !sent) {
                return give_up(number, std::move(sent.error()));
            }
        }
        return std::move(record_);
    }

  private:
    Status wait_for_predecessors() {
        const Predecessors before = TRY(find_predecessors(job_.parts.front(), environment_));
        for (Plan& plan : job_.parts) {
            plan.job.after = before.unfinished;
        }
        job_.request.links.must_have_succeeded = before.to_verify;
        return {};
    }

    void describe() {
        record_ = {.site = site_.name,
                   .site_file = site_.file.empty() ? Path() : resolved(site_.file),
                   .scheduler = site_.scheduler,
                   .submitted = now(),
                   .host = host_name(),
                   .directory = working_folder(),
                   .previous = job_.previous != nullptr ? job_.previous->folder : Path(),
                   .snapshot_return = job_.request.links.snapshot_return};
        for (const Plan& plan : job_.parts) {
            Part& part = record_.parts.emplace_back();
            if (job_.script) {
                describe_script(*job_.script, plan, environment_, record_, part);
                job_.request.script = Path(job_.request.links.snapshot.empty() ? "" : original_folder) / part.script;
            } else {
                describe_generated(plan, record_, part);
            }
            part.script =
                record_.parts.size() > 1 ? fmt::format("part-{}", record_.parts.size()) / part.script : part.script;
        }
    }

    /// The record comes before the submission, so that a job whose id is never heard can be found.
    Status fill(const Path& folder) {
        record_.folder = folder;
        job_.request.links.record_folder = scheduler_.is_local() ? Path() : folder;
        TRY(write_script(0));
        TRY(write_request(folder, job_.request));
        return write_record(record_);
    }

    Result<std::string> wrapped_script(const Plan& plan) const {
        const Path original = record_.folder / job_.request.script;
        TRY(make_folders(original.parent_path()));
        TRY(write_file(original, job_.script->cleaned->text));
        const Lines lines(job_.script->cleaned);
        const Header header = scheduler_.is_local() ? Header{} : header_of(*job_.script, plan, environment_);
        if (!header.directory.empty() || header.find("-S") != nullptr) {
            return fail(not_expressible(plan, "snapshot", "the script chooses its own directory or shell")
                            .with_fix("remove that directive"));
        }
        std::string directives;
        for (const int line : header.lines) {
            directives.append(lines[line]).push_back('\n');
        }
        Strings command = interpreter_of(lines.text());
        command.push_back(original);
        return snapshot_wrapper(directives, command, job_.request.links);
    }

    Status write_script(std::size_t number) const {
        const Plan& plan = job_.parts[number];
        const ScriptLinks& links = job_.request.links;
        const Path path = record_.folder / record_.parts[number].script;
        TRY(make_folders(path.parent_path()));
        return create_file(path, !job_.script             ? TRY(batch_script(plan, links))
                                 : links.snapshot.empty() ? job_.script->cleaned->text
                                                          : TRY(wrapped_script(plan)));
    }

    /// A cap holds for one array only, and on `local` all parts share one machine. So parts wait for each other.
    std::string part_to_follow(std::size_t number) const {
        const std::optional<int> cap = scheduler_.is_local() ? 1 : job_.parts[number].job.max_running;
        std::size_t largest = 1;
        for (const Plan& plan : job_.parts) {
            largest = std::max(largest, plan.points.size());
        }
        const std::size_t side_by_side = cap ? std::max<std::size_t>(1, *cap / largest) : SIZE_MAX;
        return number < side_by_side ? "" : record_.parts[number - side_by_side].id;
    }

    Status send(std::size_t number) {
        Plan& plan = job_.parts[number];
        Part& part = record_.parts[number];
        if (number > 0) {
            plan.follows = part_to_follow(number);
            TRY(write_script(number));
        }
        Result<Submitted> submitted = scheduler_.submit(plan, record_.folder / part.script, environment_);
        if (!submitted && is_lost(submitted.error())) {
            submitted = find_in_queue(number, std::move(submitted.error()));
        }
        const Submitted taken = TRY(std::move(submitted));
        if (!taken.remarks.empty()) {
            observer_.progress(taken.remarks);
        }
        part.id = taken.handle.id;
        part.cluster = taken.handle.cluster;
        if (const Status recorded = write_record(record_); !recorded) {
            observer_.found(warning(fault::file_unwritable, recorded.error().findings.front().message));
        }
        return {};
    }

    static bool is_lost(const Failure& failure) { return failure.findings.front().id == fault::outcome_unknown.id; }

    Result<Submitted> find_in_queue(std::size_t number, Failure failure) const {
        observer_.progress("the scheduler's answer was lost; looking for the job in the queue");
        for (const int pause : {0, 1, 2}) {
            pause_for(Seconds(pause));
            Tracked job(record_);
            static_cast<void>(job.refresh(environment_));
            if (const Part& part = job.record().parts[number]; !part.id.empty()) {
                return Submitted{record_.handle(part)};
            }
        }
        failure.findings.front().fix = "jobkit status shows it if it turns up; if not, jobkit retry submits it";
        return tl::unexpected(std::move(failure));
    }

    tl::unexpected<Failure> give_up(std::size_t failed, Failure failure) {
        const std::size_t first_withheld = is_lost(failure) ? failed + 1 : failed;
        if (first_withheld == 0) {
            remove_tree(record_.folder);
            return tl::unexpected(std::move(failure));
        }
        for (std::size_t number = first_withheld; number < record_.parts.size(); ++number) {
            record_.parts[number].is_withheld = true;
        }
        static_cast<void>(write_record(record_));
        if (failed > 0) {
            failure.findings.insert(
                failure.findings.begin(),
                error(fault::not_submitted, fmt::format("job {} goes on, but only {} of its {} parts were submitted",
                                                        record_.id(), failed, record_.parts.size()))
                    .with_fix(fmt::format("jobkit retry {0} submits the rest, and jobkit cancel {0} stops it",
                                          record_.id())));
        }
        return tl::unexpected(std::move(failure));
    }

    Dispatch job_;
    Site site_;
    const Scheduler& scheduler_;
    const Environment& environment_;
    Observer& observer_;
    Record record_;
};

} // namespace

Result<Record> dispatch(Dispatch job, const Environment& environment, Observer& observer) {
    return Dispatcher(std::move(job), environment, observer).run();
}

} // namespace jobkit
