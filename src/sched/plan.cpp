#include "sched/plan.hpp"

#include "base/faults.hpp"
#include "base/pasted.hpp"
#include "job/job_file.hpp"
#include "job/log_name.hpp"
#include "sched/limits.hpp"
#include "sched/scheduler.hpp"
#include "shell/quote.hpp"

#include <fmt/format.h>

namespace jobkit {
namespace {

Status add_raw_directives(Plan& plan, const Strings& lines) {
    for (const std::string& line : lines) {
        Directive words = split_words(line).value_or(Directive{});
        if (!words.empty() && (words.front() == "#SBATCH" || words.front() == "#PBS")) {
            words.erase(words.begin());
        }
        if (words.empty() || !words.front().starts_with('-')) {
            return fail(error(fault::value_invalid, fmt::format("the directive `{}` is not an option", line))
                            .at(plan.job.origin("directives"))
                            .with_fix(mend_for_pasted(line).value_or(
                                R"(write it like "--exclusive" or "-l place=excl", and close every quote)")));
        }
        plan.raw_directives.push_back(std::move(words));
    }
    return {};
}

Status plan_gpus(Plan& plan) {
    Job& job = plan.job;
    const GpuRules& rules = plan.site.gpu;
    if (job.gpus.count == 0) {
        return {};
    }
    const GpuModel* const model = find_model(rules, job.gpus.model);
    const bool names_model = !job.gpus.model.empty() && !rules.request_with_model.empty();
    if (!job.gpus.model.empty() && model == nullptr && !names_model) {
        return fail(not_expressible(plan, "gpus", fmt::format("it has no way to ask for the model {}", job.gpus.model))
                        .with_fix(rules.models.empty()
                                      ? "give the count alone, and pick the model by queue or constraint"
                                      : suggest(job.gpus.model, keys_of(rules.models))));
    }
    for (const std::string& listed : keys_of(rules.models)) {
        // Slurm accepts H100 for h100, and then never finds a node.
        job.gpus.model = lower(listed) == lower(job.gpus.model) ? listed : job.gpus.model;
    }
    const std::string request = names_model ? rules.request_with_model : rules.request;
    plan.gpu_request =
        replace_all(replace_all(request, "{count}", std::to_string(job.gpus.count)), "{model}", job.gpus.model);

    const std::string model_queue = model != nullptr ? model->queue : "";
    if (!names_model && !model_queue.empty() && !job.queue.empty() && job.queue != model_queue) {
        return fail(error(fault::key_conflict,
                          fmt::format("gpus: {} is in queue {}, not {}", job.gpus.model, model_queue, job.queue))
                        .at(job.origin("queue")));
    }
    job.queue = !job.queue.empty() ? job.queue : !model_queue.empty() ? model_queue : rules.queue;
    return add_raw_directives(plan,
                              model != nullptr && !model->directives.empty() ? model->directives : rules.directives);
}

Status plan_shape(Plan& plan) {
    Job& job = plan.job;
    job.tasks = job.tasks.value_or(job.nodes.value_or(1));
    job.cpus = plan.cpus();
    if (job.nodes > job.tasks) {
        return fail(error(fault::key_conflict, fmt::format("tasks = {} cannot fill nodes = {}", *job.tasks, *job.nodes))
                        .at(job.origin("tasks"))
                        .with_fix("tasks counts the ranks on all nodes together"));
    }
    // GPUs are counted per node, so with them the number of nodes cannot be left open.
    if (!job.nodes && (plan.tasks() == 1 || job.gpus.count > 0 || !scheduler_of(plan.site).can_spread(job))) {
        const std::optional<int> node_cpus = cpus_on_a_node(plan);
        const int tasks_that_fit = node_cpus ? std::max(1, *node_cpus / plan.cpus()) : plan.tasks();
        job.nodes = static_cast<int>(divide_up(plan.tasks(), tasks_that_fit));
    }
    return {};
}

/// Leaves only %j, %a and %% in the log's name.
Status plan_log(Plan& plan) {
    Job& job = plan.job;
    if (job.output.empty()) {
        job.output = job.is_sweep() ? "%x-%j_%a.out" : "%x-%j.out";
    }
    std::string pattern;
    bool names_point = false;
    for (const LogNamePart& part : parse_log_name(job.output)) {
        names_point = names_point || part.field == 'a';
        pattern += part.field == '\0'  ? replace_all(part.text, "%", "%%")
                   : part.field == 'x' ? plain_name(job.name)
                   : part.field == 'a' ? (job.is_sweep() ? "%a" : "0")
                                       : "%j";
    }
    if (job.is_sweep() && !names_point) {
        return fail(error(fault::key_conflict, "output: every point of the sweep would overwrite the same log")
                        .at(job.origin("output"))
                        .with_fix("put %a in its name"));
    }
    job.output = pattern;
    return {};
}

std::string default_name(const Job& job) {
    return job.argv.empty() ? "job" : plain_name(Path(job.argv.front()).filename().string());
}

} // namespace

std::optional<Bytes> Plan::memory_for(std::int64_t cpu_count) const {
    // Capped far above any machine, so that it cannot overflow.
    constexpr Bytes most = Bytes{1} << 62;
    const auto affordable = most / job.memory_per_cpu.value_or(1);
    return job.memory_per_cpu ? *job.memory_per_cpu * std::min(cpu_count, affordable) : job.memory;
}

bool Plan::builds_in_job() const {
    return job.build && job.build->in_job.value_or(site.gpu.build_in_job && job.gpus.count > 0);
}

std::string Plan::array_text() const {
    return ranges_text(indices) + (is_array() && job.max_running ? fmt::format("%{}", *job.max_running) : "");
}

Result<Plan> make_plan(Job job, Site site, Purpose purpose, Indices points) {
    Plan plan{std::move(job), std::move(site), purpose};
    TRY(take_shape_of(points.front(), plan.job));
    plan.indices = points.size() > 1 ? first_indices(std::ssize(points)) : Indices{};
    plan.points = std::move(points);
    if (purpose != Purpose::overrides) {
        TRY(add_raw_directives(plan, plan.site.directives));
    }
    TRY(plan_gpus(plan));
    TRY(add_raw_directives(plan, plan.job.directives[plan.site.scheduler]));
    TRY(add_raw_directives(plan, plan.job.directives[""]));
    if (purpose != Purpose::overrides) {
        plan.job.name = plan.job.name.empty() ? default_name(plan.job) : plan.job.name;
        TRY(plan_shape(plan));
    }
    if (purpose == Purpose::batch) {
        TRY(plan_log(plan));
    }
    // Now, so that nothing is built for a job that cannot be asked for.
    TRY(scheduler_of(plan.site).directives(plan));
    plan.findings = check_against_site(plan);
    return plan;
}

Result<std::vector<Plan>> plan_parts(const Job& job, const Site& site, const Indices& points,
                                     std::optional<int> array_limit) {
    constexpr std::int64_t most_shapes = 100;
    if (job.points() > most_sweep_points || job.points() > most_shapes * job.points_per_shape()) {
        return fail(error(fault::value_invalid,
                          fmt::format("sweep has more than {} points or {} shapes", most_sweep_points, most_shapes))
                        .at(job.origin("sweep"))
                        .with_fix("let each point do more of the work"));
    }
    const std::int64_t most = array_limit.value_or(most_sweep_points);
    const std::int64_t per_shape = job.points_per_shape();
    std::vector<Plan> parts;
    for (auto first = points.begin(); first != points.end();) {
        const auto shape_end = std::lower_bound(first, points.end(), (*first / per_shape + 1) * per_shape);
        const auto end = first + std::min(most, shape_end - first);
        Plan& part = parts.emplace_back(TRY(make_plan(job, site, Purpose::batch, {first, end})));
        // Then the scheduler's own commands and logs go by the same numbers as ours.
        if (part.is_array() && scheduler_of(site).takes_any_indices() && part.points.back() < most) {
            part.indices = part.points;
        }
        first = end;
    }
    return parts;
}

Finding not_expressible(const Plan& plan, const std::string& key, std::string_view why) {
    return error(fault::not_expressible, fmt::format("site {} cannot take `{}`: {}", plan.site.name, key, why))
        .at(plan.job.origin(key));
}

std::string plain_name(std::string_view name) {
    constexpr std::size_t longest = 64;
    std::string plain(name.substr(0, longest));
    for (char& character : plain) {
        character = is_alphanumeric_or(character, "._+-") ? character : '_';
    }
    plain.erase(0, plain.find_first_not_of(".-"));
    return plain.empty() ? "job" : plain;
}

} // namespace jobkit
