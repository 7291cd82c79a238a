#include "job/log_name.hpp"
#include "sched/script.hpp"
#include "sched/supervisor.hpp"
#include "sys/files.hpp"

#include <unistd.h>

namespace jobkit {
namespace {

/// Holds a link to each local job's folder, named by its id.
Path id_folder(const Path& job_folder) {
    // Each part of a job but the first has a folder inside the job's.
    const Path above = job_folder.parent_path();
    return (above.filename() == "jobs" ? above : above.parent_path()).parent_path() / "local";
}

/// Making a link either succeeds or fails, so two submissions never get one id.
Result<std::string> claim_id(const Path& job_folder, const std::string& output, std::int64_t point) {
    const Path ids = id_folder(job_folder);
    TRY(make_folders(ids));
    std::int64_t last = 0;
    for (const std::string& name : names_in(ids)) {
        last = std::max(last, to_integer(name).value_or(0));
    }
    const bool log_has_id = log_of(output, "1", 0) != log_of(output, "2", 0);
    while (true) {
        std::string id = std::to_string(++last);
        // Ids start again with a new state folder, and must not lead to an old log being overwritten.
        if (log_has_id && is_present(log_of(output, id, point))) {
            continue;
        }
        if (::symlink(job_folder.c_str(), (ids / id).c_str()) == 0) {
            return id;
        }
        if (errno != EEXIST) {
            return cannot_write(ids / id);
        }
    }
}

class Local final : public Scheduler {
  public:
    bool can_spread(const Job& /*job*/) const override { return false; }

    Result<std::vector<Directive>> directives(const Plan& plan) const override {
        const Job& job = plan.job;
        const bool is_override = plan.purpose == Purpose::overrides;
        const std::pair<const char*, bool> needs_scheduler[] = {{"nodes", job.nodes > 1},
                                                                {"tasks", is_override && job.tasks},
                                                                {"cpus", is_override && job.cpus},
                                                                {"account", !job.account.empty()},
                                                                {"queue", !job.queue.empty()},
                                                                {"qos", !job.qos.empty()},
                                                                {"constraint", !job.constraint.empty()},
                                                                {"mail", !job.mail.empty()},
                                                                {"directives", !plan.raw_directives.empty()}};
        Findings problems;
        for (const auto& [key, is_asked] : needs_scheduler) {
            if (is_asked) {
                problems.push_back(not_expressible(plan, key, "this is one machine, without a scheduler")
                                       .with_fix(key == std::string_view("nodes") ? "give --nodes 1"
                                                                                  : "remove it, or choose a cluster"));
            }
        }
        TRY(fail_if_any(std::move(problems)));
        return std::vector<Directive>{};
    }

    Dialect dialect(const Plan& plan) const override {
        return {.point_variable = local_point_variable,
                .cpus = std::to_string(plan.cpus()),
                .list_hosts = "yes localhost | head -n " + std::to_string(plan.tasks()) + " || true"};
    }

    Result<Submitted> submit(const Plan& plan, const Path& script, const Environment& environment) const override {
        const Job& job = plan.job;
        const Path folder = script.parent_path();
        const std::string output = job.output.empty() ? plain_name(script.stem().string()) + "-%j.out" : job.output;
        LocalJob local{{TRY(claim_id(folder, output, plan.points.front())), {}, folder},
                       interpreter_of(read_or_empty(script)),
                       environment,
                       job.time};
        local.argv.push_back(script);
        // With these unset, a user's `cd $PBS_O_WORKDIR` would go home.
        for (const char* variable : {"PBS_O_WORKDIR", "SLURM_SUBMIT_DIR"}) {
            local.environment.set(variable, working_folder());
        }
        for (const std::int64_t point : plan.points) {
            local.logs.push_back(working_folder() / log_of(output, local.handle.id, point));
        }
        for (const std::string& id : job.after) {
            local.after.push_back(id_folder(folder) / id);
        }
        local.follows = plan.follows.empty() ? Path() : id_folder(folder) / plan.follows;
        TRY(start_supervisor(local));
        return Submitted{local.handle};
    }

    Result<Strings> interactive(const Plan& /*plan*/, const Path& script) const override {
        return Strings{"/bin/bash", script};
    }

    Result<Listing> query(const std::vector<JobHandle>& jobs, Scope /*scope*/,
                          const Environment& /*environment*/) const override {
        Listing listing;
        for (const JobHandle& job : jobs) {
            append(listing, read_supervised(job));
        }
        return listing;
    }

    Status cancel(const std::vector<JobHandle>& jobs, const Environment& /*environment*/) const override {
        if (contains(jobs.front().id, "_")) {
            return cannot_run(error(fault::usage, "site local cannot cancel one point").with_fix("cancel the job"));
        }
        for (const JobHandle& job : jobs) {
            stop_supervisor(job.folder);
        }
        return {};
    }

    bool is_local() const override { return true; }
};

} // namespace

const Scheduler& local_scheduler() {
    static const Local local;
    return local;
}

} // namespace jobkit
